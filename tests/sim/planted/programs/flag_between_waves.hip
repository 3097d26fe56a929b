// Two waves hand a value over and back through volatile flags in shared memory.
// Finds: nothing
#include "arrays.h"

__global__ void ping_pong(int *out)
{
	__shared__ int value;
	__shared__ volatile int flags[2];
	const int t = threadIdx.x;

	if (t < 2)
		flags[t] = 0;
	__syncthreads();
	if (t == 0) {
		value = 20;
		__threadfence_block();
		flags[0] = 1;
		while (!flags[1])
			;
		__threadfence_block();
		*out = 2 * value;
	} else if (t == 64) {
		while (!flags[0])
			;
		__threadfence_block();
		value += 1;
		__threadfence_block();
		flags[1] = 1;
	}
}

int main()
{
	int *out = zeros(1);

	ping_pong<<<2, 128>>>(out);
	return finish(at(out, 0) == 42, out);
}
