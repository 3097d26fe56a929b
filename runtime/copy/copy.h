/* A copy between any two kinds of memory, as the API's copy functions describe it. */
#ifndef HSALITE_RUNTIME_COPY_COPY_H
#define HSALITE_RUNTIME_COPY_COPY_H

#include "runtime/base/activity.h"
#include "runtime/memory/memory.h"
#include "runtime/signal/signal.h"

struct copy_side {
	struct location at; /* of the first byte */
	size_t row_pitch, slice_pitch;
};

/* A box of bytes. A plain copy has one row and one slice. */
struct copy {
	struct copy_side to, from;
	size_t width, rows, slices;
};

/* When an asynchronous copy may begin, and what it decrements at its end. */
struct copy_order {
	const hsa_signal_t *after; /* each must have reached 0 */
	uint32_t after_count;
	struct signal *completion;
};

static inline size_t copy_offset(const struct copy_side *side, size_t row, size_t slice)
{
	return row * side->row_pitch + slice * side->slice_pitch;
}

/* For the log and the timeline. */
struct activity copy_describe(const struct copy *copy, const char *means);

/* Copies with the CPU and the copy kernel, and returns when it is done. Any thread may call it. */
hsa_status_t copy_now(const struct copy *copy);

#endif
