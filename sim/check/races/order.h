/*
 * Whether one access happens before another, by barriers, fences and atomics.
 *
 * Each access has a time, which rises within a group and from a write to whoever hears it. A wave
 * *publishes* its earlier accesses by any write, and *hears* a write by an atomic or a volatile
 * load. An access is ordered before a wave if it is published, and no later than what the wave has
 * heard. So all flags count as one: that may hide a race, but never invents one, and it takes a few
 * numbers for each wave where vector clocks would take the square of the grid.
 *
 * A group's order belongs to the thread that runs it. What groups share is atomic.
 */
#ifndef SIM_CHECK_RACES_ORDER_H
#define SIM_CHECK_RACES_ORDER_H

#include "check/races/marks.h"
#include "check/races/store.h"
#include "isa/schedule/objects.h"

/* Up to which times a wave's accesses are published to other groups. */
struct published {
	_Atomic uint64_t reads;
	_Atomic uint64_t writes; /* only those that it has waited for */
};

/*
 * Each group has `stride` numbers. The first stands for the group as a whole and the others for
 * its waves, so that no wave has the number 0.
 */
struct grid_order {
	uint32_t stride;
	_Atomic uint64_t now; /* no atomic, and nothing that was heard, is later */
	struct sparse_table published;
};

/* What is known of other groups. */
struct horizon {
	uint64_t heard;	   /* it orders stores and atomics, which go past the nearest cache */
	uint64_t acquired; /* what had been heard when that cache was last emptied: it orders loads
			    */
};

struct wave_order {
	struct horizon horizon;
	uint64_t heard_in_group;
	uint64_t last_write;
	uint64_t released; /* its stores up to this time have arrived */
	bool is_at_grid_barrier;
};

struct group_order {
	struct grid_order *grid;
	struct published *published; /* by number, from the group's own on */
	uint32_t number;
	uint64_t time;
	uint64_t barrier;	 /* the time of the last one, or of the group's start */
	struct horizon farthest; /* of all its waves */
	struct wave_order waves[MAX_GROUP_WAVES];
};

/* How one access sees earlier ones. */
struct viewpoint {
	const struct group_order *group;
	uint32_t wave; /* its number */
	bool in_lds;
	bool in_own_scratch; /* it was given to this group once every earlier user had ended */
	uint64_t heard_in_group;
	uint64_t horizon;
};

/* False if the grid has too many waves to number. */
bool order_begin_grid(struct grid_order *grid, const struct dispatch *dispatch);
void order_end_grid(struct grid_order *grid);

/* Time goes on from the last group in the same places, whose LDS thus needs no clearing. */
bool order_begin_group(struct group_order *order, struct grid_order *grid, uint64_t group);

void order_pass_barrier(struct group_order *order);

/* The wave has waited for its stores. */
void order_release(struct group_order *order, unsigned wave);

/* The wave has emptied its caches, up to the one that the whole GPU shares. */
void order_acquire(struct group_order *order, unsigned wave);

/* Before a write to global memory, so that whoever hears it finds the rest published. */
void order_publish(struct group_order *order, unsigned wave);

/* Makes the group's time known to every later acquire. */
void order_announce(struct group_order *order);

/* The wave has heard of all up to this time: in its own group, or in any. */
void order_hear_in_group(struct group_order *order, unsigned wave, uint64_t time);
void order_hear_in_grid(struct group_order *order, unsigned wave, uint64_t time);

/* For a mark of another group. */
bool is_published(const struct group_order *order, const struct mark *mark);

static inline uint64_t later_of(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* The time that a new access would have. */
static inline uint64_t order_next_time(const struct group_order *order)
{
	const uint64_t now = atomic_load_explicit(&order->grid->now, memory_order_relaxed);

	return later_of(order->time, now) + 1;
}

static inline uint64_t order_tick(struct group_order *order)
{
	return order->time = order_next_time(order);
}

static inline uint32_t wave_number(const struct group_order *order, unsigned wave)
{
	return order->number + 1 + wave;
}

static inline bool is_in_group(const struct group_order *order, const struct mark *mark)
{
	return mark->wave - order->number - 1 < order->grid->stride - 1;
}

/* For a mark of this group. */
static inline unsigned wave_of_mark(const struct group_order *order, const struct mark *mark)
{
	return mark->wave - order->number - 1;
}

/*
 * The lanes of a wave work in step, so its own accesses are in order. Within a group no fence is
 * asked for: in LDS, and on gfx9 in global memory too, it is no instruction at all.
 */
ALWAYS_INLINE bool is_ordered(const struct viewpoint *view, const struct mark *mark)
{
	const struct group_order *order = view->group;

	if (mark->wave == view->wave || !mark->wave)
		return true;
	if (is_in_group(order, mark))
		return mark->time <= order->barrier ||
		       (mark->time <= view->heard_in_group &&
			mark->time <= order->waves[wave_of_mark(order, mark)].last_write);
	return view->in_lds || view->in_own_scratch ||
	       (mark->time <= view->horizon && is_published(order, mark));
}

#endif
