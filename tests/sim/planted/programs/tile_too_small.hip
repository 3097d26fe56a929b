// The block has grown, and its shared array has not.
// Finds: lds-out-of-bounds where x == 64
#include "arrays.h"

__global__ void swap_pairs(const int *in, int *out)
{
#ifndef FIXED
	__shared__ int tile[64];
#else
	__shared__ int tile[96];
#endif
	const int t = threadIdx.x;

	tile[t] = in[t]; // HERE
	__syncthreads();
	if (t < 64)
		out[t] = tile[t ^ 1];
}

int main()
{
	int *in = counting(96);
	int *out = zeros(96);

	swap_pairs<<<1, 96>>>(in, out);
	return finish(at(out, 0) == 1, in, out);
}
