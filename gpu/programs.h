/*
 * The machine code that the runtime itself runs on a GPU: the trap handlers, from trap/handler.S,
 * and the copy and fill kernels, from runtime/copy/kernels.c. Any thread may read it.
 */
#ifndef HSALITE_GPU_PROGRAMS_H
#define HSALITE_GPU_PROGRAMS_H

#include <stddef.h>
#include <stdint.h>

/*
 * Position independent, and entered at its first byte. It does not use its TMA: register 0.
 * Start the copy on a page, so that instruction prefetch past its end finds mapped memory.
 */
struct trap_handler {
	const uint32_t *code;
	size_t size; /* bytes */
};

struct trap_handlers {
	struct trap_handler usual;
	/* For a driver that passes on no exceptions, and for one without a handler of its own. */
	struct trap_handler direct, first_level;
};

extern const struct trap_handlers trap_handlers_gfx9, trap_handlers_gfx94x, trap_handlers_gfx103,
	trap_handlers_gfx11, trap_handlers_gfx12;

#define BLIT_IMAGE_ALIGNMENT 256

/*
 * Kernel descriptors followed by code, position independent, for xnack and sramecc on or off. Copy
 * the image to GPU-executable memory at a multiple of BLIT_IMAGE_ALIGNMENT; that address plus an
 * offset is a kernel_object.
 */
struct blit_kernels {
	const void *image;
	size_t size;
	uint32_t copy_offset;
	uint32_t fill_offset;
};

extern const struct blit_kernels blit_kernels_gfx9, blit_kernels_gfx90a, blit_kernels_gfx942,
	blit_kernels_gfx103, blit_kernels_gfx11, blit_kernels_gfx12;

#endif
