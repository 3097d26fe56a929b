// The number of blocks is rounded down, so the end of the result is never written.
// Finds: unwritten-result where size == 400 and offset == 256
#include "arrays.h"

__global__ void fill(int *out, int n)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		out[i] = i;
}

int main()
{
	int result[100];
	int *out;

	hipMalloc(&out, sizeof(result)); // ALLOCATED
#ifndef FIXED
	fill<<<100 / 64, 64>>>(out, 100);
#else
	fill<<<(100 + 63) / 64, 64>>>(out, 100);
#endif
	hipMemcpy(result, out, sizeof(result), hipMemcpyDeviceToHost); // HERE
	return finish(result[99] == 99, out);
}
