/*
 * Lanes: the hardware queues that carry copies, SDMA's and the copy kernel's alike. A lane runs its
 * work in order, so a copy that waits would hold up all behind it. Each route therefore has two:
 * one for work that can start, and one for a single chain of copies that wait on the GPU.
 *
 * A lane is made on first need. The caller holds its lock for all but the first two functions.
 */
#ifndef HSALITE_RUNTIME_COPY_LANE_H
#define HSALITE_RUNTIME_COPY_LANE_H

#include "runtime/copy/copy.h"

enum lane_use {
	LANE_READY,
	LANE_WAITING,
	LANE_USES
};

/* What comes of offering a copy to a kind of lane. */
enum lane_answer {
	LANE_TOOK_IT,
	LANE_DECLINED, /* it may take the copy once that has nothing to wait for */
	LANE_UNFIT,    /* another kind has to */
	LANE_FAILED,   /* with this thread's last failure */
};

/* Beyond these, a copy waits on the host, so that a ring which is held up never fills. */
#define MAX_WAITING_COPIES 32
#define MAX_WAITS_ON_GPU 20

struct lane {
	struct lock lock;
	struct agent *gpu; /* NULL until it is started */
	struct signal
		*progress; /* the GPU sets it to the mark of each piece of work that has ended */
	int64_t last_mark; /* marks count down from 0 */
	STAILQ_HEAD(, async_copy) copies;
	struct async_copy *newest;
	size_t copy_count;
};

void lane_init(struct lane *lane);

/* Once its queue is off the GPU. */
void lane_stop(struct lane *lane);

hsa_status_t lane_start(struct lane *lane, struct agent *gpu, enum signal_use use);

static inline bool lane_has_passed(const struct lane *lane, int64_t mark)
{
	return signal_load(lane->progress) <= mark;
}

/*
 * Lets go of the copies that have ended. Tells whether this one would wait for no other's signals.
 */
bool lane_suits(struct lane *lane, const struct async_copy *async);

/*
 * Gives the copy the next mark, and takes it over; the caller must then write its packets. Without
 * PCIe atomics a GPU cannot decrement a signal that others may change too, so then the host does
 * that, once the lane has passed the mark.
 */
hsa_status_t lane_add(struct lane *lane, struct async_copy *async);

/* For the log and the timeline. The two words are where the GPU will leave the times. */
void lane_report(const struct lane *lane, const struct async_copy *async, const char *means,
		 const char *track, const volatile uint64_t *start, const volatile uint64_t *end);

#endif
