/*
 * print-code NAME prints a handler, or the code of a blit image, as llvm-mc --disassemble reads it.
 */
#include "gpu/programs.h"

#include <stdio.h>
#include <string.h>

/* The descriptors come first, and code is aligned like the image. */
#define BLIT(family)                                                                            \
	{ "blit-" #family, (const uint8_t *)blit_kernels_##family.image + BLIT_IMAGE_ALIGNMENT, \
	  blit_kernels_##family.size - BLIT_IMAGE_ALIGNMENT }

#define TRAP(name, handler) { name, (handler).code, (handler).size }
#define TRAPS(family)                                                           \
	TRAP("trap-" #family, trap_handlers_##family.usual),                    \
		TRAP("trap-" #family "-direct", trap_handlers_##family.direct), \
		TRAP("trap-" #family "-first", trap_handlers_##family.first_level)

int main(int argc, char **argv)
{
	const struct {
		const char *name;
		const void *bytes;
		size_t size;
	} arrays[] = {
		TRAPS(gfx9),  TRAPS(gfx94x), TRAPS(gfx103), TRAPS(gfx11), TRAPS(gfx12), BLIT(gfx9),
		BLIT(gfx90a), BLIT(gfx942),  BLIT(gfx103),  BLIT(gfx11),  BLIT(gfx12),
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
