// Threads beyond the input return before the barrier.
// Finds: nothing
#include "arrays.h"

__global__ void reverse(const int *in, int *out, int n)
{
	__shared__ int tile[256];
	const int t = threadIdx.x;

	if (t >= n)
		return;
	tile[t] = in[t];
	__syncthreads();
	out[t] = tile[n - 1 - t];
}

int main()
{
	int *in = counting(100);
	int *out = zeros(100);

	reverse<<<1, 256>>>(in, out, 100);
	return finish(at(out, 0) == 99, in, out);
}
