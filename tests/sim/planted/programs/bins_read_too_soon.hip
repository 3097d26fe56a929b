// A histogram is copied out while other waves still add to it.
// Finds: lds-race where x < 8 and ox >= 64 and ox % 8 == x
#include "arrays.h"

__global__ void histogram(const int *in, int *out)
{
	__shared__ int bins[8];
	const int t = threadIdx.x;

	if (t < 8)
		bins[t] = 0;
	__syncthreads();
	if (t >= 64)
		atomicAdd(&bins[in[t] % 8], 1); // OTHER
#ifdef FIXED
	__syncthreads();
#endif
	if (t < 8)
		out[t] = bins[t]; // HERE
}

int main()
{
	int *in = counting(128);
	int *out = zeros(8);

	histogram<<<1, 128>>>(in, out);
	return finish(at(out, 3) == 8, in, out);
}
