/*
 * A basic block: instructions of which only the last can jump, trap, reach memory or stop the wave,
 * so that the core can check the rules and the budget once for them all. It is constant but for its
 * links, so any number of cores may run it at once.
 */
#ifndef SIM_ISA_BLOCK_H
#define SIM_ISA_BLOCK_H

#include "isa/core.h"

struct step {
	execute_function *short_cut;
	const struct instruction *in;
};

struct block {
	/* These three hold for all of its instructions together. */
	register_set use_summary;
	uint32_t mode_bits;
	uint16_t vgprs_needed;
	uint8_t length; /* in instructions */
	bool changes_exec_midway;
	/* A wait may come first. It must have run before the rule on waits is checked. */
	const struct instruction *wait;
	const struct instruction *act; /* the last one, unless it only computes or waits */
	uint64_t address, end;
	/* The blocks that came next last time: at its end, and after a jump. */
	const struct block *_Atomic successors[2];
	const struct step *steps_end;
	const struct instruction *const *instructions;
	/* Without that wait and without hints, which are a third of gfx11's code. */
	struct step steps[];
};

/*
 * The block at the wave's PC, to be freed. NULL after a fault or a broken rule, as core->stop says.
 */
struct block *block_create(struct core *core);

#endif
