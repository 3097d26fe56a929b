// hipMemcpy is given a number of elements, so it copies a quarter.
// Finds: uninitialised where x == 16 and offset == 64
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

	hipMalloc(&in, sizeof(numbers));
#ifndef FIXED
	hipMemcpy(in, numbers, 64, hipMemcpyHostToDevice);
#else
	hipMemcpy(in, numbers, sizeof(numbers), hipMemcpyHostToDevice);
#endif
	twice<<<1, 64>>>(in, out);
	return finish(at(out, 0) == 42, in, out);
}
