/* OpenCL's printf, which is buffered and has vectors. */
#include "calls.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void formats(int n){ FOR_EACH_CALL(printf, n) }

kernel void vectors(int n)
{
	printf("%v4hld|%.1v2hlf|%#v3hhx|%v2lu|%v2hd|%.2f\n", (int4)(n, -n, 2 * n, 0),
	       (float2)(0.5F, n), (uchar3)(1, 2, 255), (ulong2)(1UL << 40, n), (short2)(-7, 7),
	       n / 4.0F);
}

kernel void spare_argument(int n)
{
	printf("12 %d\n", n, n + 1);
	printf("and %d\n", n + 2);
}

kernel void every_lane(unsigned salt)
{
	unsigned id = get_global_id(0);

	printf("lane %u of a line that takes several calls to send has %u\n", id, id * id + salt);
}

global char *__printf_alloc(unsigned size);

/* As in talk.hip. */
kernel void stopped_in_a_record(int n)
{
	const unsigned size = 12;
	volatile global unsigned *first = (global unsigned *)__printf_alloc(0);

	printf("%d and %d\n", n, n + 1);

	volatile global unsigned *second = (global unsigned *)__printf_alloc(size);

	for (int i = 0; i < 2; i++)
		second[i] = first[i];
	__printf_alloc(size);
	mem_fence(CLK_GLOBAL_MEM_FENCE);
	__builtin_trap();
}

kernel void last_words(void)
{
	printf("about to trap\n");
	__builtin_trap();
}
