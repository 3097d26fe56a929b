// A struct is copied to the GPU, and what it points to stays on the host's stack.
// Finds: host-pointer where x == 0
#include "arrays.h"

struct polynomial {
	const int *coefficients;
};

__global__ void evaluate(const polynomial *line, int *out)
{
	const int *c = line->coefficients;

	out[threadIdx.x] = c[0] + c[1] * threadIdx.x; // HERE
}

int main()
{
	const int coefficients[2] = { 0, 1 };
	int *copy = counting(2);
	int *out = zeros(64);
	polynomial line = { coefficients }, *on_gpu;

#ifdef FIXED
	line.coefficients = copy;
#endif
	hipMalloc(&on_gpu, sizeof(line));
	hipMemcpy(on_gpu, &line, sizeof(line), hipMemcpyHostToDevice);
	evaluate<<<1, 64>>>(on_gpu, out);
	return finish(at(out, 9) == 9, copy, out, on_gpu);
}
