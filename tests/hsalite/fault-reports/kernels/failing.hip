/* Kernels that fail in every way that there is. The tests find their lines by the comments. */
#include <assert.h>
#include <hip/hip_runtime.h>
#include <stdlib.h>

extern "C" __global__ void innocent()
{
}

extern "C" __global__ void bystander()
{
	__builtin_amdgcn_s_sleep(1);
}

/* Work-item 70 is lane 6 of its wave, at either size. */
extern "C" __global__ void traps()
{
	if (blockIdx.x == 2 && blockIdx.y == 1 && threadIdx.x == 70)
		__builtin_trap(); /* line of traps */
}

extern "C" __global__ void aborts()
{
	abort(); /* line of aborts */
}

extern "C" __global__ void asserts(int value)
{
	assert(value == 1); /* line of asserts */
}

extern "C" __device__ __attribute__((noinline)) void callee(int value)
{
	if (value)
		__builtin_trap(); /* line of callee */
}

extern "C" __global__ void calls(int value)
{
	callee(value); /* line of calls */
}

extern "C" __global__ void is_illegal()
{
	__asm__ volatile(".long 0xffffffff"); /* line of is_illegal */
}

extern "C" __global__ void pauses(int *out)
{
	__builtin_debugtrap();
	out[threadIdx.x] = 7;
}

extern "C" __global__ void spins()
{
	__asm__ volatile("1: s_sleep 1\n s_branch 1b"); /* line of spins */
}

extern "C" __global__ void stores(const int *unused, int *buffer, long index)
{
	buffer[index] = 1;
}

/* The wave waits for its load, and so is still there when the fault comes. */
extern "C" __global__ void loads(int *buffer, long index)
{
	buffer[0] = buffer[index] + 1; /* line of loads */
}
