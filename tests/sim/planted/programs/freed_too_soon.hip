// The input is freed before the kernel that reads it.
// Finds: use-after-free where x == 0 and size == 256 and offset == 0
#include "arrays.h"

__global__ void twice(const int *in, int *out)
{
	out[threadIdx.x] = 2 * in[threadIdx.x]; // HERE
}

int main()
{
	int *in;
	int *out = zeros(64);

	hipMalloc(&in, 64 * sizeof(int)); // ALLOCATED
	hipMemset(in, 0, 64 * sizeof(int));
#ifndef FIXED
	hipFree(in); // FREED
#endif
	twice<<<1, 64>>>(in, out);
#ifdef FIXED
	hipFree(in);
#endif
	return finish(at(out, 63) == 0, out);
}
