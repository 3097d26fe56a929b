/* The second file of main.hip. */
#include <hip/hip_runtime.h>

static __global__ void square(int *numbers, int count)
{
	if (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count)
		numbers[i] *= numbers[i];
}

void square_all(int *numbers, int count)
{
	square<<<(count + 63) / 64, 64>>>(numbers, count);
}
