/*
 * One tree for each power of two of the size, ordered by start. Within a tree, a range that reaches
 * an address starts a known distance below it at most, so a search can stop there.
 */
#include "runtime/memory/locked_ranges.h"

#include <search.h>

#include "runtime/base/api.h"

#define CLASSES 64

static void *trees[CLASSES];

static void **tree_of(const struct allocation *lock)
{
	return &trees[CLASSES - 1 - __builtin_clzll(lock->range.size)];
}

/* A place in the order. Locks with one start are told apart by where their records lie. */
struct place {
	uintptr_t start, record;
};

static struct place place_of(const struct allocation *lock)
{
	return (struct place){ (uintptr_t)lock->locked_address, (uintptr_t)lock };
}

static bool is_before(struct place a, struct place b)
{
	return a.start != b.start ? a.start < b.start : a.record < b.record;
}

static int compare_locks(const void *a, const void *b)
{
	return a == b ? 0 : is_before(place_of(a), place_of(b)) ? -1 : 1;
}

bool locked_add(struct allocation *lock)
{
	return tsearch(lock, tree_of(lock), compare_locks);
}

void locked_remove(struct allocation *lock)
{
	tdelete(lock, tree_of(lock), compare_locks);
}

struct probe {
	struct place place;
	struct allocation *below, *above;
};

/* Matches nothing, so the search goes down to a leaf, passing both neighbours on its way. */
static int close_in(const void *key, const void *lock)
{
	struct probe *probe = (struct probe *)key;
	bool is_below = is_before(place_of(lock), probe->place);

	*(is_below ? &probe->below : &probe->above) = (struct allocation *)lock;
	return is_below ? 1 : -1;
}

static struct probe look_around(size_t class, struct place place)
{
	struct probe probe = { place, NULL, NULL };

	if (trees[class])
		tfind(&probe, &trees[class], close_in);
	return probe;
}

struct allocation *locked_find(uintptr_t first, uintptr_t last,
			       bool (*accepts)(const struct allocation *lock, const void *argument),
			       const void *argument)
{
	for (size_t class = 0; class < CLASSES; class ++) {
		struct place place = { first, UINTPTR_MAX };

		for (struct allocation *lock; (lock = look_around(class, place).below);) {
			place = place_of(lock);

			size_t distance = last - min(last, place.start);

			if (distance >> class > 1)
				break;
			if (distance < lock->range.size && (!accepts || accepts(lock, argument)))
				return lock;
		}
	}
	return NULL;
}

static bool is_mirror(const struct allocation *lock)
{
	return lock && lock->kind == ALLOCATION_MIRROR;
}

void locked_find_around(uintptr_t address, struct range *below, struct range *above)
{
	for (size_t class = 0; class < CLASSES; class ++) {
		struct probe near = look_around(class, (struct place){ address, UINTPTR_MAX });

		if (is_mirror(near.below) &&
		    near.below->range.start + near.below->range.size > below->start + below->size)
			*below = near.below->range;
		if (is_mirror(near.above) &&
		    (!above->size || near.above->range.start < above->start))
			*above = near.above->range;
	}
}
