/* Kernels that print. Built for hostcall, and with -DNDEBUG for buffered printf. */
#include "calls.h"

extern "C" {

__global__ void formats(int n){ FOR_EACH_CALL(printf, n) }

__global__ void every_lane(unsigned salt)
{
	unsigned id = blockIdx.x * blockDim.x + threadIdx.x;

	printf("lane %u of a line that takes several calls to send has %u\n", id, id * id + salt);
}

__global__ void chatter()
{
	for (;;)
		printf("and so on\n");
}

__global__ void last_words()
{
	printf("about to trap\n");
	__builtin_trap();
}

__global__ void last_words_before_a_fault(unsigned *nowhere)
{
	printf("about to store to %p\n", nowhere);
	*nowhere = 1;
}

__global__ void hostile_formats(int *out)
{
	out[1] = printf("a%nb\n", out);
	out[2] = printf("c%2147483647dd\n", 1);
	out[3] = printf("e%.*ff\n", 1 << 30, 1.0);
	out[4] = printf("%65536d\n", 7);
}

#ifdef NDEBUG
__device__ void *__printf_alloc(unsigned size);

/* What a lane leaves that another wave's trap stops: nothing, or only its record's first word. */
__global__ void unfinished_records()
{
	const unsigned size = 28, has_constant_format = 2;

	printf("before\n");
	__printf_alloc(size);
	*(unsigned *)__printf_alloc(size) = size << 2 | has_constant_format;
	printf("after\n");
}

__global__ void garbage_record()
{
	printf("before\n");
	*(unsigned *)__printf_alloc(4) = ~0U;
}
#endif

__global__ void insist(int value)
{
	assert(value == 1);
}

__global__ void quiet(unsigned *out)
{
	*out = 99;
}
}
