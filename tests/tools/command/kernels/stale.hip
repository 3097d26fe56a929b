/* Uses a block after giving it back to the host, which is how malloc gets and frees large ones. */
#include <stdint.h>

extern "C" __device__ uint64_t __ockl_devmem_request(uint64_t address, uint64_t size);

extern "C" __global__ void stale(int *out)
{
	volatile int *block = (int *)__ockl_devmem_request(0, 4096);

	*block = 1;
	__ockl_devmem_request((uint64_t)block, 0);
	*block = 7;
	*out = *block;
}

/* It waits for its load, so it cannot end before a fault is noticed. */
extern "C" __global__ void count(volatile int *counter)
{
	*counter += 1;
}
