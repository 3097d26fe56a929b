/* A machine for one line of code. one_step.c is built into a module with each build of the core. */
#ifndef TESTS_SIM_SHADER_CORE_ONE_STEP_H
#define TESTS_SIM_SHADER_CORE_ONE_STEP_H

#include "isa/core.h"

#define CODE_ADDRESS 0x10000
#define MEMORY_BYTES 4096

struct machine {
	struct wave wave;
	uint32_t code[ISA_CODE_LINE / 4];
	uint32_t lds[MEMORY_BYTES / 4];
	uint32_t page[MEMORY_BYTES / 4]; /* every address leads here */
	bool sram_ecc;
	bool took_short_cut;
	unsigned executed;
	bool is_unexplained; /* a broken rule has not named the instruction */
};

typedef enum stop one_step_function(struct machine *machine, const char *target,
				    bool with_short_cut);

/* Runs with this budget each time, until the wave stops or has run so many instructions. */
typedef enum stop line_function(struct machine *machine, const char *target, unsigned count,
				unsigned budget);

#endif
