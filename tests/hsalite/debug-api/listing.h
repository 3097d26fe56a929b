/* A code object's instructions as llvm-objdump lists them. For the thread that runs the test. */
#ifndef TESTS_DEBUG_LISTING_H
#define TESTS_DEBUG_LISTING_H

#include "support/test.h"

struct instruction {
	char function[32];
	char text[128];
	uint64_t address; /* in the file */
	uint32_t first_word;
};

void read_listing(const char *path);

/* The function's first instruction whose text begins so. The later ones follow it in memory. */
const struct instruction *find_instruction(const char *function, const char *beginning);

/* The last one at which a wave can be saved: gfx11 ends a wave that has given up its VGPRs. */
const struct instruction *last_instruction(const char *function);
const struct instruction *instruction_at(uint64_t address);

/* gfx12 has other registers, and a barrier of two instructions. */
bool is_gfx12(void);
#define AWAITS_BARRIER (is_gfx12() ? "s_barrier_wait" : "s_barrier")

bool begins_with(const char *text, const char *beginning);

#endif
