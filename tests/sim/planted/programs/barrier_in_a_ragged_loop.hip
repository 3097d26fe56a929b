// Some threads go round a loop with a barrier once more than the others.
// Finds: divergent-barrier where x == 8
#include "arrays.h"

__global__ void column_sums(const int *in, int *out, int n)
{
	int sum = 0;

#ifndef FIXED
	for (int i = threadIdx.x; i < n; i += blockDim.x) {
#else
	for (int i = threadIdx.x; i - threadIdx.x < n; i += blockDim.x) {
#endif
		sum += i < n ? in[i] : 0;
		__syncthreads(); // HERE
	}
	out[threadIdx.x] = sum; // OTHER
}

int main()
{
	int *in = counting(40);
	int *out = zeros(32);

	column_sums<<<1, 32>>>(in, out, 40);
	return finish(at(out, 7) == 7 + 39, in, out);
}
