/* The kernels of the ladder. With -DBROKEN they act as on a GPU that does not work. */
#include "steps.h"

extern "C" {

__global__ void empty()
{
#ifdef BROKEN
	for (;;)
		__builtin_amdgcn_s_sleep(1);
#endif
}

/* The array is volatile and its index is known only at run time, so it cannot live in registers. */
__global__ void scratch(unsigned *out)
{
	volatile unsigned words[SCRATCH_WORDS];
	unsigned id = blockIdx.x * blockDim.x + threadIdx.x;

	for (unsigned i = 0; i < SCRATCH_WORDS; i++)
		words[i] = id * SCRATCH_WORDS + i;
#ifdef BROKEN
	words[5] = 0;
#endif
	out[id] = words[id % SCRATCH_WORDS];
}

__global__ void print(int number)
{
	printf("the GPU counts to %d\n", number);
}
}
