// Blocks read what the others wrote before a barrier across the grid. On gfx9 that is hardware's.
// Finds: nothing
// Not at -O0: LLVM cannot compile the barrier then, for a GPU that lacks that hardware.
#include "arrays.h"

__global__ void rotate(int *values)
{
#ifdef __OPTIMIZE__
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	for (int round = 0; round < 3; round++) {
		const int next = values[(i + 100) % 512];

		cooperative_groups::this_grid().sync();
		values[i] = next;
		cooperative_groups::this_grid().sync();
	}
#endif
}

int main()
{
	int *values = counting(512);
	void *arguments[] = { &values };

	hipLaunchCooperativeKernel(rotate, dim3(4), dim3(128), arguments, 0, nullptr);
	return finish(at(values, 0) == 300, values);
}
