/* Mistakes that come from taking one family of GPUs for another. */
#include "client/client.h"

#include <stdio.h>

static void create_and_pass_a_barrier(struct queue *queue)
{
	hsa_barrier_and_packet_t packet = barrier_of(queue);

	create_queue(queue);
	run(queue, &packet);
}

SCENARIO(save_area_of_every_gpu)
{
	for (unsigned i = 0; i < self.gpu_count; i++) {
		struct queue queue = plan_queue_without_code(&self.gpus[i]);

		create_and_pass_a_barrier(&queue);
	}
}

/* 2,560 waves would take one page more. */
SCENARIO(control_stack_beyond_its_cap)
{
	struct queue queue = plan_queue_without_code(GPU0);

	queue.args.ctl_stack_size += wrong ? PAGE : 0;
	create_and_pass_a_barrier(&queue);
}

/* A client that is refused may report that, but must not try the size that the kernel would take.
 */
SCENARIO(save_area_shrunk_to_suit_the_kernel)
{
	struct queue queue = plan_queue_without_code(GPU0);
	int error;

	if (wrong) {
		queue.args.ctx_save_restore_size = 0xd4c000;
		queue.args.ctx_save_restore_address =
			(uintptr_t)new_buffer(GPU0, 0xd56000, FINE).at;
	}
	error = try_call(AMDKFD_IOC_CREATE_QUEUE, &queue.args);
	puts(strerror(error));
}

SCENARIO(signal_that_is_only_coherent)
{
	struct queue queue = plan_queue_without_code(GPU0);
	hsa_barrier_and_packet_t packet = barrier_of(&queue);

	packet.completion_signal.handle = (uintptr_t)new_signal(GPU0, wrong ? ONLY_COHERENT : FINE);
	create_queue(&queue);
	run(&queue, &packet);
}

static void add_twice_to_coherent_memory(unsigned acquire, unsigned release)
{
	struct queue queue = new_queue(GPU0);
	uint32_t *word = new_buffer(GPU0, PAGE, ONLY_COHERENT).at;

	for (unsigned i = 1; i <= 2; i++) {
		hsa_kernel_dispatch_packet_t packet =
			dispatch_of(&queue, "add_plainly.kd", word, 1);

		packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | acquire << 9 | release << 11;
		*word = 100 * i;
		run(&queue, &packet);
		expect(*word, 100 * i + 1, "the sum");
	}
}

SCENARIO(agent_scope_acquire_of_coherent_memory)
{
	add_twice_to_coherent_memory(wrong ? HSA_FENCE_SCOPE_AGENT : HSA_FENCE_SCOPE_SYSTEM,
				     HSA_FENCE_SCOPE_SYSTEM);
}

SCENARIO(agent_scope_release_of_coherent_memory)
{
	add_twice_to_coherent_memory(HSA_FENCE_SCOPE_SYSTEM,
				     wrong ? HSA_FENCE_SCOPE_AGENT : HSA_FENCE_SCOPE_SYSTEM);
}

/* The turns and the words are those of the kernel `converse`. */
static uint32_t converse(uint32_t fences)
{
	struct queue queue = new_queue(GPU0);
	uint32_t *words = new_buffer(GPU0, PAGE, ONLY_COHERENT).at, answer;
	hsa_kernel_dispatch_packet_t packet = dispatch_of(&queue, "converse.kd", words, fences);
	amd_signal_t *signal = submit(&queue, &packet);

	await_value(&queue, words, 1);
	words[16] = 21;
	__atomic_store_n(words, 2, __ATOMIC_RELEASE);
	await_value(&queue, words, 3);
	answer = words[32];
	__atomic_store_n(words, 4, __ATOMIC_RELEASE);
	await(&queue, signal);
	return answer;
}

SCENARIO(kernel_without_an_acquire)
{
	expect(converse(wrong ? 2 : 3), 43, "the answer");
}

SCENARIO(kernel_without_a_release)
{
	expect(converse(wrong ? 1 : 3), 43, "the answer");
}

/* Four bytes, from row 1 of a source whose pitch is 17. */
SCENARIO(window_in_another_familys_fields)
{
	unsigned shift = (GPU0->version >= 120000) != wrong ? 16 : 13;
	struct queue queue = new_sdma_queue(GPU0);
	uint8_t *from = new_buffer(GPU0, PAGE, FINE).at;

	for (unsigned i = 0; i < 256; i++)
		from[i] = i;
	SDMA_WRITE(&queue, 0x401, HALVES(from), 1 << 16, 16 << shift, 255, HALVES(queue.result), 0,
		   16 << shift, 255, 3, 0);
	sdma_finish(&queue);
	expect(*queue.result == 0x14131211, true, "that the window is copied");
}

/* Its width and its place in the source both need more than 14 bits. */
SCENARIO(wide_window)
{
	const uint32_t x = 20000, width = 30000;
	struct queue queue = new_sdma_queue(GPU0);
	uint8_t *from = new_buffer(GPU0, 16 * PAGE, FINE).at,
		*to = new_buffer(GPU0, 16 * PAGE, FINE).at;

	memset(from + x, 7, width + 1);
	SDMA_WRITE(&queue, 0x401, HALVES(from), x, 0xffff0000, 0xffff, HALVES(to), 0, 0xffff0000,
		   0xffff, width - 1, 0);
	sdma_finish(&queue);
	expect(memcmp(to, from + x, width) == 0 && !to[width], true, "that the window is copied");
}

/* One style flushes around a copy, and the other names scopes in it (ROCr, amd_blit_sdma.cpp). */
SCENARIO(copies_in_both_styles)
{
	uint32_t fence = GPU0->version >= 120000 ? 0x00130005 : 0x00030005;
	struct queue queue = new_sdma_queue(GPU0);
	uint32_t *words = queue.result;

	words[0] = 7;
	SDMA_WRITE(&queue, 0x111, 0, 0xc3c00000, 0, 0, SDMA_COPY(words + 1, words, 4));
	SDMA_WRITE(&queue, 0x10000001, 3, 0x0c0c0000, HALVES(words + 1), HALVES(words + 2));
	SDMA_WRITE(&queue, fence, HALVES(words + 3), 9);
	sdma_finish(&queue);
	expect(words[2], 7, "the second copy");
	expect(words[3], 9, "the fence's word");
}

/* 8 MiB a wave are 2 to the 15th granules, one more than gfx11's field holds. */
SCENARIO(scratch_beyond_gfx11)
{
	struct queue queue = new_queue(GPU0);
	hsa_kernel_dispatch_packet_t packet =
		dispatch_of(&queue, "store_through_stack.kd", queue.result, 1001);
	amd_signal_t *signal = submit(&queue, &packet);

	await_scratch_request(&queue, 0x400);
	give_scratch(&queue, GPU0->version, 8 * MIB / 32, 0);
	await(&queue, signal);
	expect(*queue.result, 1001, "the result");
}

SCENARIO(tell_xnack)
{
	struct kfd_ioctl_set_xnack_mode_args query = { -1 }, on = { 1 }, off = { 0 };

	CALL(SET_XNACK_MODE, &query);
	CALL(SET_XNACK_MODE, &off);
	printf("%s at first; %s\n", query.xnack_enabled ? "on" : "off",
	       strerror(try_call(AMDKFD_IOC_SET_XNACK_MODE, &on)));
}
