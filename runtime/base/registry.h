/*
 * A set of live objects, each known by a range of addresses. It turns a handle or a pointer from
 * the user into our object without following it, so that a wrong one is refused and not a crash.
 *
 * A registry has its own lock. It does not keep its objects alive, and must be empty when it ends.
 */
#ifndef HSALITE_RUNTIME_BASE_REGISTRY_H
#define HSALITE_RUNTIME_BASE_REGISTRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "runtime/base/locks.h"

/* Make this an object's first member, and what the look-ups return is the object. */
struct range {
	uintptr_t start;
	size_t size; /* 1 for a plain handle */
};

struct registry {
	struct lock lock;
	void *tree;
};

#define REGISTRY_INIT { .lock = LOCK_INIT(LOCK_REGISTRY) }

/* Sets the range, which must overlap no other. Returns false if the host is out of memory. */
bool registry_add(struct registry *registry, struct range *range, const void *start, size_t size);

/* Takes a range that was never added too, if it is all zeros. */
void registry_remove(struct registry *registry, struct range *range);

/* The range that holds the address, or NULL. */
void *registry_find(struct registry *registry, uintptr_t address);

/* Copies the last range that starts at or below the address, and the next; or zeros for none. */
void registry_find_around(struct registry *registry, uintptr_t address, struct range *below,
			  struct range *above);

/* Any one of the ranges, or NULL if there is none. */
void *registry_any(struct registry *registry);

#endif
