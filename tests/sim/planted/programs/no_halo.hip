// The last thread of a block reads a right neighbour that the tile lacks.
// Finds: lds-out-of-bounds where x == 127
#include "arrays.h"

__global__ void pair_sums(const int *in, int *out)
{
#ifndef FIXED
	__shared__ int tile[128];
#else
	__shared__ int tile[129];
#endif
	const int t = threadIdx.x;

	tile[t] = in[t];
#ifdef FIXED
	if (t == 0)
		tile[128] = in[128];
#endif
	__syncthreads();
	out[t] = tile[t] + tile[t + 1]; // HERE
}

int main()
{
	int *in = counting(129);
	int *out = zeros(129);

	pair_sums<<<1, 128>>>(in, out);
	return finish(at(out, 127) == 255, in, out);
}
