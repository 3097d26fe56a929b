// The last block has more threads than there are elements left.
// Finds: out-of-bounds where bx == 3 and x == 232 and size == 4000 and offset == 4000
#include "arrays.h"

__global__ void twice(const int *in, int *out, int n)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

#ifdef FIXED
	if (i >= n)
		return;
#endif
	out[i] = 2 * in[i]; // HERE
}

int main()
{
	int *in = counting(1000);
	int *out = zeros(1000);

	twice<<<4, 256>>>(in, out, 1000);
	return finish(at(out, 999) == 1998, in, out);
}
