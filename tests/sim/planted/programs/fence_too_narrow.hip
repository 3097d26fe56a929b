// Blocks hand data over with fences that reach only their own block.
// Finds: race where x == obx != bx and ox == 0
#include "arrays.h"

__global__ void sum(int *parts, int *tickets, int *total)
{
	__shared__ bool is_last;

	if (threadIdx.x == 0) {
		parts[blockIdx.x] = blockIdx.x + 1; // OTHER
#ifndef FIXED
		__threadfence_block();
#else
		__threadfence();
#endif
		is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
#ifndef FIXED
		__threadfence_block();
#else
		__threadfence();
#endif
	}
	__syncthreads();
	if (is_last && threadIdx.x < gridDim.x)
		atomicAdd(total, parts[threadIdx.x]); // HERE
}

int main()
{
	int *parts = zeros(8);
	int *tickets = zeros(1);
	int *total = zeros(1);

	sum<<<8, 128>>>(parts, tickets, total);
	return finish(at(total, 0) == 36, parts, tickets, total);
}
