/* An array of address ranges, kept in order of their start. It has no lock of its own. */
#ifndef SIM_DRIVER_RANGES_H
#define SIM_DRIVER_RANGES_H

#include <stddef.h>
#include <stdint.h>

struct range {
	uint64_t start, end;
	void *item;
};

struct ranges {
	struct range *at;
	size_t count, capacity;
};

/* The lowest range that meets [start, end), or NULL. The ranges must not overlap each other. */
struct range *ranges_find(const struct ranges *ranges, uint64_t start, uint64_t end);

/* Each moves other ranges, so pointers to them are stale afterwards. */
void ranges_insert(struct ranges *ranges, struct range range);
void ranges_remove(struct ranges *ranges, struct range *range);

#endif
