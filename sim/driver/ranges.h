/*
 * A set of address ranges, which may overlap, in order of their start. Every operation takes
 * logarithmic time. It has no lock of its own.
 */
#ifndef SIM_DRIVER_RANGES_H
#define SIM_DRIVER_RANGES_H

#include <stddef.h>
#include <stdint.h>

/* Stays in place, and must not be changed, until it is removed. */
struct range {
	uint64_t start, end;
	void *item;

	struct range *parent, *children[2];
	uint64_t highest_end; /* of it and all below it */
	uint64_t priority;
};

struct ranges {
	struct range *root;
	uint64_t insertions;
};

/* The first range that meets [start, end), or the first after a given one. NULL if none does. */
struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end);
struct range *ranges_next(const struct range *range, uint64_t start, uint64_t end);

void ranges_insert(struct ranges *ranges, uint64_t start, uint64_t end, void *item);
void ranges_remove(struct ranges *ranges, struct range *range);

#endif
