// Waves of a block exchange values through global memory without a barrier.
// Finds: race where x + ox == 127 and bx == obx
#include "arrays.h"

__global__ void reverse(int *pad, int *out)
{
	pad[threadIdx.x] = 3 * threadIdx.x; // OTHER
#ifdef FIXED
	__syncthreads();
#endif
	out[threadIdx.x] = pad[127 - threadIdx.x]; // HERE
}

int main()
{
	int *in = counting(128);
	int *out = zeros(128);

	reverse<<<1, 128>>>(in, out);
	return finish(at(out, 0) == 381, in, out);
}
