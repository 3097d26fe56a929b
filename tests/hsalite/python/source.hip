/* The kernels of test_source.py, which finds lines by their comments. */
#include <hip/hip_runtime.h>

__device__ int sum_down(int n, float weight)
{
	int below = n ? sum_down(n - 1, weight) : 0; /* recursion */

	return below + n; /* return */
}

extern "C" __global__ void sums(int *out)
{
	int negated = -(int)threadIdx.x;
	int sum = sum_down(2, 0.5f); /* call */

	out[threadIdx.x] = sum + negated; /* store */
}

extern "C" __global__ void give_up(int reason)
{
	__builtin_trap(); /* trap */
}
