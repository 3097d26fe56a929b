/* Mistakes about what the command processor and the caches do with a packet. */
#include "client/client.h"

#define GFX906 90006
#define GFX1102 110002

SCENARIO(read_index_as_completion)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_when_told.kd", queue.result, 7);
	amd_signal_t *signal = submit(&queue, &packet);

	await_read_index(&queue);
	if (!wrong) {
		__atomic_store_n(queue.result + 1, 1, __ATOMIC_RELEASE);
		await(&queue, signal);
	}
	expect(*queue.result, 7, "the result");
}

SCENARIO(no_barrier_bit)
{
	struct queue queue = new_queue(GPU0);

	for (unsigned i = 0; i < 64; i++) {
		hsa_kernel_dispatch_packet_t first =
			dispatch_of(&queue, "store.kd", queue.result, 1);
		hsa_kernel_dispatch_packet_t second =
			dispatch_of(&queue, "store.kd", queue.result, 2);

		second.header &= wrong ? ~BARRIER_BIT : ~0;
		write_packet(&queue, &first);
		run(&queue, &second);
		await(&queue, (amd_signal_t *)first.completion_signal.handle);
		expect(*queue.result, 2, "the last value");
	}
}

SCENARIO(agent_scope_release)
{
	struct queue queue = new_queue(GPU0);
	uint32_t *cached = new_buffer(GPU0, PAGE, COARSE).at;
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", cached, 7);

	if (wrong)
		packet.header ^= (HSA_FENCE_SCOPE_SYSTEM ^ HSA_FENCE_SCOPE_AGENT) << 11;
	run(&queue, &packet);
	expect(*cached, 7, "the result");
}

SCENARIO(no_acquire)
{
	struct queue queue = new_queue(GPU0);
	uint32_t *cached = new_buffer(GPU0, PAGE, COARSE).at;

	for (unsigned i = 1; i <= 2; i++) {
		hsa_kernel_dispatch_packet_t packet =
			dispatch_of(&queue, "add_atomically.kd", cached, 1);

		packet.header &= wrong ? ~(3 << 9) : ~0;
		*cached = 100 * i;
		run(&queue, &packet);
		expect(*cached, 100 * i + 1, "the sum");
	}
}

SCENARIO(cached_signal)
{
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);

	packet.completion_signal.handle = (uintptr_t)new_signal(GPU0, wrong ? COARSE : FINE);
	run(&queue, &packet);
}

static void replace_code(uint32_t flush_version)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);

	prove_queue_works(&queue);
	memcpy((void *)find_symbol(queue.code, "store"),
	       (void *)find_symbol(queue.code, "store_double"), 256);
	if (flush_version)
		flush_code(&queue, flush_version);
	run(&queue, &packet);
	expect(*queue.result, 14, "the new code's result");
}

SCENARIO(no_code_flush)
{
	replace_code(wrong ? 0 : GPU0->version);
}

SCENARIO(code_flush_of_gfx9)
{
	replace_code(wrong ? GFX906 : GPU0->version);
}

static hsa_kernel_dispatch_packet_t stack_user(struct queue *queue)
{
	return dispatch_of(queue, "store_through_stack.kd", queue->result, 1001);
}

static int64_t scratch_code(void)
{
	return GPU0->version >= 100000 ? 0x400 : 0x1;
}

static void run_with_scratch(uint32_t version, size_t missing_bytes)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = stack_user(&queue);
	amd_signal_t *signal = submit(&queue, &packet);

	await_scratch_request(&queue, scratch_code());
	if (version)
		give_scratch(&queue, version, packet.private_segment_size, missing_bytes);
	await(&queue, signal);
	expect(*queue.result, 1001, "the result");
}

SCENARIO(nobody_gives_scratch)
{
	run_with_scratch(wrong ? 0 : GPU0->version, 0);
}

SCENARIO(scratch_of_gfx11)
{
	run_with_scratch(wrong ? GFX1102 : GPU0->version, 0);
}

