/* Kernels that print. Built for hostcall, and with -DNDEBUG for buffered printf. */
#include "calls.h"

extern "C" {

__global__ void formats(int n){ FOR_EACH_CALL(printf, n) }

__global__ void every_lane(unsigned salt)
{
	unsigned id = blockIdx.x * blockDim.x + threadIdx.x;

	printf("lane %u of a line that takes several calls to send has %u\n", id, id * id + salt);
}

__global__ void last_words()
{
	printf("about to trap\n");
	__builtin_trap();
}

__global__ void insist(int value)
{
	assert(value == 1);
}

__global__ void quiet(unsigned *out)
{
	*out = 99;
}
}
