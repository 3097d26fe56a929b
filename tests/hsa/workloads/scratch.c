/* Scratch is held only while it is small or needed. */
#include <unistd.h>

#include "hsa/workloads/workload.h"

#define QUEUES 4 /* as many as HIP makes */
#define BIG_STACK (32 * KIB)
/* For every wave that a GPU holds, this comes to between 16 MiB and ROCr's limit of 140 MiB. */
#define MODEST_STACK 512
/* What the runtime may have taken meanwhile for other things. */
#define SLACK (8 * MIB)

static hsa_queue_t *create_queue(const struct gpu *gpu)
{
	hsa_queue_t *queue;

	assert_success(hsa_queue_create(gpu->agent, gpu->queue->size, HSA_QUEUE_TYPE_MULTI, NULL,
					NULL, UINT32_MAX, UINT32_MAX, &queue));
	return queue;
}

/* Scratch may go back a moment after its dispatch has completed. */
static void await_free_vram(const struct gpu *gpu, size_t least)
{
	double deadline = seconds_now() + PATIENCE_SECONDS;

	while (free_vram(gpu) < least) {
		if (seconds_now() > deadline)
			fail_test("%zu MiB are still held", (least - free_vram(gpu)) / MIB);
		usleep(1000);
	}
}

WORKLOAD(large_scratch_is_given_back_after_its_dispatch)
{
	struct kernel kernel = load_scratch_kernel(gpu);
	size_t before = free_vram(gpu);

	for (int i = 0; i < 3; i++) {
		run_with_scratch(gpu, gpu->queue, kernel, BIG_STACK);
		await_free_vram(gpu, before - SLACK);
	}
	run_with_scratch(gpu, gpu->queue, kernel, MODEST_STACK);
}

WORKLOAD(small_scratch_is_kept_for_the_next_dispatch)
{
	struct kernel kernel = load_scratch_kernel(gpu);

	for (int i = 0; i < 5; i++)
		run_with_scratch(gpu, gpu->queue, kernel, MODEST_STACK);
	assert_int_equal(log_count(0, "bytes of scratch a wave"), 1);
}

/* The group needs 2 MiB, and the whole GPU would need gigabytes. */
WORKLOAD(tight_scratch_is_sized_by_the_dispatch)
{
	struct kernel kernel = load_scratch_kernel(gpu);

	gpu_allocate(gpu, gpu->vram, free_vram(gpu) - 200 * MIB);
	run_with_scratch(gpu, gpu->queue, kernel, BIG_STACK);
	run_with_scratch(gpu, gpu->queue, kernel, 2 * BIG_STACK);
}

WORKLOAD(replaced_scratch_is_freed)
{
	struct kernel kernel = load_scratch_kernel(gpu);
	hsa_queue_t *growing = create_queue(gpu);
	size_t before = free_vram(gpu), one_block;

	run_with_scratch(gpu, gpu->queue, kernel, 2 * MODEST_STACK);
	one_block = before - free_vram(gpu);
	assert_true(one_block > 2 * SLACK);

	for (uint32_t bytes = 128; bytes <= 2 * MODEST_STACK; bytes += 128)
		run_with_scratch(gpu, growing, kernel, bytes);
	await_free_vram(gpu, before - 2 * one_block - SLACK);
	assert_success(hsa_queue_destroy(growing));
}

WORKLOAD(a_repeated_request_for_scratch_is_served)
{
	struct kernel kernel = load_scratch_kernel(gpu);

	run_with_scratch(gpu, gpu->queue, kernel, MODEST_STACK);
	assert_int_equal(log_count(0, "bytes of scratch a wave"), 2);
	run_with_scratch(gpu, gpu->queue, kernel, BIG_STACK);
	run_with_scratch(gpu, gpu->queue, kernel, BIG_STACK);
	run_with_scratch(gpu, gpu->queue, kernel, MODEST_STACK);
}

static void allocate_beside_idle_queues(struct gpu *gpu, uint32_t stack)
{
	struct kernel kernel = load_scratch_kernel(gpu);
	hsa_queue_t *queues[QUEUES];
	size_t before;

	for (size_t i = 0; i < QUEUES; i++)
		queues[i] = create_queue(gpu);
	before = free_vram(gpu);
	for (size_t i = 0; i < QUEUES; i++)
		run_with_scratch(gpu, queues[i], kernel, stack);
	gpu_release(gpu, (uintptr_t)gpu_allocate(gpu, gpu->vram, before - SLACK));

	/* The firmware has a copy of each queue's scratch fields, which must not be stale now. */
	for (size_t i = 0; i < QUEUES; i++) {
		run_with_scratch(gpu, queues[i], kernel, stack);
		assert_success(hsa_queue_destroy(queues[i]));
	}
}

WORKLOAD(an_allocation_gets_the_large_scratch_of_idle_queues)
{
	allocate_beside_idle_queues(gpu, BIG_STACK);
}

WORKLOAD(an_allocation_gets_the_small_scratch_of_idle_queues)
{
	allocate_beside_idle_queues(gpu, MODEST_STACK);
}

WORKLOAD(a_dispatch_gets_the_scratch_of_an_idle_queue)
{
	struct kernel kernel = load_scratch_kernel(gpu);
	hsa_queue_t *idle = create_queue(gpu), *probe = create_queue(gpu);
	size_t before = free_vram(gpu);
	void *room;

	/* Taking all VRAM would take the idle queue's scratch too, so room is kept for that. */
	run_with_scratch(gpu, probe, kernel, MODEST_STACK);
	room = gpu_allocate(gpu, gpu->vram, before - free_vram(gpu));
	assert_success(hsa_queue_destroy(probe));
	take_all_vram(gpu);
	gpu_release(gpu, (uintptr_t)room);

	run_with_scratch(gpu, idle, kernel, MODEST_STACK);
	run_with_scratch(gpu, gpu->queue, kernel, 2 * BIG_STACK);
	run_with_scratch(gpu, idle, kernel, MODEST_STACK);
	assert_success(hsa_queue_destroy(idle));
}

/* The queue is not idle, though no wave of it runs. Whichever way that is taken, it must go on. */
WORKLOAD(a_queue_that_waits_at_a_barrier_survives_a_lack_of_vram)
{
	struct kernel kernel = load_scratch_kernel(gpu);
	hsa_signal_t gate = gpu_signal(gpu, 1);
	hsa_barrier_and_packet_t barrier = barrier_packet(gate, NO_SIGNAL);
	const struct resource *mark;

	run_with_scratch(gpu, gpu->queue, kernel, MODEST_STACK);
	submit(gpu->queue, &barrier);
	mark = gpu->resources;
	take_all_vram(gpu);
	gpu_release_since(gpu, mark);
	hsa_signal_store_screlease(gate, 0);
	run_with_scratch(gpu, gpu->queue, kernel, MODEST_STACK);
}
