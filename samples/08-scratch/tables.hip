/* The kernels of scratch.c. Each lane fills a private table, and looks one entry up. */
#include <hip/hip_runtime.h>

/* The index is not known until the kernel runs, so the table cannot be kept in registers. */
template <unsigned size> __device__ static void look_up(unsigned *values)
{
	unsigned table[size];

#pragma nounroll
	for (unsigned i = 0; i < size; i++)
		table[i] = threadIdx.x + 1000 * i;
	values[threadIdx.x] = table[values[threadIdx.x] % size];
}

extern "C" __global__ void small(unsigned *values)
{
	look_up<64>(values);
}

extern "C" __global__ void large(unsigned *values)
{
	look_up<256>(values);
}
