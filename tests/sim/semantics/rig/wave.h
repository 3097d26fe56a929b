/* The state that the host hands to one wave and gets back from it. The kernels include this too. */
#ifndef TESTS_SIM_CHECKS_WAVE_H
#define TESTS_SIM_CHECKS_WAVE_H

#define MAX_LANES 64
#define WAVE_VGPRS 24
#define WAVE_HEADER_BYTES 32
#define WAVE_BYTES (WAVE_HEADER_BYTES + MAX_LANES * WAVE_VGPRS * 4)
#define WAVE_MEMORY_BYTES (MAX_LANES * 8) /* of LDS, and as much of VRAM */
#define SNIPPET_BYTES 256

#ifndef __ASSEMBLER__
#include <stdint.h>

struct wave {
	uint64_t exec;
	uint64_t vcc;
	uint32_t mode; /* the low ten bits of the MODE register */
	_Alignas(16) uint32_t v[MAX_LANES][WAVE_VGPRS];
};

_Static_assert(sizeof(struct wave) == WAVE_BYTES, "assembly.S knows the layout");
#endif

#endif
