// The input is allocated, and never copied to the GPU.
// Finds: uninitialised where x == 0 and size == 256 and offset == 0
#include "arrays.h"

__global__ void twice(const int *in, int *out)
{
	out[threadIdx.x] = 2 * in[threadIdx.x]; // HERE
}

int main()
{
	const int numbers[64] = { 21 };
	int *in;
	int *out = zeros(64);

	hipMalloc(&in, sizeof(numbers)); // ALLOCATED
#ifdef FIXED
	hipMemcpy(in, numbers, sizeof(numbers), hipMemcpyHostToDevice);
#endif
	twice<<<1, 64>>>(in, out);
	return finish(at(out, 0) == 2 * numbers[0], in, out);
}
