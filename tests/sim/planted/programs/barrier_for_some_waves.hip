// A barrier lies inside the bounds check, which whole waves fail.
// Finds: divergent-barrier where x == 64
// May also find: lds-race
#include "arrays.h"

__global__ void first_of_all(const int *in, int *out, int n)
{
	__shared__ int tile[128];
	const int t = threadIdx.x;

	if (t < n) {
		tile[t] = in[t] + 1;
#ifndef FIXED
		__syncthreads(); // HERE
#endif
	}
#ifdef FIXED
	__syncthreads();
#endif
	out[t] = t < n ? tile[0] : -1; // OTHER
}

int main()
{
	int *in = counting(128);
	int *out = zeros(128);

	first_of_all<<<1, 128>>>(in, out, 64);
	return finish(at(out, 63) == 1, in, out);
}
