/* Decides where a block ends, and lists its steps. */
#include "isa/block.h"
#include "isa/code_cache.h"
#include "isa/operations.h"

#include <stdlib.h>

/* A wave may enter a block anywhere, and each entry has a block of its own. */
#define LONGEST_BLOCK 48

static bool is_hint(const struct instruction *in)
{
	return in->execute == op_nothing.execute && in->opcode->format == SOPP &&
	       !(in->opcode->flags & WAITS);
}

static bool is_wait(const struct instruction *in)
{
	return in->execute == op_wait.execute || in->execute == op_wait_for_counter.execute;
}

static bool writes_scalar(const struct instruction *in, unsigned first, unsigned count)
{
	for (const struct register_use *use = in->uses; use < in->uses + in->use_count; use++)
		if (use->written && use->first < first + count && first < use->first + use->count)
			return true;
	return false;
}

/* It holds with the usual MODE. A write of M0 notes the PC, for the hazard that follows it. */
static bool only_computes(const struct instruction *in)
{
	if (in->execute == execute_on_lanes || is_hint(in))
		return true;
	return in->opcode && in->execute == in->opcode->operation->execute &&
	       (in->opcode->operation->traits & ONLY_COMPUTES) && !writes_scalar(in, REG_M0, 1);
}

static bool changes_exec(const struct instruction *in)
{
	return in->writes_exec || writes_scalar(in, REG_EXEC, 2) ||
	       in->execute == op_s_change_exec_b32.execute ||
	       in->execute == op_s_change_exec_b64.execute;
}

/* Code that cannot be fetched ends the block, and faults only once a wave gets there. */
static unsigned follow_code(struct core *core, const struct instruction *found[LONGEST_BLOCK])
{
	const struct instruction *in = code_cache_find(core);
	unsigned length = 0;

	while (in && (!length || !is_wait(in))) {
		found[length++] = in;
		if (length == LONGEST_BLOCK || !(only_computes(in) || is_wait(in)))
			break;
		in = code_cache_peek(core, in->address + in->length);
	}
	return core->stop ? 0 : length;
}

static struct step *add_steps(struct step *step, const struct instruction *in)
{
	for (; in && !is_hint(in); in = in->second_half)
		*step++ = (struct step){ in->short_cut, in };
	return step;
}

struct block *block_create(struct core *core)
{
	const struct instruction *found[LONGEST_BLOCK];
	const size_t length = follow_code(core, found);
	size_t most_steps = length;

	if (!length)
		return NULL;
	for (size_t i = 0; i < length; i++)
		most_steps += found[i]->second_half != NULL;

	struct block *block = checked_allocation(
		core, calloc(1, sizeof(*block) + most_steps * sizeof(struct step) +
					length * sizeof(void *)));

	if (!block)
		return NULL;
	const struct instruction **instructions = (void *)(block->steps + most_steps);
	struct step *step = block->steps;

	for (size_t i = 0; i < length; i++) {
		const struct instruction *in = instructions[i] = found[i];

		block->use_summary |= in->use_summary;
		block->mode_bits |= in->mode_bits;
		if (in->vgprs_needed > block->vgprs_needed)
			block->vgprs_needed = in->vgprs_needed;
		block->changes_exec_midway |= i + 1 < length && changes_exec(in);
		if (is_wait(in))
			block->wait = in;
		else
			step = add_steps(step, in);
	}
	block->length = length;
	if (!only_computes(found[length - 1]) && !is_wait(found[length - 1]))
		block->act = found[length - 1];
	block->address = found[0]->address;
	block->end = found[length - 1]->address + found[length - 1]->length;
	block->steps_end = step;
	block->instructions = instructions;
	return block;
}
