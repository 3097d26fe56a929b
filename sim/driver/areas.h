/*
 * The mappings of the program's address space, in rising order, as /proc lists them. Reading costs
 * time for each mapping up to the last one read. Any thread may use a list of its own.
 */
#ifndef SIM_DRIVER_AREAS_H
#define SIM_DRIVER_AREAS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct area {
	uint64_t start, end;
	int protection;
	bool is_device; /* a buffer or registers */
	bool is_heap_or_stack;
};

/* NULL if /proc cannot be read. Closed with fclose. */
FILE *areas_open(void);

/* The next area that meets [start, end), cut to that range. False if there is none. */
bool areas_next(FILE *list, uint64_t start, uint64_t end, struct area *area);

/* The same pair for the areas whose pages fork write-protects. These cost much more. */
FILE *areas_open_with_flags(void);
bool areas_next_copied_on_write(FILE *list, struct area *area);

#endif
