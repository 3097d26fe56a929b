// The last block to take a ticket adds up the parts, but may find old ones in its cache.
// Finds: race where x == obx != bx and ox == 0
#include "arrays.h"

__global__ void sum(int *parts, int *tickets, int *total)
{
	__shared__ bool is_last;

	if (threadIdx.x == 0) {
		parts[blockIdx.x] = blockIdx.x + 1; // OTHER
		__threadfence();
		is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
#ifdef FIXED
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
