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

/* A copy that has been asked for and has not ended. It keeps its signals alive. */
struct async_copy {
	struct copy copy;
	bool insists_on_sdma, is_timed;
	bool is_swap;		   /* each side gets the bytes of the other */
	struct signal *completion; /* decremented at its end */

	/* Once a lane has it. */
	STAILQ_ENTRY(async_copy) in_lane;
	int64_t mark;

	uint32_t after_count;
	struct signal *after[]; /* each must reach 0 first; those seen at 0 are dropped */
};

/* When a copy may begin, and what it decrements at its end. */
struct copy_order {
	const hsa_signal_t *after;
	uint32_t after_count;
	struct signal *completion;
};

/* Refuses handles that are no signals. The caller is the name of the public function. */
hsa_status_t copy_order_check(const char *caller, const struct copy_order *order);

/* The new one has room for one more signal to wait for. */
hsa_status_t async_copy_create(const struct copy *copy, const struct copy_order *order,
			       struct async_copy **async);

/* Takes it over, also if it fails. */
hsa_status_t async_copy_start(struct async_copy *async);
void async_copy_destroy(struct async_copy *async);

static inline bool is_one_row(const struct copy *copy)
{
	return copy->rows == 1 && copy->slices == 1;
}

/* The GPU that holds one side and can reach the other, the first side's if both do; or NULL. */
struct agent *gpu_reaching(const struct location *first, const struct location *second);

static inline size_t copy_offset(const struct copy_side *side, size_t row, size_t slice)
{
	return row * side->row_pitch + slice * side->slice_pitch;
}

/* For the log and the timeline. */
struct activity copy_describe(const struct copy *copy, const char *means);

/* Copies with the CPU and the copy kernel, and returns when it is done. Any thread may call it. */
hsa_status_t copy_now(const struct copy *copy);

/* Likewise, exchanges the two sides of one row. */
hsa_status_t swap_now(const struct copy *copy);

#endif
