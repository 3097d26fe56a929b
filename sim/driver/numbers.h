/*
 * A table of handles. As the kernel's idr does, it hands out the lowest free number, so a stale
 * handle comes alive again. It has no lock of its own.
 */
#ifndef SIM_DRIVER_NUMBERS_H
#define SIM_DRIVER_NUMBERS_H

#include "driver/ranges.h"

struct numbers {
	void **items;
	uint32_t count, capacity;
	struct ranges unused; /* below count */
};

uint32_t numbers_add(struct numbers *numbers, void *item);
void numbers_remove(struct numbers *numbers, uint32_t number);

/* NULL if the number is not in use. */
void *numbers_find(const struct numbers *numbers, uint32_t number);

#endif
