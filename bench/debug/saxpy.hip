/* The benchmark breaks on the line that ends in a comment. */
#include <hip/hip_runtime.h>

extern "C" __global__ void saxpy(float *y, float a)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;
	float x = i;

	y[i] += a * x; // here
}
