// The levels of a tree sum have no barrier between them.
// Finds: lds-race where ox - x in (32, 64)
#include "arrays.h"

__global__ void sum(const int *in, int *out)
{
	__shared__ int tile[256];
	const int t = threadIdx.x;

	tile[t] = in[t];
	__syncthreads();
	for (int half = blockDim.x / 2; half > 0; half /= 2) {
		if (t < half)
			tile[t] += tile[t + half]; // HERE, OTHER
#ifdef FIXED
		__syncthreads();
#endif
	}
	if (t == 0)
		*out = tile[0];
}

int main()
{
	int *in = counting(256);
	int *out = zeros(1);

	sum<<<1, 256>>>(in, out);
	return finish(at(out, 0) == 255 * 128, in, out);
}
