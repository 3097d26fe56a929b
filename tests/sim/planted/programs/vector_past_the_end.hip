// Elements are loaded four at a time, and their number is no multiple of four.
// Finds: out-of-bounds where x == 7 and size == 120
#include "arrays.h"

__global__ void sums_of_four(const int *in, int *out, int n)
{
	const int t = threadIdx.x;

#ifdef FIXED
	if (4 * t + 4 > n) {
		for (int i = 4 * t; i < n; i++)
			out[t] += in[i];
		return;
	}
#endif
	const int4 four = reinterpret_cast<const int4 *>(in)[t]; // HERE

	out[t] = four.x + four.y + four.z + four.w;
}

int main()
{
	int *in = counting(30);
	int *out = zeros(8);

	sums_of_four<<<1, 8>>>(in, out, 30);
	return finish(at(out, 7) == 28 + 29, in, out);
}
