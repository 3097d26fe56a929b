// Blocks get memory from malloc that other blocks have used and freed.
// Finds: nothing
// Not at -O0: malloc then needs twice the 1 KiB of stack that HIP gives a thread.
#include "arrays.h"

__global__ void borrow(int *out)
{
	for (int round = 0; round < 3; round++) {
		int *own = static_cast<int *>(malloc(16 + threadIdx.x % 3 * 20));

		if (own)
			*own = round;
		__syncthreads();
		if (own)
			atomicAdd(out, *own);
		free(own);
	}
}

int main()
{
	int *out = zeros(1);

	borrow<<<6, 128>>>(out);
	return finish(at(out, 0) == 6 * 128 * (0 + 1 + 2), out);
}
