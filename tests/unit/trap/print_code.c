/*
 * print-code NAME prints a handler, or the code of a blit image, as llvm-mc --disassemble reads it.
 */
#include "gpu/programs.h"

#include <stdio.h>
#include <string.h>

/* The descriptors come first, and code is aligned like the image. */
#define BLIT_CODE(kernels)                                       \
	(const uint8_t *)(kernels).image + BLIT_IMAGE_ALIGNMENT, \
		(kernels).size - BLIT_IMAGE_ALIGNMENT

int main(int argc, char **argv)
{
	const struct {
		const char *name;
		const void *bytes;
		size_t size;
	} arrays[] = {
		{ "trap-gfx9", trap_handler_gfx9.code, trap_handler_gfx9.size },
		{ "trap-gfx94x", trap_handler_gfx94x.code, trap_handler_gfx94x.size },
		{ "trap-gfx11", trap_handler_gfx11.code, trap_handler_gfx11.size },
		{ "trap-gfx9-direct", trap_handler_gfx9_direct.code,
		  trap_handler_gfx9_direct.size },
		{ "trap-gfx94x-direct", trap_handler_gfx94x_direct.code,
		  trap_handler_gfx94x_direct.size },
		{ "trap-gfx11-direct", trap_handler_gfx11_direct.code,
		  trap_handler_gfx11_direct.size },
		{ "trap-gfx9-first", trap_handler_gfx9_first.code, trap_handler_gfx9_first.size },
		{ "trap-gfx94x-first", trap_handler_gfx94x_first.code,
		  trap_handler_gfx94x_first.size },
		{ "trap-gfx11-first", trap_handler_gfx11_first.code,
		  trap_handler_gfx11_first.size },
		{ "blit-gfx9", BLIT_CODE(blit_kernels_gfx9) },
		{ "blit-gfx90a", BLIT_CODE(blit_kernels_gfx90a) },
		{ "blit-gfx942", BLIT_CODE(blit_kernels_gfx942) },
		{ "blit-gfx11", BLIT_CODE(blit_kernels_gfx11) },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(arrays) / sizeof(arrays[0]); i++) {
		if (strcmp(argv[1], arrays[i].name) != 0)
			continue;
		for (size_t at = 0; at < arrays[i].size; at++)
			printf("0x%02x ", ((const uint8_t *)arrays[i].bytes)[at]);
		return 0;
	}
	fprintf(stderr, "usage: print-code trap-FAMILY | blit-FAMILY\n");
	return 2;
}
