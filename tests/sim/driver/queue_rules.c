/* Mistakes in setting a queue up, and in ringing it. */
#include "client/client.h"

static void create_and_prove(struct queue *queue)
{
	create_queue(queue);
	prove_queue_works(queue);
}

SCENARIO(ring_from_a_pool)
{
	struct queue queue = plan_queue(GPU0);

	use_ring(&queue, new_buffer(GPU0, wrong ? 2 * MIB : PAGE, FINE));
	create_and_prove(&queue);
}

SCENARIO(pointers_in_a_large_buffer)
{
	struct queue queue = plan_queue(GPU0);

	use_fields(&queue, new_buffer(GPU0, wrong ? 2 * PAGE : PAGE, FINE));
	create_and_prove(&queue);
}

SCENARIO(no_debugger_memory)
{
	struct queue queue = plan_queue(GPU0);

	if (wrong)
		queue.args.ctx_save_restore_address =
			(uintptr_t)new_buffer(GPU0, queue.args.ctx_save_restore_size, FINE).at;
	create_and_prove(&queue);
}

SCENARIO(short_save_area)
{
	struct queue queue = plan_queue(GPU0);

	queue.args.ctx_save_restore_size -= wrong ? PAGE : 0;
	create_and_prove(&queue);
}

SCENARIO(data_in_the_save_area)
{
	struct queue queue = plan_queue(GPU0);
	uint32_t *kept = wrong ? (uint32_t *)queue.save_area.at + 16 : queue.result + 16;

	*kept = 5;
	create_and_prove(&queue);
	expect(*kept == 5, true, "that the word is kept");
}

SCENARIO(write_pointer_in_user_memory)
{
	struct queue queue = plan_queue(GPU0);

	use_fields(&queue, new_buffer(GPU0, PAGE, (wrong ? USERPTR : GTT) | COHERENT | ANY_USE));
	create_and_prove(&queue);
}

SCENARIO(write_pointer_of_another_gpu)
{
	struct queue queue = plan_queue(GPU1);
	struct buffer page = new_buffer(wrong ? GPU0 : GPU1, PAGE, FINE);

	map_on(page, GPU1);
	use_fields(&queue, page);
	create_and_prove(&queue);
}

SCENARIO(doubly_mapped_ring)
{
	struct queue queue = plan_queue(GPU0);
	struct buffer ring =
		allocate_at(GPU0, reserve(2 * PAGE), 2 * PAGE,
			    FINE | (wrong ? KFD_IOC_ALLOC_MEM_FLAGS_AQL_QUEUE_MEM : 0));

	map_on(ring, GPU0);
	queue.args.ring_base_address = (uintptr_t)ring.at;
	queue.args.ring_size = 2 * PAGE;
	create_queue(&queue);
}

SCENARIO(ring_size_in_packets)
{
	struct queue queue = plan_queue(GPU0);

	queue.args.ring_size = wrong ? RING_PACKETS : RING_PACKETS * 64;
	create_and_prove(&queue);
}

SCENARIO(zeroed_ring)
{
	struct queue queue = plan_queue(GPU0);

	if (wrong)
		memset(queue.ring.at, 0, PAGE);
	create_queue(&queue);
	/* A producer takes its slot, and is slow to fill it. */
	__atomic_store_n(&queue.fields->write_dispatch_id, 1, __ATOMIC_RELEASE);
	wait_event(queue.inactive->event_id, NULL, wrong ? 10000 : 100);
	prove_queue_works(&queue);
}

static void ring_with(struct queue *queue, uint64_t (*value_of)(const struct queue *))
{
	hsa_barrier_and_packet_t packet = barrier_of(queue);

	write_packet(queue, &packet);
	if (value_of)
		ring(queue, value_of(queue));
	await(queue, (amd_signal_t *)packet.completion_signal.handle);
}

static uint64_t last_index(const struct queue *queue)
{
	return queue->written - 1;
}

static uint64_t next_index(const struct queue *queue)
{
	return queue->written;
}

static uint64_t byte_offset(const struct queue *queue)
{
	return queue->written * sizeof(hsa_barrier_and_packet_t);
}

static uint64_t last_slot(const struct queue *queue)
{
	return (queue->written - 1) % RING_PACKETS;
}

SCENARIO(no_doorbell)
{
	struct queue queue = new_queue(GPU0);

	ring_with(&queue, wrong ? NULL : last_index);
}

SCENARIO(doorbell_past_the_packet)
{
	struct queue queue = new_queue(GPU0);

	/* As rocrtst's MemoryAccessCoherent does, which passes on real cards. */
	for (unsigned i = 0; i < 3; i++)
		ring_with(&queue, wrong ? byte_offset : next_index);
}

SCENARIO(wrapped_doorbell)
{
	struct queue queue = new_queue(GPU0);

	for (unsigned i = 0; i <= RING_PACKETS; i++)
		ring_with(&queue, wrong ? last_slot : last_index);
}

SCENARIO(doorbell_by_queue_id)
{
	struct queue queue = new_queue(GPU0);

	if (wrong)
		queue.doorbell = GPU0->doorbells + queue.args.queue_id;
	ring_with(&queue, last_index);
}

SCENARIO(one_page_of_doorbells)
{
	struct queue queue = new_queue(GPU0);

	map_for_cpu((struct buffer){ reserve(2 * PAGE), wrong ? PAGE : 2 * PAGE, 0,
				     queue.args.doorbell_offset & ~(2 * PAGE - 1) },
		    self.kfd);
}

SCENARIO(no_way_to_the_fields)
{
	struct queue queue = plan_queue(GPU0);

	if (wrong)
		queue.fields->read_dispatch_id_field_base_byte_offset = 0;
	create_and_prove(&queue);
}

SCENARIO(no_apertures)
{
	struct queue queue = plan_queue(GPU0);

	if (wrong)
		queue.fields->private_segment_aperture_base_hi = 0;
	create_and_prove(&queue);
}

SCENARIO(runtime_enabled_late)
{
	if (wrong)
		new_queue(GPU0);
	enable_runtime();
}

SCENARIO(xnack_set_late)
{
	if (wrong)
		new_queue(GPU0);
	CALL(SET_XNACK_MODE, &(struct kfd_ioctl_set_xnack_mode_args){ 0 });
}

SCENARIO(new_kernel_assumed)
{
	struct kfd_ioctl_get_version_args version = { 0 };

	CALL(GET_VERSION, &version);
	if (wrong || version.minor_version >= 13)
		enable_runtime();
}
