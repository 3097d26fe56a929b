// The kernel is given the host's array in place of its copy.
// Finds: host-pointer where x == 0
#include "arrays.h"

__global__ void twice(const int *in, int *out)
{
	out[threadIdx.x] = 2 * in[threadIdx.x]; // HERE
}

int main()
{
	int *numbers = static_cast<int *>(calloc(64, sizeof(int)));
	int *in = zeros(64);
	int *out = zeros(64);

	numbers[5] = 21;
	hipMemcpy(in, numbers, 64 * sizeof(int), hipMemcpyHostToDevice);
#ifndef FIXED
	twice<<<1, 64>>>(numbers, out);
#else
	twice<<<1, 64>>>(in, out);
#endif
	const bool is_right = at(out, 5) == 42;

	free(numbers);
	return finish(is_right, in, out);
}
