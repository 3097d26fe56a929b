/*
 * A copy as SDMA packets: wait for the dependencies, make the caches agree, copy, and tell the
 * host. The packet formats are from ROCr's sdma_registers.h.
 */
#include "runtime/copy/sdma.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/copy/sdma_ring.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/profiling.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/wait.h"

#define HEADER(op, sub_op) ((op) | (sub_op) << 8)
#define OP_COPY_LINEAR HEADER(1, 0)
#define OP_COPY_LINEAR_RECT HEADER(1, 4)
#define OP_FENCE HEADER(5, 0)
#define OP_TRAP HEADER(6, 0) /* interrupts the host */
#define OP_POLL_REGMEM HEADER(8, 0)
#define OP_ATOMIC HEADER(10, 0)
#define OP_TIMESTAMP_GET_GLOBAL HEADER(13, 2)
#define OP_USER_GCR HEADER(17, 1) /* controls the caches */

/* More bits of a header. */
#define ATOMIC_ADD64 (47U << 25)
#define POLL_UNTIL_EQUAL (3U << 28)
#define POLL_MEMORY (1U << 31)

/* The last word of a poll. */
#define POLL_INTERVAL 4
#define POLL_MOST_RETRIES (0xfffU << 16)

/* The word that makes a poll of a register flush the host data path (HDP). */
#define HDP_FLUSH 0x80000000

/* The caches of a GCR packet: scalar, vector, L1 and L2. */
#define GCR_GLK_WB (1U << 22)
#define GCR_GLK_INV (1U << 23)
#define GCR_GLV_INV (1U << 24)
#define GCR_GL1_INV (1U << 25)
#define GCR_GL2_INV (1U << 30)
#define GCR_GL2_WB (1U << 31)
#define CACHES_WRITE_BACK (GCR_GLK_WB | GCR_GL2_WB)
#define CACHES_INVALIDATE (GCR_GLK_INV | GCR_GLV_INV | GCR_GL1_INV | GCR_GL2_INV)

/* A window is measured in elements of 1 to 16 bytes. */
#define WINDOW_ELEMENT_SHIFT 29
#define WINDOW_MAX_ELEMENT 16
#define WINDOW_MAX_SIDE (1U << 14)
#define WINDOW_MAX_PITCH (1U << 19)
#define WINDOW_PITCH_SHIFT 13

/* A copy whose signal the host has to decrement. */
struct pending {
	struct pending *next;
	uint32_t number;
	struct signal *completion;
};

struct sdma {
	struct lock ring_lock; /* guards the ring and the numbering */
	struct sdma_ring ring;
	uint32_t last_number;

	struct watch watch;
	struct lock list_lock; /* the service thread takes it, so it is never held for long */
	struct pending *oldest, *newest;
};

static struct copy_engines {
	struct lock lock;
	bool were_tried;
	struct sdma *queues[2]; /* by direction */
} engines_of[KFD_MAX_DEVICES] = { [0 ... KFD_MAX_DEVICES -
				   1] = { .lock = LOCK_INIT(LOCK_SDMA_SETUP) } };

static void write_fence(struct sdma_ring *ring, const volatile void *address, uint32_t value)
{
	SDMA_WRITE(ring, OP_FENCE | family_of(ring->gpu)->sdma->fence_flags, SDMA_ADDRESS(address),
		   value);
}

/* The driver heeds an interrupt only if the event's mailbox has been written. */
static void write_wake_up(struct sdma_ring *ring, const struct kfd_event *event)
{
	write_fence(ring, event->mailbox, event->id);
	SDMA_WRITE(ring, OP_TRAP, event->id);
}

/* The engine polls 32 bits at a time. The high half goes first, since a signal counts down. */
static void write_wait(struct sdma_ring *ring, hsa_signal_t signal)
{
	uint64_t value = signal.handle + offsetof(amd_signal_t, value);

	for (int half = 1; half >= 0; half--)
		SDMA_WRITE(ring, OP_POLL_REGMEM | POLL_MEMORY | POLL_UNTIL_EQUAL,
			   SDMA_ADDRESS(value + half * sizeof(uint32_t)), 0, UINT32_MAX,
			   POLL_MOST_RETRIES | POLL_INTERVAL);
}

static void write_cache_control(struct sdma_ring *ring, uint32_t action)
{
	if (family_of(ring->gpu)->sdma->controls_caches)
		SDMA_WRITE(ring, OP_USER_GCR, 0, action, 0, 0);
}

