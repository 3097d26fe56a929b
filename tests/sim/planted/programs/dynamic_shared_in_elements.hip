// The launch asks for dynamic shared memory in elements, and not in bytes.
// Finds: lds-out-of-bounds where x == 32
#include "arrays.h"

__global__ void first_of_all(const int *in, int *out)
{
	extern __shared__ int tile[];

	tile[threadIdx.x] = in[threadIdx.x] + 1; // HERE
	__syncthreads();
	out[threadIdx.x] = tile[0];
}

int main()
{
	int *in = counting(128);
	int *out = zeros(128);

#ifndef FIXED
	first_of_all<<<1, 128, 128>>>(in, out);
#else
	first_of_all<<<1, 128, 128 * sizeof(int)>>>(in, out);
#endif
	return finish(at(out, 127) == 1, in, out);
}
