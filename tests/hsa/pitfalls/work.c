/* Gives a GPU the work of kernels/situations.c. */
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

enum {
	RESULT,
	IS_RUNNING,
	MAY_GO_ON,
	WORDS = 6 /* `stores_wildly` waits twice */
};

hsa_kernel_dispatch_packet_t dispatch_of(struct gpu *gpu, hsa_executable_t code, const char *kernel,
					 uint32_t *words, uint32_t value)
{
	const uint64_t arguments[] = { (uintptr_t)words, value };
	hsa_kernel_dispatch_packet_t packet = gpu_dispatch_packet(
		gpu, find_kernel(gpu, code, kernel), arguments, sizeof(arguments), 1, 1);

	packet.completion_signal = gpu_signal(gpu, 1);
	return packet;
}

void assert_queue_works(struct gpu *gpu, hsa_executable_t code, hsa_queue_t *queue)
{
	uint32_t *word = gpu_host_buffer(gpu, sizeof(*word));
	hsa_kernel_dispatch_packet_t packet = dispatch_of(gpu, code, "store", word, 42);

	submit(queue, &packet);
	wait_for(packet.completion_signal, 0);
	assert_int_equal(*word, 42);
}

struct busy keep_busy(struct gpu *gpu, hsa_executable_t code, hsa_queue_t *queue,
		      const char *kernel)
{
	uint32_t *words = gpu_host_buffer(gpu, WORDS * sizeof(*words));
	hsa_kernel_dispatch_packet_t packet = dispatch_of(gpu, code, kernel, words, 42);
	double deadline = seconds_now() + PATIENCE_SECONDS;

	submit(queue, &packet);
	while (!__atomic_load_n(&words[IS_RUNNING], __ATOMIC_ACQUIRE)) {
		if (seconds_now() > deadline)
			fail_test("the kernel %s does not start", kernel);
		usleep(1000);
	}
	return (struct busy){ words, packet.completion_signal };
}

void let_go(struct busy busy)
{
	__atomic_store_n(&busy.words[MAY_GO_ON], 1, __ATOMIC_RELEASE);
}
