/* What barriers, fences and atomics do to the times that order.h describes. */
#include "check/races/order.h"

#include <string.h>

#define GROUPS_IN_BLOCK 64

static size_t block_size(const struct grid_order *grid)
{
	return (size_t)GROUPS_IN_BLOCK * grid->stride * sizeof(struct published);
}

static struct published *published_by(struct grid_order *grid, uint64_t group)
{
	struct published *block =
		table_block(&grid->published, group / GROUPS_IN_BLOCK, block_size(grid));

	return block ? block + group % GROUPS_IN_BLOCK * grid->stride : NULL;
}

bool order_begin_grid(struct grid_order *grid, const struct dispatch *dispatch)
{
	grid->stride = dispatch->kernel.group_waves + 1;
	return dispatch->group_count <= UINT32_MAX / grid->stride;
}

void order_end_grid(struct grid_order *grid)
{
	table_free(&grid->published, block_size(grid), NULL);
}

bool order_begin_group(struct group_order *order, struct grid_order *grid, uint64_t group)
{
	order->grid = grid;
	order->number = group * grid->stride;
	order->published = published_by(grid, group);
	order->barrier = order->time;
	order->farthest = (struct horizon){ 0 };
	memset(order->waves, 0, (grid->stride - 1) * sizeof(*order->waves));
	return order->published;
}

void order_pass_barrier(struct group_order *order)
{
	order->barrier = order->time;
	for (unsigned i = 0; order->farthest.heard && i < order->grid->stride - 1; i++)
		order->waves[i].horizon = order->farthest;
}

void order_release(struct group_order *order, unsigned wave)
{
	order->waves[wave].released = order->time;
}

/* What was heard may have come by way of the host, which leaves no marks. Hence `now`. */
void order_acquire(struct group_order *order, unsigned wave)
{
	struct horizon *horizon = &order->waves[wave].horizon;

	if (!horizon->heard)
		return;
	order_hear_in_grid(order, wave, order->grid->now);
	horizon->acquired = horizon->heard;
	order->farthest.acquired = later_of(order->farthest.acquired, horizon->acquired);
}

/*
 * Compilers leave a release's wait out if the wave itself has nothing under way. So reads need
 * none, nor does what other waves did before a barrier. The page's lock carries these stores to
 * whoever hears the write.
 */
void order_publish(struct group_order *order, unsigned wave)
{
	const struct wave_order *own = &order->waves[wave];
	struct published *whole = order->published;
	struct published *part = whole + 1 + wave;
	const uint64_t known = later_of(order->barrier, own->heard_in_group);

	if (known > atomic_load_explicit(&whole->writes, memory_order_relaxed))
		atomic_store_explicit(&whole->writes, known, memory_order_relaxed);
	atomic_store_explicit(&part->reads, order->time, memory_order_relaxed);
	atomic_store_explicit(&part->writes, own->released, memory_order_relaxed);
}

static void advance_now(struct grid_order *grid, uint64_t time)
{
	uint64_t now = grid->now;

	while (now < time && !atomic_compare_exchange_weak(&grid->now, &now, time))
		;
}

void order_announce(struct group_order *order)
{
	advance_now(order->grid, order->time);
}

void order_hear_in_group(struct group_order *order, unsigned wave, uint64_t time)
{
	struct wave_order *own = &order->waves[wave];

	own->heard_in_group = later_of(own->heard_in_group, time);
	own->horizon = order->farthest;
}

void order_hear_in_grid(struct group_order *order, unsigned wave, uint64_t time)
{
	struct horizon *horizon = &order->waves[wave].horizon;

	/* A word that only the host has written has the time 0, and is heard all the same. */
	horizon->heard = later_of(horizon->heard, later_of(time, 1));
	order->farthest.heard = later_of(order->farthest.heard, horizon->heard);
	advance_now(order->grid, time);
}

/* An atomic or a signal has arrived by the time that anything later is heard. */
bool is_published(const struct group_order *order, const struct mark *mark)
{
	const uint32_t stride = order->grid->stride;
	const struct published *whole = published_by(order->grid, mark->wave / stride);
	const struct published *part = whole + mark->wave % stride;

	if (mark->deed == DEED_UPDATE || mark->deed == DEED_SIGNAL || mark->time <= whole->writes)
		return true;
	return mark->time <= (mark->deed == DEED_READ ? part->reads : part->writes);
}
