/* The arguments of the kernels in grid.c. */
#ifndef TESTS_API_KERNELS_GRID_H
#define TESTS_API_KERNELS_GRID_H

#include <stdint.h>

#define ROTATIONS 3

struct rotation_args {
	uint32_t *words;
	uint32_t *arrivals;
	uint32_t groups;
};

#endif
