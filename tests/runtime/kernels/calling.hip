/* Kernels that use the host's other services, and some that abuse the hostcall buffer. */
#include <stdint.h>

typedef uint64_t answer __attribute__((ext_vector_type(2)));

#define HIDDEN_HOSTCALL_BUFFER 10 /* in words from the first hidden argument, from V5 on */
#define READY_STACK 4		  /* in words from the start of the buffer */
#define DOORBELL 2

extern "C" {

__device__ answer __ockl_hostcall_preview(unsigned service, uint64_t, uint64_t, uint64_t, uint64_t,
					  uint64_t, uint64_t, uint64_t, uint64_t);
__device__ void __ockl_hsa_signal_add(uint64_t signal, int64_t value, int order);

__global__ void call_service(uint64_t *out, unsigned service, uint64_t first)
{
	answer result = __ockl_hostcall_preview(service, first, threadIdx.x, 2, 3, 4, 5, 6, 7);

	out[2 * threadIdx.x] = result.x;
	out[2 * threadIdx.x + 1] = result.y;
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

/* Links a packet to itself, so that the ready stack never ends, and then hangs. */
__global__ void tie_a_knot()
{
	const uint64_t *hidden = (const uint64_t *)__builtin_amdgcn_implicitarg_ptr();
	volatile uint64_t *control = (uint64_t *)hidden[HIDDEN_HOSTCALL_BUFFER];
	volatile uint64_t *header_1 = (uint64_t *)control[0] + 3;

	header_1[0] = 1;
	__threadfence_system();
	control[READY_STACK] = 1;
	__threadfence_system();
	__ockl_hsa_signal_add(control[DOORBELL], 1, __ATOMIC_RELEASE);
	while (control[DOORBELL])
		__builtin_amdgcn_s_sleep(8);
}
}
