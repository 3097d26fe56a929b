// An array is moved by one element in place. A barrier protects it within a block, and not between
// two.
// Finds: race where (bx, x, obx, ox) == (0, 63, 1, 0) and offset == 256
#include "arrays.h"

__global__ void shift(const int *in, int *out)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;
	const int next = in[i + 1]; // HERE

	__syncthreads();
	out[i] = next; // OTHER
}

int main()
{
	int *in = counting(129);
	int *out = zeros(128);

#ifndef FIXED
	shift<<<2, 64>>>(in, in);
#else
	shift<<<2, 64>>>(in, out);
#endif
	return finish(at(out, 63) == 64, in, out);
}
