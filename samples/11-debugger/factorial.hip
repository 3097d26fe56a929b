/* The kernel of unwind.c. */
#include <hip/hip_runtime.h>

__device__ unsigned multiply_down(unsigned n, unsigned product)
{
	if (n > 1)
		return multiply_down(n - 1, product * n);
	__builtin_debugtrap();
	return product;
}

extern "C" __global__ void factorial(unsigned *out)
{
	unsigned n = threadIdx.x + 1;

	out[n - 1] = multiply_down(n, 1);
}
