/* Reading and editing a wave through its queue's save area. No trap handler is installed. */
#include "client/debug.h"

#define HELD 0x5eed1234
#define EDITED 0x0ddba11

/* gfx12 has them in STATE_PRIV and EXCP_FLAG_PRIV, which are saved in the same places. */
#define STATUS_HALT (GPU0->version >= 120000 ? 1U << 14 : 1U << 13)
#define TRAPSTS_WATCH_0 (GPU0->version >= 120000 ? 1U << 0 : 1U << 7)

/* Returns once the wave has HELD in a register. */
static amd_signal_t *start_holder(struct queue *queue)
{
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(queue, "store_from_register.kd", queue->result, HELD);
	amd_signal_t *signal = submit(queue, &packet);

	while (!__atomic_load_n(queue->result + 2, __ATOMIC_ACQUIRE))
		usleep(200);
	return signal;
}

static void edit_holder(const struct queue *queue)
{
	size_t dwords = 0;
	uint32_t *wave = saved_wave(queue, &dwords);

	for (size_t i = 0; i < dwords; i++)
		if (wave[i] == HELD)
			wave[i] = EDITED;
	__atomic_store_n(queue->result + 1, 1, __ATOMIC_RELEASE);
}

SCENARIO(edit_a_suspended_wave)
{
	struct queue queue = debugged_queue(0);
	amd_signal_t *signal = start_holder(&queue);

	suspend(&queue);
	expect(queue.fields->read_dispatch_id, 0, "the read index under a live wave");
	edit_holder(&queue);
	/* Neither saves the wave again, nor lets it run. */
	suspend(&queue);
	set_percentage(&queue, 100);
	resume(&queue);
	await(&queue, signal);
	expect(*queue.result, EDITED, "the result");
	await_read_index(&queue);
}

SCENARIO(edit_a_wave_without_debug_mode)
{
	struct queue queue = new_queue(GPU0);
	amd_signal_t *signal = start_holder(&queue);
	const struct save_header *header = queue.save_area.at;
	uint32_t *stack_top = (uint32_t *)queue.save_area.at + queue.args.ctl_stack_size / 4 - 1;

	*stack_top = HELD;
	expect(get_wave_state(&queue), EINVAL, "the error for a queue that runs");
	set_percentage(&queue, 0);
	expect(header->stack_offset | header->data_end, 0, "the header after a save alone");
	expect(*stack_top == HELD, GPU0->version < 100000, "that the kernel has the stack");
	require(get_wave_state(&queue), "GET_QUEUE_WAVE_STATE");
	edit_holder(&queue);
	set_percentage(&queue, 100);
	await(&queue, signal);
	expect(*queue.result, EDITED, "the result");
}

/* Suspends the queue once its wave has halted. Returns STATUS, which TRAPSTS follows. */
static uint32_t *await_halt(const struct queue *queue)
{
	const size_t from_end = 32 - 5 + (GPU0->version < 100000 ? 16 : 0);

	for (double deadline = seconds() + 20; seconds() < deadline; usleep(1000)) {
		size_t dwords = 0;
		uint32_t *wave;

		suspend(queue);
		wave = saved_wave(queue, &dwords);
		if (wave && (wave[dwords - from_end] & STATUS_HALT))
			return &wave[dwords - from_end];
		resume(queue);
	}
	give_up("no wave halts");
}

SCENARIO(launch_halted)
{
	struct queue queue = debugged_queue(0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);
	amd_signal_t *signal;

	GIVES(0, DEBUG(SET_LAUNCH_MODE, 1));
	signal = submit(&queue, &packet);
	*await_halt(&queue) &= ~STATUS_HALT;
	expect(*queue.result, 0, "the result of a wave that has not begun");
	resume(&queue);
	await(&queue, signal);
	expect(*queue.result, 7, "the result");
}

SCENARIO(resumption_empties_the_instruction_cache)
{
	struct queue queue = debugged_queue(0);
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "store.kd", queue.result, 7);

	prove_queue_works(&queue);
	suspend(&queue);
	memcpy((void *)find_symbol(queue.code, "store"),
	       (void *)find_symbol(queue.code, "store_double"), 256);
	resume(&queue);
	run(&queue, &packet);
	expect(*queue.result, 14, "the result of the new code");
}

SCENARIO(watch_covers_its_whole_line)
{
	struct queue queue = debugged_queue(0);
	unsigned line = GPU0->version < 90400 ? 64 : 128;
	uint32_t *watched = queue.result + 256, *last = watched + line / 4 - 1;
	hsa_kernel_dispatch_packet_t past = dispatch_of(&queue, "store_and_linger.kd", last + 1, 7);
	hsa_kernel_dispatch_packet_t hit = dispatch_of(&queue, "store_and_linger.kd", last, 7);

	GIVES(0, DEBUG(SET_OVERRIDE, 0, 0x80, 0x80));
	GIVES(0, DEBUG(SET_WATCH, HALVES(watched), 1, UINT32_MAX, GPU0->id));
	run(&queue, &past);
	submit(&queue, &hit);
	expect(await_halt(&queue)[1] & TRAPSTS_WATCH_0, TRAPSTS_WATCH_0, "the watch's bit");
}
