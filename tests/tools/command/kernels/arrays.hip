/* Kernels whose pointers have types that their names tell, or only their DWARF, or none. */
#include <hip/hip_fp16.h>

extern "C" __global__ void copy(const char *in, char *out, unsigned size)
{
	for (unsigned i = 0; i < size; i++)
		out[i] = in[i];
}

__global__ void add(const float *__restrict__ a, float *b)
{
	b[threadIdx.x] += a[threadIdx.x];
}

__global__ void narrow(const float4 *in, half *out)
{
	*out = in->w;
}

extern "C" __global__ void negate(int *numbers)
{
	numbers[threadIdx.x] *= -1;
}

__global__ void by_address(uint64_t address, double value)
{
	*(double *)address = value;
}
