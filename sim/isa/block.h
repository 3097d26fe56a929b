/*
 * A block is the steps of instructions that follow one another. A wave enters at the top, and
 * leaves at the end, at a branch that it takes, or where anything unusual happens. The core checks
 * the budget, MODE and the number of registers once for them all, and the rule on waits once from
 * each wait to the next. A block is constant, so any number of cores may run it at once.
 */
#ifndef SIM_ISA_BLOCK_H
#define SIM_ISA_BLOCK_H

#include "isa/step.h"

/* Bits. Observers and an unusual MODE take more steps, which a plain block does without. */
enum block_kind {
	BLOCK_WAVE64 = 1,
	BLOCK_TELLS_INSTRUCTIONS = 2,
	BLOCK_TELLS_STRETCHES = 4,
	BLOCK_FOR_ANY_MODE = 8, /* each instruction that depends on MODE looks at it */
	BLOCK_KINDS = 16
};

struct block {
	register_set use_summary; /* of the instructions before its first wait */
	uint64_t address;
	uint32_t mode_bits;
	uint16_t vgprs_needed;
	uint8_t before_wait; /* how many those are, but at least 1 */
	struct step steps[];
};

static inline enum block_kind block_kind_for(const struct core *core)
{
	return (core->wave->lanes == 64 ? BLOCK_WAVE64 : 0) |
	       (core->tells_instructions ? BLOCK_TELLS_INSTRUCTIONS : 0) |
	       (core->tells_stretches ? BLOCK_TELLS_STRETCHES : 0);
}

/*
 * The block at the wave's PC, in the memory of the core's code cache. NULL after a fault or a
 * broken rule, as core->stop says.
 */
struct block *block_create(struct core *core, enum block_kind kind);

#endif
