/* The kernel of condition.py: how many steps take each number to 1. */
#include <hip/hip_runtime.h>

extern "C" __global__ void collatz(int *out)
{
	int steps = 0;

	for (int n = threadIdx.x + 1; n != 1; n = n % 2 ? 3 * n + 1 : n / 2)
		steps++;
	out[threadIdx.x] = steps;
}
