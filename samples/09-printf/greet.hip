/* The kernel of hostcall.c. */
#include <hip/hip_runtime.h>

extern "C" __global__ void greet()
{
	printf("lane %u says %u\n", threadIdx.x, 40 + threadIdx.x);
}
