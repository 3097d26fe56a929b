// hipMalloc is given a number of elements, and wants bytes.
// Finds: out-of-bounds where x == 16 and size == 64 and offset == 64
#include "arrays.h"

__global__ void squares(int *out)
{
	out[threadIdx.x] = threadIdx.x * threadIdx.x; // HERE
}

int main()
{
	int *out;

#ifndef FIXED
	hipMalloc(&out, 64);
#else
	hipMalloc(&out, 64 * sizeof(int));
#endif
	squares<<<1, 64>>>(out);
	return finish(at(out, 15) == 225, out);
}
