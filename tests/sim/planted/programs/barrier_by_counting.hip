// Blocks wait for each other at a counter, and then read what the others wrote.
// Finds: nothing
#include "arrays.h"

__device__ void wait_for_all_blocks(int *arrived, int goal)
{
	__syncthreads();
	if (threadIdx.x == 0) {
		__threadfence();
		atomicAdd(arrived, 1);
		while (atomicAdd(arrived, 0) < goal)
			__builtin_amdgcn_s_sleep(1);
		__threadfence();
	}
	__syncthreads();
}

__global__ void rotate(int *values, int *arrived)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	for (int round = 0; round < 3; round++) {
		const int next = values[(i + 100) % 512];

		wait_for_all_blocks(arrived, (2 * round + 1) * gridDim.x);
		values[i] = next;
		wait_for_all_blocks(arrived, (2 * round + 2) * gridDim.x);
	}
}

int main()
{
	int *in = counting(512);
	int *out = zeros(1);

	rotate<<<4, 128>>>(in, out);
	return finish(at(in, 0) == 300, in, out);
}
