/* Kernels that need the host. Built for hostcall, and with -DBUFFERED for buffered printf. */
#include <stdint.h>

typedef uint64_t answer __attribute__((ext_vector_type(2)));

extern "C" {

__global__ void greet(unsigned *out, unsigned salt)
{
	printf("hello %u\n", salt);
	out[threadIdx.x] = threadIdx.x * threadIdx.x + salt;
}

#ifndef BUFFERED
__device__ answer __ockl_hostcall_preview(unsigned service, uint64_t, uint64_t, uint64_t, uint64_t,
					  uint64_t, uint64_t, uint64_t, uint64_t);

/* The host does the sum. */
__global__ void ask(unsigned *out, unsigned salt)
{
	out[threadIdx.x] =
		__ockl_hostcall_preview(16, threadIdx.x * threadIdx.x, salt, 0, 0, 0, 0, 0, 0).x;
}

/* Leaves 0 where there is no memory. */
__global__ void square_on_heap(unsigned *out, unsigned salt)
{
	volatile unsigned *block = (unsigned *)malloc(1 << 16);

	out[threadIdx.x] = 0;
	if (!block)
		return;
	*block = threadIdx.x * threadIdx.x + salt;
	out[threadIdx.x] = *block;
	free((void *)block);
}
#endif
}
