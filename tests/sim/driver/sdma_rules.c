/* Mistakes with the copy engines. */
#include "client/client.h"

#define NO_ATOMICS 12 /* in a link's flags */

static void complete_by(bool atomic)
{
	struct queue queue = new_sdma_queue(GPU0);
	amd_signal_t *signal = new_signal(GPU0, FINE);

	if (atomic)
		SDMA_WRITE(&queue, SDMA_DECREMENT(&signal->value));
	else
		SDMA_WRITE(&queue, SDMA_FENCE(&signal->value, 0));
	sdma_finish(&queue);
	expect(signal->value, 0, "the signal");
}

SCENARIO(atomics_from_the_reverse_link)
{
	uint64_t flags = node_property(wrong ? 0 : GPU0->node, "io_links/0/properties", "flags");

	complete_by(!(flags & NO_ATOMICS));
}

SCENARIO(long_copy)
{
	struct queue queue = new_sdma_queue(GPU0);
	char *from = new_buffer(GPU0, 8 * MIB, FINE).at, *to = new_buffer(GPU0, 8 * MIB, FINE).at;
	uint32_t step = wrong ? 8 * MIB : 4 * MIB;

	from[8 * MIB - 1] = 7;
	for (size_t done = 0; done < 8 * MIB; done += step)
		SDMA_WRITE(&queue, SDMA_COPY(to + done, from + done, step));
	sdma_finish(&queue);
	expect(to[8 * MIB - 1], 7, "the last byte");
}

SCENARIO(packet_across_the_end)
{
	struct queue queue = new_sdma_queue(GPU0);

	sdma_pad(&queue, PAGE - 24);
	sdma_finish(&queue);
	sdma_pad(&queue, wrong ? 0 : 8);
	sdma_finish(&queue);
}

SCENARIO(short_submission)
{
	struct queue queue = new_sdma_queue(GPU0);

	sdma_pad(&queue, wrong ? 0 : 240);
	sdma_finish(&queue);
}

SCENARIO(cache_control_everywhere)
{
	struct queue queue = new_sdma_queue(GPU0);

	if (wrong || GPU0->version >= 100000)
		SDMA_WRITE(&queue, 0x111, 0, 0xc3c00000, 0, 0);
	sdma_finish(&queue);
}

SCENARIO(dependency_left_to_a_poll)
{
	struct queue queue = new_sdma_queue(GPU0);
	amd_signal_t *ready = new_signal(GPU0, FINE), *done = new_signal(GPU0, FINE);

	if (wrong) {
		SDMA_WRITE(&queue, SDMA_AWAIT_ZERO(&ready->value), SDMA_FENCE(&done->value, 0));
		sdma_pad(&queue, 256);
		__atomic_store_n(&queue.fields->write_dispatch_id, queue.written, __ATOMIC_RELEASE);
		ring(&queue, queue.written);
		wait_event(done->event_id, NULL, 300);
	}
	expect(__atomic_load_n(&done->value, __ATOMIC_ACQUIRE), 1, "the signal of waiting work");
	__atomic_store_n(&ready->value, 0, __ATOMIC_RELEASE);
	SDMA_WRITE(&queue, SDMA_FENCE(&done->value, 0));
	sdma_pad(&queue, 256);
	sdma_finish(&queue);
}
