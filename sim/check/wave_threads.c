/*
 * At a wave's start, EXEC alone says which lanes are work-items. Code that has a thread in each
 * lane therefore saves or narrows it. Code that simply overwrites it has no use for work-items.
 */
#include "check/wave_threads.h"
#include "isa/code_cache.h"
#include "isa/operations.h"

static bool uses_exec(const struct instruction *in, bool written)
{
	for (const struct register_use *use = in->uses; use < in->uses + in->use_count; use++)
		if (use->written == written && use->first <= REG_EXEC + 1 &&
		    REG_EXEC < use->first + use->count)
			return true;
	return false;
}

static bool saves_or_narrows_exec(const struct instruction *in)
{
	return uses_exec(in, false) || in->writes_exec ||
	       in->opcode->operation == &op_s_change_exec_b32 ||
	       in->opcode->operation == &op_s_change_exec_b64;
}

static bool moves_constant(const struct instruction *in)
{
	const struct operation *operation = in->opcode->operation;

	return (operation == &op_s_move_b32 || operation == &op_s_move_b64) &&
	       in->alu[0].sources[0].kind == CONSTANT;
}

bool are_waves_threads(struct core *core, uint64_t entry)
{
	for (const struct instruction *in = code_cache_peek(core, entry);
	     in && in->opcode && in->opcode->operation != &op_end_program;
	     in = code_cache_peek(core, in->address + in->length)) {
		if (saves_or_narrows_exec(in))
			return false;
		if (uses_exec(in, true))
			return moves_constant(in);
	}
	return false;
}
