/* The kernel of traps.c. One work-item of the grid traps twice. */
#include <hip/hip_runtime.h>

extern "C" __global__ void stumble(unsigned *progress)
{
	if (blockIdx.x != 2 || threadIdx.x != 70)
		return;
	*progress = 1;
	__builtin_debugtrap(); /* s_trap 3, after which a wave may go on */
	*progress = 2;
	__builtin_trap(); /* s_trap 2, after which it may not */
}
