/*
 * The smallest kernel that shows that it has run: every lane prints who it is.
 *
 *	hsalite-cc hello.hip -o hello.co
 *	hsalite run hello.co hello --grid 4 --block 4
 */
#include <hip/hip_runtime.h>

/* extern "C" keeps the name as it is written; C++ would make it _Z5hellov. */
extern "C" __global__ void hello()
{
	printf("Hello from lane %u of %u in block %u\n", threadIdx.x, blockDim.x, blockIdx.x);
}
