/* Ranges in the C library's balanced tree, in which two ranges that overlap count as equal. */
#include "runtime/base/registry.h"

#include <search.h>
#include <stdatomic.h>

/*
 * The API gives one attribute a call, so a thread mostly asks for the object that it has just
 * found. That answer holds until something is removed, and needs no lock.
 */
static _Thread_local struct finding {
	const struct registry *registry;
	uint64_t removals;
	struct range bounds; /* a copy, since another thread may be freeing the object */
	struct range *range;
} last_finding;

/* Of all registries together, since a new registry may get the address of an old one. */
static _Atomic uint64_t removals;

static int compare(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	if (a->start < b->start)
		return b->start - a->start < a->size ? 0 : -1;
	return a->start - b->start < b->size ? 0 : 1;
}

bool registry_add(struct registry *registry, struct range *range, const void *start, size_t size)
{
	*range = (struct range){ (uintptr_t)start, size };
	lock_acquire(&registry->lock);
	bool is_added = tsearch(range, &registry->tree, compare);

	lock_release(&registry->lock);
	if (!is_added)
		*range = (struct range){ 0 };
	return is_added;
}

void registry_remove(struct registry *registry, struct range *range)
{
	lock_acquire(&registry->lock);
	if (range->size)
		tdelete(range, &registry->tree, compare);
	removals++;
	lock_release(&registry->lock);
	*range = (struct range){ 0 };
}

/* POSIX has a node of the tree begin with the pointer to its key. */
static void *range_of(void *node)
{
	return node ? *(void **)node : NULL;
}

void *registry_find(struct registry *registry, uintptr_t address)
{
	struct finding *last = &last_finding;
	struct range key = { address, 1 };

	if (last->registry == registry && last->removals == removals &&
	    address - last->bounds.start < last->bounds.size)
		return last->range;

	lock_acquire_bare(&registry->lock);
	struct range *range = range_of(tfind(&key, &registry->tree, compare));

	if (range)
		*last = (struct finding){ registry, removals, *range, range };
	lock_release_bare(&registry->lock);
	return range;
}

struct probe {
	uintptr_t address;
	struct range *below, *above;
};

/* Matches nothing, so the search goes down to a leaf, passing both neighbours on its way. */
static int close_in(const void *key, const void *node)
{
	const struct probe *probe = key;
	const struct range *range = node;
	bool is_below = range->start <= probe->address;

	*(is_below ? probe->below : probe->above) = *range;
	return is_below ? 1 : -1;
}

void registry_find_around(struct registry *registry, uintptr_t address, struct range *below,
			  struct range *above)
{
	*below = *above = (struct range){ 0 };
	lock_acquire(&registry->lock);
	tfind(&(struct probe){ address, below, above }, &registry->tree, close_in);
	lock_release(&registry->lock);
}

void *registry_any(struct registry *registry)
{
	lock_acquire(&registry->lock);
	void *range = range_of(registry->tree);

	lock_release(&registry->lock);
	return range;
}
