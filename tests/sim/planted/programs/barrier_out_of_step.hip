// Half of a block skips one barrier, and so meets the other half at the next.
// Finds: divergent-barrier where x == 64
#include "arrays.h"

__global__ void two_steps(const int *in, int *out)
{
	__shared__ int tile[128];
	const int t = threadIdx.x;

	tile[t] = in[t];
	if (t < 64) {
		tile[t] *= 2;
#ifndef FIXED
		__syncthreads(); // HERE
#endif
	}
#ifdef FIXED
	__syncthreads();
#endif
	out[t] = tile[t];
	__syncthreads(); // OTHER
	out[t] += tile[t ^ 1];
}

int main()
{
	int *in = counting(128);
	int *out = zeros(128);

	two_steps<<<1, 128>>>(in, out);
	return finish(at(out, 2) == 4 + 6, in, out);
}
