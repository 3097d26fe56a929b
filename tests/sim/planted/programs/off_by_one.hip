// The bounds check lets one thread too many through.
// Finds: out-of-bounds where bx == 1 and x == 36 and size == 400 and offset == 400
#include "arrays.h"

__global__ void fill(int *out, int n)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

#ifndef FIXED
	if (i <= n)
#else
	if (i < n)
#endif
		out[i] = i; // HERE
}

int main()
{
	int *out = zeros(100);

	fill<<<2, 64>>>(out, 100);
	return finish(at(out, 99) == 99, out);
}
