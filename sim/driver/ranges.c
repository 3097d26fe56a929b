/*
 * An interval tree, for page tables and the like. It is a treap: ordered by start from left to
 * right, and by a scrambled priority from the root down, which keeps it shallow.
 */
#include "driver/ranges.h"

#include "report/report.h"

#include <stdlib.h>

enum {
	LEFT,
	RIGHT
};

static uint64_t highest_end(const struct range *range)
{
	return range ? range->highest_end : 0;
}

static struct range *first_ending_after(struct range *range, uint64_t address)
{
	while (range && (range->end <= address || highest_end(range->children[LEFT]) > address))
		range = range->children[highest_end(range->children[LEFT]) <= address];
	return range;
}

static struct range *if_it_starts_before(struct range *range, uint64_t end)
{
	return range && range->start < end ? range : NULL;
}

struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end)
{
	return if_it_starts_before(first_ending_after(ranges->root, start), end);
}

struct range *ranges_next(const struct range *range, uint64_t start, uint64_t end)
{
	while (highest_end(range->children[RIGHT]) <= start) {
		while (range->parent && range == range->parent->children[RIGHT])
			range = range->parent;
		if (!range->parent || range->parent->end > start)
			return if_it_starts_before(range->parent, end);
		range = range->parent;
	}
	return if_it_starts_before(first_ending_after(range->children[RIGHT], start), end);
}

static void update_highest_end(struct range *range)
{
	range->highest_end = range->end;
	for (int side = LEFT; side <= RIGHT; side++)
		if (highest_end(range->children[side]) > range->highest_end)
			range->highest_end = highest_end(range->children[side]);
}

static struct range **link_to(struct ranges *ranges, const struct range *range)
{
	struct range *parent = range->parent;

	return parent ? &parent->children[range == parent->children[RIGHT]] : &ranges->root;
}

static void lift_above_parent(struct ranges *ranges, struct range *range)
{
	struct range *parent = range->parent;
	int side = range == parent->children[RIGHT];
	struct range *between = range->children[!side];

	*link_to(ranges, parent) = range;
	range->parent = parent->parent;
	range->children[!side] = parent;
	parent->parent = range;
	parent->children[side] = between;
	if (between)
		between->parent = parent;
	update_highest_end(parent);
	update_highest_end(range);
}

void ranges_insert(struct ranges *ranges, uint64_t start, uint64_t end, void *item)
{
	struct range *range = must(malloc(sizeof(*range))), **link = &ranges->root;

	*range = (struct range){ .start = start,
				 .end = end,
				 .item = item,
				 .highest_end = end,
				 .priority = scramble(ranges->insertions++) };
	for (; *link; link = &(*link)->children[start >= (*link)->start]) {
		range->parent = *link;
		if (end > range->parent->highest_end)
			range->parent->highest_end = end;
	}
	*link = range;
	while (range->parent && range->priority > range->parent->priority)
		lift_above_parent(ranges, range);
}

void ranges_remove(struct ranges *ranges, struct range *range)
{
	struct range **children = range->children, *heir;

	while (children[LEFT] && children[RIGHT])
		lift_above_parent(ranges,
				  children[children[RIGHT]->priority > children[LEFT]->priority]);
	heir = children[!children[LEFT]];
	*link_to(ranges, range) = heir;
	if (heir)
		heir->parent = range->parent;
	for (struct range *above = range->parent; above; above = above->parent)
		update_highest_end(above);
	free(range);
}
