// A thread counts values in a local array, and one value is far too large for it.
// Finds: scratch-out-of-bounds where x == 5
#include "arrays.h"

__global__ void count_values(const int *in, int *out)
{
	int counts[80] = {};
	const int value = in[threadIdx.x];

#ifdef FIXED
	if (value < 80)
#endif
		counts[value] = 1; // HERE
	out[threadIdx.x] = counts[in[0]];
}

int main()
{
	const int outlier = 900;
	int *in = counting(8);
	int *out = zeros(8);

	hipMemcpy(in + 5, &outlier, sizeof(int), hipMemcpyHostToDevice);
	count_values<<<1, 8>>>(in, out);
	return finish(at(out, 0) == 1, in, out);
}
