/*
 * Reads of LDS whose marks have not been left yet. A read's mark matters only to a write before the
 * next barrier, and most kernels make none: they fill a tile, pass a barrier, and only read. So
 * such reads are listed, and the barrier drops the list. For the thread that runs the group.
 */
#ifndef SIM_CHECK_RACES_POSTPONED_H
#define SIM_CHECK_RACES_POSTPONED_H

#include "check/races/pieces.h"

/* From one offset in LDS up to another. All zero is an empty one. */
struct lds_range {
	uint64_t from, to;
};

struct postponed_read {
	struct mark mark;
	uint64_t base;
	unsigned run_count;
	unsigned lane_bytes;
};

/* All zero is an empty list. */
struct postponed_reads {
	struct lds_range read;	  /* it covers the reads in the list */
	struct lds_range written; /* it covers the writes and atomics since the last barrier */
	struct postponed_read *reads;
	struct lane_run *runs; /* of one read after another */
	unsigned read_count, run_count;
	unsigned capacity; /* of both arrays */
};

static inline struct lds_range range_of(const struct memory_access *access)
{
	const uint64_t from = access->base + access->pattern->lowest;

	return (struct lds_range){ from, from + access->pattern->extent };
}

static inline bool ranges_overlap(struct lds_range a, struct lds_range b)
{
	return a.from < b.to && b.from < a.to;
}

static inline void widen_range(struct lds_range *range, struct lds_range more)
{
	range->from = range->to ? smaller_of(range->from, more.from) : more.from;
	range->to = later_of(range->to, more.to);
}

/* False if the list is as long as it may be, or the host has no memory. */
bool grow_postponed(struct postponed_reads *list);

/* For a read of which no lane is cut short. False if it has to be marked now. */
ALWAYS_INLINE bool postpone_read(struct postponed_reads *list, const struct memory_access *access,
				 struct mark mark)
{
	const struct pattern *pattern = access->pattern;
	const unsigned count = pattern->new_run_count;

	if (ranges_overlap(list->written, range_of(access)) ||
	    (UNLIKELY(list->run_count + count > list->capacity) && !grow_postponed(list)))
		return false;
	list->reads[list->read_count++] =
		(struct postponed_read){ mark, access->base, count, access->size };
	for (unsigned i = 0; i < count; i++)
		list->runs[list->run_count + i] = pattern->new_runs[i];
	list->run_count += count;
	widen_range(&list->read, range_of(access));
	return true;
}

/* Leaves the marks, in the order of the reads, and empties the list. False without memory. */
bool mark_postponed(struct postponed_reads *list, struct group_order *order,
		    struct marked_page *pages, unsigned page_count);

/* After a barrier, and at a group's start: all before is in order with all that follows. */
void forget_postponed(struct postponed_reads *list);

void free_postponed(struct postponed_reads *list);

#endif
