// A prefix sum reads and writes one array in the same step.
// Finds: lds-race where x - ox in (1, 2, 4, 8, 16, 32, 64)
#include "arrays.h"

__global__ void scan(const int *in, int *out)
{
	__shared__ int sums[128];
	const int t = threadIdx.x;

	sums[t] = in[t];
	for (int step = 1; step < blockDim.x; step *= 2) {
		__syncthreads();
		const int left = t >= step ? sums[t - step] : 0; // HERE

#ifdef FIXED
		__syncthreads();
#endif
		sums[t] += left; // OTHER
	}
	out[t] = sums[t];
}

int main()
{
	int *in = counting(128);
	int *out = zeros(128);

	scan<<<1, 128>>>(in, out);
	return finish(at(out, 127) == 127 * 64, in, out);
}
