/* Kernels that use the host's other services. */
#include <stdint.h>

typedef uint64_t answer __attribute__((ext_vector_type(2)));

extern "C" {

__device__ answer __ockl_hostcall_preview(unsigned service, uint64_t, uint64_t, uint64_t, uint64_t,
					  uint64_t, uint64_t, uint64_t, uint64_t);

__global__ void call_service(uint64_t *out, unsigned service, uint64_t first)
{
	answer result = __ockl_hostcall_preview(service, first, threadIdx.x, 2, 3, 4, 5, 6, 7);

	out[2 * threadIdx.x] = result.x;
	out[2 * threadIdx.x + 1] = result.y;
}

__global__ void allocate(void **out, uint64_t size)
{
	*out = malloc(size);
}

/* Every lane keeps a block of its own while all the others fill theirs. */
__global__ void use_heap(unsigned *out, unsigned words)
{
	volatile unsigned *block = (unsigned *)malloc(words * sizeof(*block));
	unsigned sum = 0;

	for (unsigned i = 0; block && i < words; i += 16)
		block[i] = threadIdx.x + i;
	__syncthreads();
	for (unsigned i = 0; block && i < words; i += 16)
		sum += block[i];
	free((void *)block);
	out[threadIdx.x] = sum;
}
}
