/* Kernels that print, and a neighbour that does not. */
#include "formats.h"

extern "C" __global__ void hello()
{
	unsigned lane = threadIdx.x;

	PRINT_FORMATS(lane);
}

/* From V5 on, the sizes come from hidden arguments. Before, printf's buffer still does. */
extern "C" __global__ void sizes(int tag)
{
	if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z == 0)
		printf("%d: blocks of %u %u %u, and %u %u %u of them\n", tag, blockDim.x,
		       blockDim.y, blockDim.z, gridDim.x, gridDim.y, gridDim.z);
}

extern "C" __global__ void quiet(int *out)
{
	out[threadIdx.x] = 10 + threadIdx.x;
}
