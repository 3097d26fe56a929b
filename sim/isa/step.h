/*
 * A step is a function and its operands, side by side. Steps lie in rows, and each one ends by
 * jumping to the next, so that a common instruction costs one jump and touches no decoded
 * instruction. They are constant once made, and any number of cores may run them at once.
 */
#ifndef SIM_ISA_STEP_H
#define SIM_ISA_STEP_H

#include "isa/core.h"

/* For one instruction: two operations with three wide sources each, and one for observers. */
#define MAX_STEPS 15

/* A word of a scalar register, or else a constant: the other is REG_ZERO or 0. */
struct scalar_word {
	uint32_t constant;
	uint8_t reg;
} __attribute__((packed));

/* A vector operation's operands. Rows are places in the wave, as row_at takes them. */
struct direct_call {
	uint16_t result;
	uint16_t sources[3];
	struct scalar_word spread; /* over the wave's row of that name, unless it is REG_NONE */
	uint8_t upper_exec;	   /* the register of lanes 32 to 63; REG_ZERO in wave32 */
	uint8_t kind;
	uint8_t carry_in, carry_out;
	uint8_t alu;	   /* which of the instruction's */
	uint8_t kept_half; /* enum spared_half, of the register that takes a half */
};

/* Prepares a source in a staging row: from a scalar, or from some bits of a VGPR. */
struct staging {
	uint32_t kept, flipped;
	uint16_t to, from;
	struct scalar_word scalar;
	uint8_t upper_exec;
	uint8_t left, right; /* shifts; or for a source of any other form, its ALU and its index */
};

/* Each source is a register, or else a constant that is sign-extended. */
struct scalar_call {
	int32_t constants[2];
	uint8_t sources[2];
	uint8_t result;
	uint8_t kind;
};

#define ANY_NUMBER UINT8_MAX /* of outstanding accesses: more than a counter can hold */

struct wait_call {
	uint32_t use_summary[4]; /* a register_set: of the instructions up to the next wait */
	uint8_t allowed[COUNTERS];
};

struct step {
	step_function *run;
	const struct instruction *in;
	union {
		struct direct_call call;
		struct staging staging;
		struct scalar_call scalar;
		struct wait_call wait;
		uint32_t target[2]; /* an address, in words so that a step needs no padding */
	};
	uint8_t executed; /* instructions of the block, if the wave leaves it here */
};

/* An instruction's short cut while it is being planned. */
struct plan {
	const struct instruction *in;
	unsigned count;
	uint32_t mode_bits; /* that must be as usual for it, beside the instruction's own */
	struct step steps[MAX_STEPS];
};

static inline struct step *add_step(struct plan *plan, step_function *run)
{
	struct step *step = &plan->steps[plan->count++];

	*step = (struct step){ .run = run, .in = plan->in };
	return step;
}

static inline void set_target(struct step *step, uint64_t address)
{
	step->target[0] = (uint32_t)address;
	step->target[1] = (uint32_t)(address >> 32);
}

/* Opens a step function. */
#define STEP_FUNCTION(name)                                                                   \
	const struct step *name(struct core *core __attribute__((unused)), struct wave *wave, \
				const struct step *step)

/* How a step ends. Without optimisation this recurses, but never further than a block is long. */
ALWAYS_INLINE STEP_FUNCTION(next_step)
{
	return step[1].run(core, wave, step + 1);
}

/* The last step of every row. wave->pc is right only from here on, and in general code. */
ALWAYS_INLINE STEP_FUNCTION(go_to_target)
{
	wave->pc = join_words(step->target[0], step->target[1]);
	return step;
}

/* The next step after general code, unless that has jumped, stopped the core or found something. */
step_function next_step_if_undisturbed;

/* Runs the instruction without its short cut. */
step_function run_generally;

/* Runs an instruction by itself, with its short cut if that is open. wave->pc is at its end. */
ALWAYS_INLINE void execute_alone(struct core *core, const struct instruction *in)
{
	if (in->steps && has_usual_mode(core->wave, in->mode_bits))
		in->steps->run(core, core->wave, in->steps);
	else
		in->execute(core, in);
}

/* Fills in a step that ends a row, and leaves the wave behind an instruction. */
void end_steps(struct step *step, const struct instruction *last);

#endif
