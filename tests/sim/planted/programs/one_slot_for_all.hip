// The lanes of one wave store different values in one shared variable.
// Finds: lds-race where x != ox and x % 8 == ox % 8 == 3
#include "arrays.h"

__global__ void find(const int *in, int *out)
{
	__shared__ int place;

	if (threadIdx.x == 0)
		place = 0;
	__syncthreads();
	if (in[threadIdx.x] % 8 == 3)
#ifndef FIXED
		place = threadIdx.x; // HERE, OTHER
#else
		atomicMax(&place, threadIdx.x);
#endif
	__syncthreads();
	out[threadIdx.x] = place;
}

int main()
{
	int *in = counting(32);
	int *out = zeros(32);

	find<<<1, 32>>>(in, out);
	return finish(at(out, 0) == 27, in, out);
}
