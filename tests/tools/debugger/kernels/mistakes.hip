/* Kernels that go wrong, for a core file and for --check. */
#include <assert.h>
#include <hip/hip_runtime.h>

struct range {
	int first, end;
};

__device__ int checked(int index, range bounds)
{
	int slack = bounds.end - index;

	assert(slack > 0); // assert
	return index;
}

extern "C" __global__ void asserts(int count)
{
	__shared__ int squares[4];
	int i = threadIdx.x;

	squares[i] = i * i;
	__syncthreads();
	squares[checked(2 * i, { 0, count })]++; // caller
}

extern "C" __global__ void overruns(int *out, int count)
{
	int i = threadIdx.x;

	if (i <= count)
		out[i] = 10 * i; // overrun
}

extern "C" __global__ void races(int *out)
{
	*out = threadIdx.x; // race
}

extern "C" __global__ void diverges(int *out)
{
	if (threadIdx.x < 2)
		__syncthreads();
	out[threadIdx.x] = 1;
}
