/* How much memory a program can have on a GPU that shares the machine's RAM, and why. */
#ifndef HSALITE_TOOLS_APU_MEMORY_H
#define HSALITE_TOOLS_APU_MEMORY_H

#include "tools/gpus.h"

struct apu_memory {
	uint64_t usable, available; /* at most, and just now */
	uint64_t carve_out;	    /* what the firmware hides from Linux; 0 if none, or unknown */
	const char *limited_by;	    /* "carve-out", "ttm" or "ram" */
	char reason[256], remedy[256];
};

/* Returns false for a card. */
bool explain_apu_memory(const struct gpu *gpu, struct apu_memory *memory);

#endif
