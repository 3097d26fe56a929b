/*
 * A kernel for trace.c and profile.c: a short loop, and then one that takes nearly all the time.
 *
 *	hsalite-cc hot_loop.hip -o hot_loop.co
 */
#include <hip/hip_runtime.h>

extern "C" __global__ void hot_loop(unsigned *out, unsigned rounds)
{
	unsigned value = threadIdx.x;

#pragma nounroll
	for (unsigned i = 0; i <= rounds / 1000; i++)
		value ^= (value << 3) + i;
#pragma nounroll
	for (unsigned i = 0; i < rounds; i++)
		value = value * value + i;
	out[threadIdx.x] = value;
}
