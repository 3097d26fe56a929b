// A loop of compare-and-swap begins with a plain load, and so does a test that spares an atomic.
// Finds: nothing
#include "arrays.h"

__global__ void largest(const int *in, int *out)
{
	const int value = in[blockIdx.x * blockDim.x + threadIdx.x];
	int seen = out[0], assumed;

	do {
		assumed = seen;
		seen = atomicCAS(&out[0], assumed, max(assumed, value));
	} while (seen != assumed);
	if (value > out[1])
		atomicMax(&out[1], value);
}

int main()
{
	int *in = counting(256);
	int *out = zeros(2);

	largest<<<4, 64>>>(in, out);
	return finish(at(out, 0) == 255 && at(out, 1) == 255, in, out);
}
