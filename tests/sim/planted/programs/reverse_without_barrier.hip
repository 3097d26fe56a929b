// A thread reads what another puts into shared memory, without waiting for it.
// Finds: lds-race where x + ox == 255
// May also find: lds-uninitialised
#include "arrays.h"

__global__ void reverse(const int *in, int *out)
{
	__shared__ int tile[256];
	const int t = threadIdx.x;

	tile[t] = in[t]; // OTHER
#ifdef FIXED
	__syncthreads();
#endif
	out[t] = tile[255 - t]; // HERE
}

int main()
{
	int *in = counting(256);
	int *out = zeros(256);

	reverse<<<1, 256>>>(in, out);
	return finish(at(out, 0) == 255, in, out);
}
