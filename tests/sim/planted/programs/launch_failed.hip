// A block of 2,048 threads is refused, and nobody looks at the error.
// Finds: unwritten-result where size == 8192 and offset == 0
#include "arrays.h"

__global__ void fill(int *out, int n)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		out[i] = i;
}

int main()
{
	int result[2048];
	int *out;

	hipMalloc(&out, sizeof(result));
#ifndef FIXED
	fill<<<1, 2048>>>(out, 2048);
#else
	fill<<<8, 256>>>(out, 2048);
#endif
	hipMemcpy(result, out, sizeof(result), hipMemcpyDeviceToHost); // HERE
	return finish(result[2047] == 2047, out);
}
