// The last levels of a sum count on 128 threads working in step. The twin counts on 32, which do.
// Finds: lds-race where ox - x in (32, 64)
#include "arrays.h"

#ifndef FIXED
const int in_step = 128;
#else
const int in_step = 32;
#endif

__global__ void sum(const int *in, int *out)
{
	__shared__ int tile[256];
	const int t = threadIdx.x;

	tile[t] = in[t];
	__syncthreads();
	for (int half = 128; half > 0; half /= 2) {
		if (t < half)
			tile[t] += tile[t + half]; // HERE, OTHER
		if (half > in_step)
			__syncthreads();
		else
			__builtin_amdgcn_wave_barrier();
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
