// Many threads store one value in one place.
// Finds: nothing
#include "arrays.h"

__global__ void any_odd(const int *in, int *found)
{
	__shared__ int divisor;

	divisor = in[2];
	if (in[blockIdx.x * blockDim.x + threadIdx.x] % divisor)
		*found = 1;
}

int main()
{
	int *in = counting(512);
	int *out = zeros(1);

	any_odd<<<4, 128>>>(in, out);
	return finish(at(out, 0) == 1, in, out);
}
