// Four kernels with a bug each. -DFIXED corrects them all.
#include <hip/hip_runtime.h>

extern "C" __global__ void twice(const int *in, int *out, int count)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

#ifdef FIXED
	if (i >= count)
		return;
#endif
	out[i] = 2 * in[i];
}

// For one block of 128.
extern "C" __global__ void sum_of_ids(int *out)
{
	__shared__ int sums[128];
	const int t = threadIdx.x;

	sums[t] = t;
	__syncthreads();
	for (int half = blockDim.x / 2; half > 0; half /= 2) {
		if (t < half)
			sums[t] += sums[t + half];
#ifdef FIXED
		__syncthreads();
#endif
	}
	if (t == 0)
		*out = sums[0];
}

extern "C" __global__ void count_odd(const int *in, int *out)
{
	__shared__ int odd;

#ifdef FIXED
	if (threadIdx.x == 0)
		odd = 0;
	__syncthreads();
#endif
	atomicAdd(&odd, in[threadIdx.x] & 1);
	__syncthreads();
	*out = odd;
}

extern "C" __global__ void reverse(const int *in, int *out, int count)
{
	__shared__ int tile[64];
	const int t = threadIdx.x;

	if (t < count) {
		tile[t] = in[t];
#ifndef FIXED
		__syncthreads();
#endif
	}
#ifdef FIXED
	__syncthreads();
#endif
	out[t] = t < count ? tile[count - 1 - t] : 0;
}
