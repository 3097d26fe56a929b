/*
 * A copy as SDMA packets: wait for the dependencies, make the caches agree, copy, and tell the
 * host. The packet formats are from ROCr's sdma_registers.h.
 */
#include "runtime/copy/sdma_packets.h"

#include "runtime/base/api.h"
#include "runtime/signal/wake_event.h"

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
static void write_wait(struct sdma_ring *ring, const struct signal *signal)
{
	const volatile uint32_t *halves = (const volatile uint32_t *)&signal->abi.value;

	for (int half = signal_load(signal) >> 32 != 0; half >= 0; half--)
		SDMA_WRITE(ring, OP_POLL_REGMEM | POLL_MEMORY | POLL_UNTIL_EQUAL,
			   SDMA_ADDRESS(&halves[half]), 0, UINT32_MAX,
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
#define WINDOW_SIDE(start, pitch, element, shift)                                             \
	SDMA_ADDRESS((uintptr_t)(start) & ~(uintptr_t)3), (uintptr_t)(start) % 4 / (element), \
		(uint32_t)((pitch) / (element) - 1) << (shift), 0

/* Copies many rows with one packet, and returns how many; or 0 if they do not suit its fields. */
static size_t write_window(struct sdma_ring *ring, const struct copy *copy, const char *to,
			   const char *from, size_t rows)
{
	size_t to_pitch = copy->to.row_pitch, from_pitch = copy->from.row_pitch;
	size_t sizes =
		to_pitch | from_pitch | copy->width | (uintptr_t)to % 4 | (uintptr_t)from % 4;
	uint32_t order = (uint32_t)__builtin_ctzl(sizes | WINDOW_MAX_ELEMENT),
		 element = 1U << order;
	unsigned shift = family_of(ring->gpu)->sdma->pitch_shift;

	if (rows == 1 || copy->width / element > WINDOW_MAX_SIDE ||
	    max(to_pitch, from_pitch) / element > 1U << (32 - shift))
		return 0;
	rows = min(rows, WINDOW_MAX_SIDE);
	SDMA_WRITE(ring, OP_COPY_LINEAR_RECT | order << WINDOW_ELEMENT_SHIFT,
		   WINDOW_SIDE(from, from_pitch, element, shift),
		   WINDOW_SIDE(to, to_pitch, element, shift),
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

static void write_copy(struct sdma_ring *ring, const struct async_copy *async)
{
	for (uint32_t i = 0; i < async->after_count; i++)
		write_wait(ring, async->after[i]);
	if (async->is_timed) {
		async->completion->copy_timer = ring->gpu;
		async->completion->was_copy_dispatched = false;
		SDMA_WRITE(ring, OP_TIMESTAMP_GET_GLOBAL,
			   SDMA_ADDRESS(&async->completion->copy_start));
	}
	/*
	 * The CPU's stores to VRAM may still sit in the host data path, which XGMI does not have.
	 */
	if (ring->gpu->host_link.type != KFD_LINK_XGMI)
		SDMA_WRITE(ring, OP_POLL_REGMEM, 0, HDP_FLUSH, 0, 0, 0);
	write_cache_control(ring, CACHES_WRITE_BACK | CACHES_INVALIDATE);
	write_box(ring, &async->copy);
	write_cache_control(ring, CACHES_WRITE_BACK);
	if (async->is_timed)
		SDMA_WRITE(ring, OP_TIMESTAMP_GET_GLOBAL,
			   SDMA_ADDRESS(&async->completion->copy_end));
}

static void complete_on_gpu(struct sdma_ring *ring, struct signal *completion)
{
	SDMA_WRITE(ring, OP_ATOMIC | ATOMIC_ADD64, SDMA_ADDRESS(&completion->abi.value), UINT32_MAX,
		   UINT32_MAX, 0, 0, 0);
	if (completion->event)
		write_wake_up(ring, &completion->event->driver);
}

/* With the low half first, a mark that is half written reads as an earlier one. */
static void write_mark(struct sdma_ring *ring, const struct signal *progress, int64_t mark)
{
	const volatile uint32_t *halves = (const volatile uint32_t *)&progress->abi.value;

	write_fence(ring, &halves[0], (uint32_t)mark);
	if ((uint32_t)mark == UINT32_MAX)
		write_fence(ring, &halves[1], (uint32_t)(mark >> 32));
	if (progress->event)
		write_wake_up(ring, &progress->event->driver);
}

void sdma_write_copy(struct sdma_ring *ring, const struct lane *lane,
		     const struct async_copy *async)
{
	write_copy(ring, async);
	if (has_host_atomics(ring->gpu))
		complete_on_gpu(ring, async->completion);
	write_mark(ring, lane->progress, async->mark);
	sdma_ring_submit(ring);
}
