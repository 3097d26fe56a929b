/* The calls that a stopped wave is in. A stack lasts for one call of the library. */
#ifndef HSALITE_SOURCE_STACK_H
#define HSALITE_SOURCE_STACK_H

#include "source/code.h"

/* A function that is running, with all that is inlined into it. */
struct activation {
	uint64_t pc;
	struct site *site;	/* in a caller, that of the call */
	bool has_frame_pointer; /* of its own, and known */
	bool has_stack_pointer;
	uint32_t frame_pointer;
	uint32_t stack_pointer; /* as it was when the function was called */
};

struct stack {
	hsalite_source *source;
	struct pool *pool;
	hsalite_debug_wave wave;
	uint64_t active_lanes;		  /* its EXEC, unless that has been changed for a spill */
	LIST_OF(struct activation) calls; /* from the inside out, as far as they have been needed */
	const char *cut_short;
};

/* A word of a wave: in a register, or else in a lane's scratch. */
struct cell {
	bool is_in_scratch;
	uint32_t number; /* of the register, or the address */
	uint32_t lane;
};

void stack_begin(struct stack *stack, hsalite_source *source, struct pool *pool, uint64_t wave);

/* Adds the next caller. Returns false if there is none, or none can be found. */
bool stack_unwind(struct stack *stack);

/* Where a register of the call at that depth is now. These return false unless it is certain. */
bool stack_find_register(struct stack *stack, size_t depth, uint32_t number, uint32_t lane,
			 struct cell *cell);

/* The address in a lane's scratch that the call's frame or stack pointer stands for. */
bool stack_find_base(struct stack *stack, size_t depth, uint32_t pointer, uint64_t *address);

/* The kind by which debug.h knows a register, and its number among those. */
hsalite_register register_kind(uint32_t *number);

#endif
