// Threads beyond the input leave their part of the tile as it was, and the sum takes it in.
// Finds: lds-uninitialised where x == 36
#include "arrays.h"

__global__ void fold(const int *in, int *out, int n)
{
	__shared__ int tile[128];
	const int t = threadIdx.x;

#ifndef FIXED
	if (t < n)
		tile[t] = in[t];
#else
	tile[t] = t < n ? in[t] : 0;
#endif
	__syncthreads();
	if (t < 64)
		out[t] = tile[t] + tile[t + 64]; // HERE
}

int main()
{
	int *in = counting(100);
	int *out = zeros(64);

	fold<<<1, 128>>>(in, out, 100);
	return finish(at(out, 63) == 63, in, out);
}
