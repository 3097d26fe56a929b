// A buffer is left at the end.
// Finds: leak where "400 bytes" in message
#include "arrays.h"

__global__ void fill(int *out, int n)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		out[i] = i;
}

int main()
{
	int *out;

	hipMalloc(&out, 100 * sizeof(int)); // HERE
	fill<<<2, 64>>>(out, 100);
#ifndef FIXED
	return finish(at(out, 99) == 99);
#else
	return finish(at(out, 99) == 99, out);
#endif
}
