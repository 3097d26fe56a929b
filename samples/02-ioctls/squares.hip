/* The kernel of ioctls.c. It needs no scratch, no hidden argument and no relocation. */
#include <hip/hip_runtime.h>

extern "C" __global__ void squares(unsigned *out)
{
	out[threadIdx.x] = threadIdx.x * threadIdx.x;
}
