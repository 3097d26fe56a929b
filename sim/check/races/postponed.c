/* The list's memory, and the marking of its reads when a write does come. */
#include "check/races/postponed.h"

#include <stdlib.h>

#define MOST_RUNS 16384

bool grow_postponed(struct postponed_reads *list)
{
	const unsigned capacity = list->capacity ? 2 * list->capacity : MAX_LANES;

	if (capacity > MOST_RUNS)
		return false;
	struct postponed_read *reads = reallocarray(list->reads, capacity, sizeof(*reads));

	if (!reads)
		return false;
	list->reads = reads;

	struct lane_run *runs = reallocarray(list->runs, capacity, sizeof(*runs));

	if (!runs)
		return false;
	list->runs = runs;
	list->capacity = capacity;
	return true;
}

static void empty_list(struct postponed_reads *list)
{
	list->read = (struct lds_range){ 0 };
	list->read_count = list->run_count = 0;
}

/* A wave postpones a read only while it has heard nothing since the barrier. */
bool mark_postponed(struct postponed_reads *list, struct group_order *order,
		    struct marked_page *pages, unsigned page_count)
{
	struct viewpoint view = { .group = order, .in_lds = true };
	const struct lane_run *runs = list->runs;
	struct pieces pieces;
	bool fits = true;

	for (unsigned i = 0; fits && i < list->read_count; i++) {
		const struct postponed_read *read = &list->reads[i];

		view.wave = read->mark.wave;
		cut_runs(runs, read->run_count, read->base, read->lane_bytes, &pieces);
		runs += read->run_count;
		for (const struct piece *piece = pieces.items;
		     fits && piece < pieces.items + pieces.count; piece++)
			if (piece->address / MARKED_PAGE < page_count)
				fits = leave_read_mark(&view, read->mark,
						       &pages[piece->address / MARKED_PAGE], piece);
	}
	empty_list(list);
	return fits;
}

void forget_postponed(struct postponed_reads *list)
{
	empty_list(list);
	list->written = (struct lds_range){ 0 };
}

void free_postponed(struct postponed_reads *list)
{
	free(list->reads);
	free(list->runs);
}
