// In each level of a sum, half of the threads return for good.
// Finds: nothing
#include "arrays.h"

__global__ void sum(const int *in, int *out)
{
	__shared__ int tile[256];
	const int t = threadIdx.x;

	tile[t] = in[t];
	for (int half = blockDim.x / 2; half > 0; half /= 2) {
		__syncthreads();
		if (t >= half)
			return;
		tile[t] += tile[t + half];
	}
	*out = tile[0];
}

int main()
{
	int *in = counting(256);
	int *out = zeros(1);

	sum<<<1, 256>>>(in, out);
	return finish(at(out, 0) == 255 * 128, in, out);
}
