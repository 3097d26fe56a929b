/* The fewest packets that a queue can have, and the most queues that a program can. */
#include "hsa/workloads/workload.h"

#define MOST_QUEUES 2048

static hsa_status_t create_queue(const struct gpu *gpu, uint32_t size, hsa_queue_t **queue)
{
	return hsa_queue_create(gpu->agent, size, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX,
				UINT32_MAX, queue);
}

WORKLOAD(a_program_that_takes_every_queue_still_loads_fills_and_copies)
{
	static hsa_queue_t *queues[MOST_QUEUES];
	const uint32_t expected[] = { 7, 7, 7, 7 };
	struct place first, second;
	hsa_status_t status;
	size_t count = 0;

	while ((status = create_queue(gpu, gpu->queue->size, &queues[count])) == HSA_STATUS_SUCCESS)
		assert_true(++count < MOST_QUEUES);
	assert_error(status, OUT_OF_RESOURCES);

	check_queue_works(gpu);
	first = place_in_vram(gpu, sizeof(expected));
	second = place_in_vram(gpu, sizeof(expected));
	assert_success(hsa_amd_memory_fill(first.bytes, expected[0], COUNT_OF(expected)));
	wait_for(start_copy(gpu, second, first, sizeof(expected), NO_SIGNAL), 0);
	assert_holds(second.bytes, expected, sizeof(expected));

	while (count > 0)
		assert_success(hsa_queue_destroy(queues[--count]));
}

/*
 * The specification gives a queue the larger of the size that is asked for and the agent's least.
 */
WORKLOAD(a_queue_size_below_the_least_is_raised)
{
	const uint32_t least = gpu->queue->size;

	for (uint32_t size = 1; size < least; size *= 2) {
		hsa_signal_t left = gpu_signal(gpu, 1);
		hsa_barrier_and_packet_t filler = barrier_packet(NO_SIGNAL, NO_SIGNAL);
		hsa_barrier_and_packet_t last = barrier_packet(NO_SIGNAL, left);
		hsa_queue_t *queue;

		assert_success(create_queue(gpu, size, &queue));
		assert_int_equal(queue->size, least);
		for (uint32_t i = 0; i < least; i++)
			submit(queue, &filler);
		submit(queue, &last);
		wait_for(left, 0);
		assert_success(hsa_queue_destroy(queue));
	}
}