SCENARIO(scratch_not_all_mapped)
{
	run_with_scratch(GPU0->version, wrong ? 2 * PAGE : 0);
}

SCENARIO(scratch_packet_at_the_read_index)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t small = dispatch_of(&queue, "store.kd", queue.result, 1);
	hsa_kernel_dispatch_packet_t large = stack_user(&queue);
	const hsa_kernel_dispatch_packet_t *packet = queue.ring.at;
	amd_signal_t *signal;

	write_packet(&queue, &small);
	signal = submit(&queue, &large);
	do {
		await_scratch_request(&queue, scratch_code());
		while (!wrong && !packet->private_segment_size)
			packet++;
		give_scratch(&queue, GPU0->version, packet->private_segment_size, 0);
	} while (wrong);
	await(&queue, signal);
	expect(*queue.result, 1001, "the result");
}

SCENARIO(one_request_expected)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = stack_user(&queue);
	amd_signal_t *signal = submit(&queue, &packet);

	await_scratch_request(&queue, scratch_code());
	give_scratch(&queue, GPU0->version, packet.private_segment_size, 0);
	await_scratch_request(&queue, scratch_code());
	if (wrong)
		give_up("scratch is asked for twice");
	__atomic_store_n(&queue.inactive->value, 0, __ATOMIC_RELEASE);
	await(&queue, signal);
	/* A packet that has not asked does not ask again. */
	packet = stack_user(&queue);
	run(&queue, &packet);
}

SCENARIO(fault_without_an_event)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", reserve(PAGE), 7);
	uint32_t event = self.fault_event;
	amd_signal_t *signal;

	if (wrong) {
		CALL(DESTROY_EVENT, (&(struct kfd_ioctl_destroy_event_args){ event, 0 }));
		event = new_event();
	}
	signal = submit(&queue, &packet);
	expect(wait_event(event, NULL, 20000), KFD_IOC_WAIT_RESULT_COMPLETE,
	       "the wait for the fault");
	expect(wait_event(signal->event_id, NULL, 50), KFD_IOC_WAIT_RESULT_TIMEOUT,
	       "the wait for the end");
	expect(signal->value, 1, "the signal of a dispatch that faulted");
}

SCENARIO(bad_packet_without_a_listener)
{
	struct queue queue = plan_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);

	if (wrong)
		queue.fields->queue_inactive_signal.handle = 0;
	create_queue(&queue);
	packet.kernel_object = 0;
	submit(&queue, &packet);
	wait_event(queue.inactive->event_id, NULL, 20000);
	expect(queue.inactive->value, 0x8, "the queue's error");
}

SCENARIO(trap_without_a_handler)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_after_trap.kd", queue.result, 7);

	run(&queue, &packet);
	expect(*queue.result, wrong ? 0 : 7, "the store after the trap");
}

SCENARIO(shader_atomic_on_the_host)
{
	struct queue queue = new_queue(GPU0);
	uint32_t *word = wrong ? queue.result : new_buffer(GPU0, PAGE, COARSE).at;
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "add_atomically.kd", word, 7);

	run(&queue, &packet);
	expect(*word, 7, "the sum");
}

/* The host counts in a signal's upper bits, while the GPU counts down its lower ones. */
SCENARIO(signal_shared_with_the_host)
{
	enum {
		PACKETS = 60,
		STEP = 1 << 16
	};
	struct queue queue = new_queue(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue), last = barrier_of(&queue);
	amd_signal_t *shared = (amd_signal_t *)packet.completion_signal.handle, *end;
	int64_t added = 0;

	shared->value = PACKETS;
	for (unsigned i = 0; i < PACKETS; i++)
		write_packet(&queue, &packet);
	end = submit(&queue, &last);
	for (; wrong && __atomic_load_n(&end->value, __ATOMIC_ACQUIRE); added += STEP)
		__atomic_fetch_add(&shared->value, STEP, __ATOMIC_RELAXED);
	await(&queue, end);
	expect(shared->value == added, true, "that no update was lost");
}
