// Atomics add to a histogram in shared memory that was never set to zero.
// Finds: lds-uninitialised where x == 0
#include "arrays.h"

__global__ void histogram(const int *in, int *out)
{
	__shared__ int bins[8];
	const int t = threadIdx.x;

#ifdef FIXED
	if (t < 8)
		bins[t] = 0;
#endif
	__syncthreads();
	atomicAdd(&bins[in[t] % 8], 1); // HERE
	__syncthreads();
	if (t < 8)
		out[t] = bins[t];
}

int main()
{
	int *in = counting(32);
	int *out = zeros(8);

	histogram<<<1, 32>>>(in, out);
	return finish(at(out, 3) == 4, in, out);
}
