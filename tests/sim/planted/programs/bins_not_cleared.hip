// Atomics add to a histogram that was never set to zero.
// Finds: uninitialised where x == 0 and size == 32
#include "arrays.h"

__global__ void histogram(const int *in, int *bins)
{
	atomicAdd(&bins[in[threadIdx.x] % 8], 1); // HERE
}

int main()
{
	int *in = counting(32);
	int *bins;

	hipMalloc(&bins, 8 * sizeof(int));
#ifdef FIXED
	hipMemset(bins, 0, 8 * sizeof(int));
#endif
	histogram<<<1, 32>>>(in, bins);
	return finish(at(bins, 3) == 4, in, bins);
}
