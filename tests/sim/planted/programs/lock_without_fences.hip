// Atomics take and give back a lock, but order nothing else.
// Finds: race where x == ox == 0 and bx != obx
#include "arrays.h"

__global__ void count_blocks(int *lock, int *total)
{
	if (threadIdx.x != 0)
		return;
	while (atomicCAS(lock, 0, 1) != 0)
		;
#ifdef FIXED
	__threadfence();
#endif
	*total += 1; // HERE, OTHER
#ifdef FIXED
	__threadfence();
#endif
	atomicExch(lock, 0);
}

int main()
{
	int *lock = zeros(1);
	int *total = zeros(1);

	count_blocks<<<6, 64>>>(lock, total);
	return finish(at(total, 0) == 6, lock, total);
}