static void write_row(struct sdma_ring *ring, const char *to, const char *from, size_t size)
{
	uint32_t most = family_of(ring->gpu)->sdma->max_copy;

	for (size_t done = 0; done < size; done += most)
		SDMA_WRITE(ring, OP_COPY_LINEAR, (uint32_t)min(size - done, most) - 1, 0,
			   SDMA_ADDRESS(from + done), SDMA_ADDRESS(to + done));
}

/* One side of a window: a base that is a multiple of 4, the rest as an offset, and the pitch. */
#define WINDOW_SIDE(start, pitch, element)                                                    \
	SDMA_ADDRESS((uintptr_t)(start) & ~(uintptr_t)3), (uintptr_t)(start) % 4 / (element), \
		(uint32_t)((pitch) / (element) - 1) << WINDOW_PITCH_SHIFT, 0

/* Copies many rows with one packet, and returns how many; or 0 if they do not suit its fields. */
static size_t write_window(struct sdma_ring *ring, const struct copy *copy, const char *to,
			   const char *from, size_t rows)
{
	size_t to_pitch = copy->to.row_pitch, from_pitch = copy->from.row_pitch;
	size_t sizes =
		to_pitch | from_pitch | copy->width | (uintptr_t)to % 4 | (uintptr_t)from % 4;
	uint32_t order = (uint32_t)__builtin_ctzl(sizes | WINDOW_MAX_ELEMENT),
		 element = 1U << order;

	if (rows == 1 || copy->width / element > WINDOW_MAX_SIDE ||
	    max(to_pitch, from_pitch) / element > WINDOW_MAX_PITCH)
		return 0;
	rows = min(rows, WINDOW_MAX_SIDE);
	SDMA_WRITE(ring, OP_COPY_LINEAR_RECT | order << WINDOW_ELEMENT_SHIFT,
		   WINDOW_SIDE(from, from_pitch, element), WINDOW_SIDE(to, to_pitch, element),
		   (uint32_t)((copy->width / element - 1) | (rows - 1) << 16), 0);
	return rows;
}

static void write_box(struct sdma_ring *ring, const struct copy *copy)
{
	for (size_t slice = 0; slice < copy->slices; slice++)
		for (size_t row = 0; row < copy->rows;) {
			const char *to = copy->to.at.on_gpus + copy_offset(&copy->to, row, slice);
			const char *from =
				copy->from.at.on_gpus + copy_offset(&copy->from, row, slice);
			size_t rows = write_window(ring, copy, to, from, copy->rows - row);

			if (!rows)
				write_row(ring, to, from, copy->width);
			row += rows ? rows : 1;
		}
}

static void write_copy(struct sdma_ring *ring, const struct copy *copy,
		       const struct copy_order *order)
{
	bool is_timed = profiling_times_copies();

	for (uint32_t i = 0; i < order->after_count; i++)
		write_wait(ring, order->after[i]);
	if (is_timed) {
		order->completion->copy_timer = ring->gpu;
		SDMA_WRITE(ring, OP_TIMESTAMP_GET_GLOBAL,
			   SDMA_ADDRESS(&order->completion->copy_start));
	}
	/*
	 * The CPU's stores to VRAM may still sit in the host data path, which XGMI does not have.
	 */
	if (ring->gpu->host_link.type != KFD_LINK_XGMI)
		SDMA_WRITE(ring, OP_POLL_REGMEM, 0, HDP_FLUSH, 0, 0, 0);
	write_cache_control(ring, CACHES_WRITE_BACK | CACHES_INVALIDATE);
	write_box(ring, copy);
	write_cache_control(ring, CACHES_WRITE_BACK);
	if (is_timed)
		SDMA_WRITE(ring, OP_TIMESTAMP_GET_GLOBAL,
			   SDMA_ADDRESS(&order->completion->copy_end));
}

static void complete_on_gpu(struct sdma_ring *ring, struct signal *completion)
{
	SDMA_WRITE(ring, OP_ATOMIC | ATOMIC_ADD64, SDMA_ADDRESS(&completion->abi.value), UINT32_MAX,
		   UINT32_MAX, 0, 0, 0);
	if (completion->abi.event_mailbox_ptr)
		write_wake_up(ring, &completion->event->driver);
}

/*
 * Without PCIe atomics the engine cannot decrement. Storing the lower value would lose counts when
 * copies share a signal, so it stores the copy's number, and the service thread decrements.
 */
