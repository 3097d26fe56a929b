/* The instructions of which fences and barriers are made. For any thread, once prepared. */
#ifndef SIM_CHECK_RACES_FENCES_H
#define SIM_CHECK_RACES_FENCES_H

#include "isa/core.h"
#include "isa/decode/decode.h"

enum fence {
	NO_FENCE,
	FENCE_RELEASE,	   /* it waits for all of the wave's stores */
	FENCE_ACQUIRE,	   /* it empties the caches that are not the whole GPU's */
	FENCE_BARRIER,	   /* the wave arrives at its group's barrier */
	FENCE_GRID_BARRIER /* it uses global wave sync */
};

/* Call before the first dispatch. */
void prepare_fences(void);

/* By row of the opcode table: 0 if no instruction of that opcode is a fence. */
extern uint8_t *fence_rows;

/* The fence that an instruction of this opcode is, if its operands fit. */
enum fence fence_of_opcode(const struct opcode *opcode);

enum fence fence_by_operands(const struct core *core, const struct instruction *in, unsigned row);

/* For an instruction that the core's wave is about to run. */
static inline enum fence fence_of(const struct core *core, const struct instruction *in)
{
	const unsigned row = in->opcode ? fence_rows[in->opcode - opcodes] : 0;

	return LIKELY(!row) ? NO_FENCE : fence_by_operands(core, in, row);
}

#endif
