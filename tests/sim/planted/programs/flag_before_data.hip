// A block raises its flag first, and writes the message afterwards.
// Finds: race where (bx, x, obx, ox) == (1, 0, 0, 0)
#include "arrays.h"

__global__ void hand_over(int *flag, int *message)
{
	if (blockIdx.x == 0) {
#ifdef FIXED
		message[0] = 21 * gridDim.x;
#endif
		__atomic_store_n(flag, 1, __ATOMIC_RELEASE);
#ifndef FIXED
		message[0] = 21 * gridDim.x; // OTHER
#endif
	} else {
		while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
			;
		atomicAdd(&message[1], message[0]); // HERE
	}
}

int main()
{
	int *flag = zeros(1);
	int *message = zeros(2);

	hand_over<<<2, 1>>>(flag, message);
	return finish(at(message, 1) == 42, flag, message);
}
