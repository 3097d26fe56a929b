/* When a queue's scratch may be freed. For a gfx9 GPU. */
#include "client/client.h"

#define NEEDS_SCRATCH 0x1
#define RETURNS_SCRATCH 0x200

/* Of amd_queue_v2_t, which is newer than the HSA headers here (ROCr 7.2, amd_hsa_queue.h). */
#define CP_ASYNC_RECLAIM 0x1
#define SW_ASYNC_RECLAIM 0x2
#define MAX_USE_INDEX(queue) ((volatile uint64_t *)&(queue).fields->queue_inactive_signal)[-1]
#define LAST_USED_INDEX(queue, xcc) ((volatile uint64_t *)((queue).fields + 1))[2UL * (xcc)]

/* Its waves have scratch, and run until they are told to end. */
static amd_signal_t *submit_waiter(struct queue *queue, uint32_t lane_bytes)
{
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(queue, "store_when_told.kd", queue->result, 7);

	packet.header &= ~BARRIER_BIT;
	packet.private_segment_size = lane_bytes;
	return submit(queue, &packet);
}

static void serve(struct queue *queue, uint32_t lane_bytes)
{
	await_scratch_request(queue, NEEDS_SCRATCH);
	give_scratch(queue, GPU0->version, lane_bytes, 0);
	await_read_index(queue);
}

static void end_waiters(struct queue *queue)
{
	__atomic_store_n(queue->result + 1, 1, __ATOMIC_RELEASE);
}

static void take_scratch_away(struct queue *queue)
{
	queue->fields->compute_tmpring_size = 0;
	memset(queue->fields->scratch_resource_descriptor, 0,
	       sizeof(queue->fields->scratch_resource_descriptor));
	unmap_from(queue->scratch, GPU0);
}

SCENARIO(scratch_freed_before_the_request)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *first = submit_waiter(&queue, 64), *second;

	serve(&queue, 64);
	second = submit_waiter(&queue, 1024);
	if (wrong)
		unmap_from(queue.scratch, GPU0);
	usleep(30000);
	expect(__atomic_load_n(&queue.inactive->value, __ATOMIC_ACQUIRE), 0,
	       "the request while earlier waves run");
	end_waiters(&queue);
	await_scratch_request(&queue, NEEDS_SCRATCH);
	expect(first->value, 0, "the earlier packet's signal at the request");
	take_scratch_away(&queue);
	serve(&queue, 1024);
	await(&queue, second);
}

SCENARIO(scratch_freed_under_saved_waves)
{
	struct queue queue = new_queue(GPU0);

	submit_waiter(&queue, 64);
	serve(&queue, 64);
	set_percentage(&queue, 0);
	take_scratch_away(&queue);
	if (wrong)
		set_percentage(&queue, 100);
	destroy_queue(&queue);
}

SCENARIO(scratch_taken_from_an_idle_queue)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *signal = submit_waiter(&queue, 64);

	end_waiters(&queue);
	serve(&queue, 64);
	await(&queue, signal);
	if (!wrong)
		set_percentage(&queue, 0);
	take_scratch_away(&queue);
	if (!wrong)
		set_percentage(&queue, 100);
	signal = submit_waiter(&queue, 64);
	serve(&queue, 64);
	await(&queue, signal);
}

SCENARIO(single_use_scratch_freed_at_the_read_index)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *signal;

	queue.fields->queue_properties |= AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE;
	submit_waiter(&queue, 64);
	serve(&queue, 64);
	signal = submit_waiter(&queue, 64);
	if (!wrong) {
		end_waiters(&queue);
		await_scratch_request(&queue, RETURNS_SCRATCH);
	}
	take_scratch_away(&queue);
	__atomic_store_n(&queue.inactive->value, 0, __ATOMIC_RELAXED);
	__atomic_store_n(&queue.fields->queue_properties, AMD_QUEUE_PROPERTIES_IS_PTR64,
			 __ATOMIC_RELEASE);
	serve(&queue, 64);
	await(&queue, signal);
}

SCENARIO(scratch_reclaimed_asynchronously)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *signal;

	expect(queue.fields->caps, CP_ASYNC_RECLAIM, "caps");
	MAX_USE_INDEX(queue) = UINT64_MAX;
	queue.fields->caps |= SW_ASYNC_RECLAIM;
	prove_queue_works(&queue);
	submit_waiter(&queue, 64);
	await_scratch_request(&queue, NEEDS_SCRATCH);
	give_scratch(&queue, GPU0->version, 64, 0);
	while (LAST_USED_INDEX(queue, 0) != 1)
		usleep(200);

	set_percentage(&queue, 0);
	for (unsigned xcc = 0; xcc < GPU0->xccs; xcc++)
		expect(LAST_USED_INDEX(queue, xcc), 1, "an XCC's last used index");
	MAX_USE_INDEX(queue) = 1;
	set_percentage(&queue, 100);
	MAX_USE_INDEX(queue) = UINT64_MAX; /* unseen until the next connect */
	signal = submit_waiter(&queue, 64);
	usleep(30000);
	expect(queue.fields->read_dispatch_id, 1, "the read index while the waves run");

	end_waiters(&queue);
	await_scratch_request(&queue, NEEDS_SCRATCH);
	expect(queue.fields->read_dispatch_id, 2, "the read index at the request");
	take_scratch_away(&queue);
	serve(&queue, 64);
	await(&queue, signal);
	expect(LAST_USED_INDEX(queue, 0), 2, "the last used index");
}

/* The limit stays at 0, and serve() sees the read index pass running waves. */
SCENARIO(reclaim_needs_both_bits)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *signal;

	if (!(queue.fields->caps & CP_ASYNC_RECLAIM))
		queue.fields->caps |= SW_ASYNC_RECLAIM;
	prove_queue_works(&queue);
	signal = submit_waiter(&queue, 64);
	serve(&queue, 64);
	end_waiters(&queue);
	await(&queue, signal);
	expect(LAST_USED_INDEX(queue, 0), 0, "the word after amd_queue_t");
}
