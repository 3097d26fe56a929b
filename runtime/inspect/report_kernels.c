/*
 * Finds in a ring the kernels that a failure may be due to. The read index passes a packet at any
 * time from its start until after its end. That takes the header away, and leaves the rest.
 */
#include <inttypes.h>

#include "runtime/base/api.h"
#include "runtime/code/places.h"
#include "runtime/inspect/report.h"

#define WINDOW_BEHIND 64 /* packets before the read index that may still have waves */
#define WINDOW_AHEAD 16	 /* packets that may have started without the read index showing it */
#define MAX_NAMES 3

/* The packets from `first` up to `end` that are still in question, with the kernel of each. */
struct window {
	const struct queue *queue;
	uint64_t first, read, end, written;
	const struct code_symbol *kernels[WINDOW_BEHIND + WINDOW_AHEAD];
};

enum progress {
	FINISHED,
	UNFINISHED,
	UNKNOWN,
};

/*
 * A race on purpose: the program may still be writing packets behind the one that has failed. Every
 * address in the copy is looked up before it is used.
 */
__attribute__((no_sanitize("thread"), noinline)) static hsa_kernel_dispatch_packet_t
packet_at(const struct window *window, uint64_t index)
{
	const volatile uint32_t *words = queue_slot(window->queue, index)->words;
	union aql_packet copy;

	for (size_t i = 0; i < sizeof(copy.words) / sizeof(*words); i++)
		copy.words[i] = words[i];
	return copy.dispatch;
}

/* No other type of packet has the address of a kernel descriptor in that place. */
static const struct code_symbol *kernel_of(const struct window *window, uint64_t index)
{
	return kernel_at(packet_at(window, index).kernel_object);
}

/* We reuse a signal only once it has served. A program may also share one among many packets. */
static enum progress progress_of(const struct window *window, uint64_t index)
{
	hsa_signal_t handle = packet_at(window, index).completion_signal;
	const struct signal *completion = signal_from_handle(handle);

	if (!handle.handle)
		return UNKNOWN;
	if (!completion || signal_load(completion) < 1)
		return FINISHED;
	for (uint64_t later = index + 1; later < window->written; later++)
		if (packet_at(window, later).completion_signal.handle == handle.handle)
			return window->queue->kind == QUEUE_PROGRAM ? UNKNOWN : FINISHED;
	return UNFINISHED;
}

/* Ahead of the read index, a packet without a header is one that the program is still writing. */
static bool cannot_overtake(const struct window *window, uint64_t index)
{
	uint16_t header = packet_at(window, index).header;

	return index >= window->read && ((header & 1 << HSA_PACKET_HEADER_BARRIER) ||
					 (uint8_t)header == HSA_PACKET_TYPE_INVALID);
}

/* Where nothing shows whether a packet has finished, it is taken to have if a later one has. */
static void find_unfinished(struct window *window)
{
	bool is_blocked = false;
	uint64_t doubtful_from = window->first;

	for (uint64_t index = window->first; index < window->end; index++) {
		if (is_blocked && cannot_overtake(window, index))
			return;

		enum progress progress = progress_of(window, index);

		if (progress != FINISHED)
			window->kernels[index - window->first] = kernel_of(window, index);
		for (; progress == FINISHED && !is_blocked && doubtful_from < index;
		     doubtful_from++)
			window->kernels[doubtful_from - window->first] = NULL;
		is_blocked |= progress == UNFINISHED;
	}
}

static void find_last_started(struct window *window)
{
	const struct code_symbol *kernel = NULL;

	for (uint64_t index = window->end; !kernel && index-- > window->first;) {
		kernel = kernel_of(window, index);
		window->kernels[index - window->first] = kernel;
	}
}

/* Takes the kernel that is closest to the read index out of the window, with all its repeats. */
static const struct code_symbol *take_likeliest(struct window *window)
{
	const struct code_symbol *best = NULL;
	uint64_t least = UINT64_MAX;

	for (uint64_t index = window->first; index < window->end; index++) {
		uint64_t distance =
			index < window->read ? window->read - 1 - index : index - window->read;

		if (window->kernels[index - window->first] && distance < least) {
			best = window->kernels[index - window->first];
			least = distance;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(window->kernels); i++)
		if (window->kernels[i] == best)
			window->kernels[i] = NULL;
	return best;
}

/* The indices are in memory that the program writes, so they may be anything. */
static struct window open_window(const struct queue *queue, uint64_t behind)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;
	uint64_t read = hsa_queue_load_read_index_scacquire(ring);
	uint64_t waiting = min(hsa_queue_load_write_index_scacquire(ring) - read, ring->size);

	return (struct window){
		.queue = queue,
		.first = read - min(min(behind, read), ring->size - waiting),
		.read = read,
		.end = read + min(waiting, WINDOW_AHEAD),
		.written = read + waiting,
	};
}

bool report_kernels(struct failure *failure, const struct queue *queue, enum packet_choice choice)
{
	static const char *const verbs[] = {
		[PACKETS_RUNNING] = "was running",
		[PACKETS_WAITING] = "was about to start",
		[PACKETS_LAST_STARTED] = "had last run",
	};
	struct window window = open_window(queue, choice == PACKETS_WAITING ? 0 : WINDOW_BEHIND);
	size_t count = 0;

	link_map_lock();
	if (choice == PACKETS_LAST_STARTED)
		find_last_started(&window);
	else
		find_unfinished(&window);
	for (const struct code_symbol *kernel; (kernel = take_likeliest(&window)); count++) {
		if (!failure->kernel.text[0])
			failure->kernel = kernel_linker_name(kernel);
		if (count == 0)
			failure_add(failure, ". Queue %" PRIu64 " %s kernel ", queue->id,
				    verbs[choice]);
		if (count < MAX_NAMES)
			failure_add(failure, "%s%s", count ? " or " : "", kernel_name(kernel).text);
	}
	link_map_unlock();
	if (count > MAX_NAMES)
		failure_add(failure, " or %zu more", count - MAX_NAMES);
	return count > 0;
}
