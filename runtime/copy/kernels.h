/*
 * The arguments of the copy and fill kernels. Layouts only: the kernels' source includes this too.
 *
 * Dispatch either kernel in one dimension, in whole groups of BLIT_GROUP_SIZE, with no LDS and no
 * scratch. Any number of groups gives the same result, because a work-item strides over the range;
 * those beyond one work-item for each BLIT_STEP_BYTES have nothing to do.
 */
#ifndef HSALITE_RUNTIME_COPY_KERNELS_H
#define HSALITE_RUNTIME_COPY_KERNELS_H

#include <stdint.h>

#define BLIT_GROUP_SIZE 64
#define BLIT_STEP_BYTES 16 /* what one work-item writes in one step */

/* Any alignment will do. The two ranges must not overlap. */
struct blit_copy_args {
	uint64_t destination;
	uint64_t source;
	uint64_t size;	    /* bytes */
	uint32_t grid_size; /* work-items, as in the dispatch packet */
};

struct blit_fill_args {
	uint64_t destination; /* a multiple of 4 */
	uint64_t count;	      /* 32-bit words */
	uint32_t pattern;
	uint32_t grid_size; /* work-items, as in the dispatch packet */
};

#endif
