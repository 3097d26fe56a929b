// The first element has no left neighbour.
// Finds: out-of-bounds where bx == 0 and x == 0 and offset == -4
#include "arrays.h"

__global__ void differences(const int *in, int *out)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

#ifdef FIXED
	if (i > 0)
#endif
		out[i] = in[i] - in[i - 1]; // HERE
}

int main()
{
	int *in = counting(128);
	int *out = zeros(128);

	differences<<<2, 64>>>(in, out);
	return finish(at(out, 127) == 1, in, out);
}
