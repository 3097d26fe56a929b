/* The kernel of meddle.c. */
#include <hip/hip_runtime.h>

extern "C" __global__ void tenfold(unsigned *out)
{
	out[threadIdx.x] = 10 * threadIdx.x;
}
