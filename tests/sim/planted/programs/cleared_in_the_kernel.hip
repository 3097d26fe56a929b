// One block clears the total that the others may have added to already.
// Finds: race where bx != 0 and obx == ox == 0
#include "arrays.h"

__global__ void count_blocks(int *total)
{
#ifndef FIXED
	if (blockIdx.x == 0 && threadIdx.x == 0)
		*total = 0; // OTHER
#endif
	__syncthreads();
	if (threadIdx.x == 0)
		atomicAdd(total, 1); // HERE
}

int main()
{
	int *out = zeros(1);

	count_blocks<<<4, 64>>>(out);
	return finish(at(out, 0) == 4, out);
}
