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

/* The second record is given the first one's length, format and first argument, and no more. */
__global__ void stopped_in_a_record(int n)
{
	const unsigned size = 28;
	volatile unsigned *first = (unsigned *)__printf_alloc(0);

	printf("%d and %d\n", n, n + 1);

	volatile unsigned *second = (unsigned *)__printf_alloc(size);

	for (int i = 0; i < 5; i++)
		second[i] = first[i];
	__printf_alloc(size);
	__threadfence_system();
	__builtin_trap();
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

#ifndef NDEBUG
/* The message of HIP's assert (amd_detail/hip_assert.h), with no trap after it. */
__device__ uint64_t __ockl_fprintf_append_args(uint64_t message, uint32_t count, uint64_t, uint64_t,
					       uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
					       uint32_t is_last);

__global__ void assert_without_trap(volatile int *spins)
{
	uint64_t message = __ockl_fprintf_stderr_begin();

	message = __hsalite_append(message, "%s:%u: %s: Device-side assertion `%s' failed.\n", 0);
	message = __hsalite_append(message, "file", 0);
	message = __ockl_fprintf_append_args(message, 1, 7, 0, 0, 0, 0, 0, 0, 0);
	message = __hsalite_append(message, "function", 0);
	__hsalite_append(message, "false", 1);
	while (*spins)
		__builtin_amdgcn_s_sleep(100);
}

__global__ void quote_an_assert()
{
	uint64_t message = __hsalite_append(__ockl_fprintf_stderr_begin(), "%s", 0);

	__hsalite_append(message, "file:7: function: Device-side assertion `false' failed.\n", 1);
}
#endif

__global__ void quiet(unsigned *out)
{
	*out = 99;
}
}
