// A barrier lies inside the bounds check, which parts the lanes of a wave.
// Finds: divergent-barrier where x == 20
#include "arrays.h"

__global__ void first_of_all(const int *in, int *out, int n)
{
	__shared__ int tile[32];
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
	int *in = counting(32);
	int *out = zeros(32);

	first_of_all<<<1, 32>>>(in, out, 20);
	return finish(at(out, 19) == 1, in, out);
}