static void complete_on_host(struct sdma *sdma, struct pending *pending, struct signal *completion)
{
	*pending = (struct pending){ NULL, ++sdma->last_number, completion };
	signal_retain(completion);
	lock_acquire(&sdma->list_lock);
	*(sdma->oldest ? &sdma->newest->next : &sdma->oldest) = pending;
	sdma->newest = pending;
	lock_release(&sdma->list_lock);
	write_fence(&sdma->ring, &sdma->ring.control->fence, sdma->last_number);
	write_wake_up(&sdma->ring, wait_service_event());
}

static void complete_pending_copies(struct watch *watch)
{
	struct sdma *sdma = CONTAINER_OF(watch, struct sdma, watch);
	uint32_t reached = __atomic_load_n(&sdma->ring.control->fence, __ATOMIC_ACQUIRE);

	lock_acquire(&sdma->list_lock);
	for (struct pending *done; (done = sdma->oldest) && (int32_t)(reached - done->number) >= 0;
	     free(done)) {
		sdma->oldest = done->next;
		signal_decrement(done->completion);
		signal_release(done->completion);
	}
	lock_release(&sdma->list_lock);
}

static void report_copy(const struct sdma *sdma, const struct copy *copy, struct signal *completion)
{
	struct activity activity = copy_describe(copy, "a copy engine");

	activity.start = activity_start();
	activity.gpu_work = (struct gpu_work){ sdma->ring.gpu,
					       sdma,
					       copy->from.at.vram_of ? "copies out" : "copies in",
					       completion,
					       &completion->copy_start,
					       &completion->copy_end };
	activity_report(&activity);
}

hsa_status_t sdma_copy(struct sdma *sdma, const struct copy *copy, const struct copy_order *order)
{
	TRY(fault_check(sdma->ring.gpu));

	bool needs_host = !has_host_atomics(sdma->ring.gpu);
	struct pending *pending = needs_host ? malloc(sizeof(*pending)) : NULL;

	if (needs_host && !pending)
		return fail_for_memory("start a copy");

	if (is_observed())
		report_copy(sdma, copy, order->completion);

	lock_acquire(&sdma->ring_lock);
	write_copy(&sdma->ring, copy, order);
	if (pending)
		complete_on_host(sdma, pending, order->completion);
	else
		complete_on_gpu(&sdma->ring, order->completion);
	sdma_ring_submit(&sdma->ring);
	lock_release(&sdma->ring_lock);
	return HSA_STATUS_SUCCESS;
}

static void sdma_destroy(struct sdma *sdma)
{
	if (!sdma)
		return;
	service_unwatch(&sdma->watch);
	kfd_queue_destroy(&sdma->ring.hardware);
	for (struct pending *pending; (pending = sdma->oldest); free(pending))
		sdma->oldest = pending->next;
	free(sdma);
}

static struct sdma *sdma_create(struct agent *gpu)
{
	struct sdma *sdma = calloc(1, sizeof(*sdma));

	if (!sdma)
		return NULL;
	lock_init(&sdma->ring_lock, LOCK_SDMA_RING);
	lock_init(&sdma->list_lock, LOCK_SDMA_PENDING);
	if (sdma_ring_start(&sdma->ring, gpu) == 0 &&
	    service_watch(&sdma->watch, complete_pending_copies) == HSA_STATUS_SUCCESS)
		return sdma;
	sdma_destroy(sdma);
	return NULL;
}

/*
 * The driver deals queues out to the engines in turn. Making both at once puts copies out of the
 * GPU on the second engine, which is where gfx90a needs them (ROCr, amd_gpu_agent.cpp).
 */
struct sdma *sdma_for(struct agent *gpu, enum sdma_direction direction)
{
	struct copy_engines *engines = &engines_of[gpu->index];

	lock_acquire(&engines->lock);
	if (!engines->were_tried && settings.use_sdma && gpu->node->sdma_engines) {
		engines->queues[SDMA_IN] = sdma_create(gpu);
		engines->queues[SDMA_OUT] = engines->queues[SDMA_IN] ? sdma_create(gpu) : NULL;
		log_step("%s the two copy queues on %s",
			 engines->queues[SDMA_OUT] ? "created" : "could not create", gpu->label);
	}
	engines->were_tried = true;
	lock_release(&engines->lock);
	return engines->queues[direction];
}

void sdma_stop(struct agent *gpu)
{
	struct copy_engines *engines = &engines_of[gpu->index];

	for (size_t i = 0; i < ARRAY_SIZE(engines->queues); i++) {
		sdma_destroy(engines->queues[i]);
		engines->queues[i] = NULL;
	}
	engines->were_tried = false;
}
