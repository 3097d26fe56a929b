/* Kernels that abuse the hostcall buffer. Those that end in ring_and_hang() never end by
 * themselves. */
#include <stdint.h>

#define HIDDEN_HOSTCALL_BUFFER 10 /* in words from the first hidden argument, from V5 on */

/* As in the device library's ockl/src/hostcall_impl.cl. */
struct header {
	uint64_t next, lanes;
	uint32_t service, awaits_answer;
};

struct control {
	volatile header *headers;
	volatile uint64_t (*payloads)[64 * 8];
	uint64_t doorbell, free_stack, ready_stack, index_mask;
};

extern "C" {

__device__ void __ockl_hsa_signal_add(uint64_t signal, int64_t value, int order);
__device__ uint64_t __ockl_printf_begin(uint64_t);
__device__ uint64_t __ockl_printf_append_string_n(uint64_t, const char *, uint64_t, unsigned);

static __device__ volatile control *buffer()
{
	return ((control **)__builtin_amdgcn_implicitarg_ptr())[HIDDEN_HOSTCALL_BUFFER];
}

static __device__ void ring_and_hang(uint64_t ready_stack)
{
	__threadfence_system();
	__hip_atomic_store(&buffer()->ready_stack, ready_stack, __ATOMIC_RELEASE,
			   __HIP_MEMORY_SCOPE_SYSTEM);
	__ockl_hsa_signal_add(buffer()->doorbell, 1, __ATOMIC_RELEASE);
	while (buffer()->doorbell)
		__builtin_amdgcn_s_sleep(8);
}

static __device__ uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state ^ *state >> 29;
}

__global__ void tie_a_knot(uint64_t)
{
	buffer()->headers[1].next = 1;
	buffer()->headers[1].awaits_answer = 1;
	ring_and_hang(1);
}

__global__ void offer_a_wild_index(uint64_t link)
{
	ring_and_hang(link);
}

/* Packets of noise that ask for every service. The last leads back to the first. */
__global__ void offer_noise(uint64_t seed)
{
	const unsigned count = 4;

	for (unsigned i = 1; i <= count; i++) {
		volatile header *header = &buffer()->headers[i];

		header->next = i % count + 1;
		header->lanes = next_random(&seed);
		header->service = next_random(&seed) % 5;
		header->awaits_answer = 1;
		for (unsigned word = 0; word < 64 * 8; word++)
			buffer()->payloads[i][word] = next_random(&seed) | 1;
	}
	ring_and_hang(1);
}

/* The wave then looks for its answer where the host would never put it. */
__global__ void move_the_headers(uint64_t)
{
	buffer()->headers += 1;
	printf("lost\n");
}

__global__ void begin_printf_for_ever(uint64_t)
{
	for (;;)
		__ockl_printf_begin(0);
}

__global__ void continue_a_printf_never_begun(uint64_t id)
{
	__ockl_printf_append_string_n(id << 8, "forged", 7, 1);
}

__global__ void wipe_and_leave(uint64_t)
{
	for (unsigned word = 0; word < 512; word++)
		((volatile uint64_t *)buffer())[word] = 0;
}

__global__ void greet(uint64_t number)
{
	printf("still %lu\n", number);
}
}
