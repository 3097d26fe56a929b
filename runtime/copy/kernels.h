/*
 * The copy and fill kernels, as images that are ready to run, and their arguments. The kernels'
 * source includes this file too. Everything here is constant, so any thread may read it.
 *
 * Dispatch either kernel in one dimension, in whole groups of BLIT_GROUP_SIZE, with no LDS and no
 * scratch. Any number of groups gives the same result, because a work-item strides over the range;
 * those beyond one work-item for each BLIT_STEP_BYTES have nothing to do.
 */
#ifndef HSALITE_RUNTIME_COPY_KERNELS_H
#define HSALITE_RUNTIME_COPY_KERNELS_H

#include <stddef.h>
#include <stdint.h>

#define BLIT_GROUP_SIZE 64
#define BLIT_STEP_BYTES 16 /* what one work-item writes in one step */
#define BLIT_IMAGE_ALIGNMENT 256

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

/*
 * Kernel descriptors followed by code, position independent. Copy the image to GPU-executable
 * memory at a multiple of BLIT_IMAGE_ALIGNMENT; that address plus an offset is a kernel_object.
 */
struct blit_kernels {
	const void *image;
	size_t size;
	uint32_t copy_offset;
	uint32_t fill_offset;
};

/* Each runs with xnack and sramecc on or off. */
extern const struct blit_kernels blit_kernels_gfx9; /* gfx900 to gfx90c, and gfx908 */
extern const struct blit_kernels blit_kernels_gfx90a;
extern const struct blit_kernels blit_kernels_gfx942;
extern const struct blit_kernels blit_kernels_gfx11;

#endif
