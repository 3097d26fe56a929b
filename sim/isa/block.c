/* Decides where a block ends, and lists its steps. */
#include "isa/block.h"
#include "isa/check/waitcnt.h"
#include "isa/code_cache.h"
#include "isa/observer.h"
#include "isa/operations.h"

#include <string.h>

static bool is_hint(const struct instruction *in)
{
	return in->execute == op_nothing.execute && in->opcode->format == SOPP &&
	       !(in->opcode->flags & WAITS);
}

static bool is_wait(const struct instruction *in)
{
	return in->execute == op_wait.execute || in->execute == op_wait_for_counter.execute;
}

/* It holds with the usual MODE. */
static bool only_computes(const struct instruction *in)
{
	if (in->execute == execute_on_lanes || in->execute == execute_on_scalars || is_hint(in))
		return true;
	return in->opcode && in->execute == in->opcode->operation->execute &&
	       (in->opcode->operation->traits & ONLY_COMPUTES);
}

static bool may_change_exec(const struct instruction *in)
{
	for (const struct register_use *use = in->uses; use < in->uses + in->use_count; use++)
		if (use->written && use->first < REG_EXEC + 2 && REG_EXEC < use->first + use->count)
			return true;
	return in->writes_exec || in->execute == op_s_change_exec_b32.execute ||
	       in->execute == op_s_change_exec_b64.execute ||
	       (in->opcode && in->opcode->format == SMEM && !in->steps);
}

/* Other scalar instructions may change MODE, and what follows a jump need not be code. */
static bool lets_block_go_on(const struct instruction *in)
{
	if (in->execute == op_branch.execute)
		return in->alu[0].kind != ALWAYS && in->immediate >= 0;
	return in->opcode && (in->opcode->format > SOPP || only_computes(in) || is_wait(in) ||
			      in->execute == op_nothing.execute);
}

/*
 * The block also ends before an instruction that may touch what it has loaded since its last wait.
 * Code that cannot be fetched ends it too, and faults only once a wave gets there.
 */
static unsigned follow_code(struct core *core, const struct instruction *found[LONGEST_BLOCK])
{
	const struct instruction *in = code_cache_find(core);
	register_set loaded = 0;
	unsigned length = 0;

	while (in && !(in->use_summary & loaded)) {
		found[length++] = in;
		if (length == LONGEST_BLOCK || !lets_block_go_on(in))
			break;
		if (is_wait(in))
			loaded = 0;
		else if (!only_computes(in))
			loaded |= in->result_summary;
		in = code_cache_peek(core, end_of(in));
	}
	return core->stop ? 0 : length;
}

/* If what follows may touch a register that is still being loaded, the wave leaves the block. */
static STEP_FUNCTION(wait_and_check)
{
	register_set used;

	if (!wave->pending.summary)
		return next_step(core, wave, step);
#pragma GCC unroll 3
	for (enum counter counter = 0; counter < COUNTERS; counter++)
		wait_for_loads(wave, counter, step->wait.allowed[counter]);
	memcpy(&used, step->wait.use_summary, sizeof(used));
	if (LIKELY(!(used & wave->pending.summary)))
		return next_step(core, wave, step);
	wave->pc = end_of(step->in);
	return step;
}

static STEP_FUNCTION(run_alone)
{
	wave->pc = end_of(step->in);
	execute_alone(core, step->in);
	return next_step_if_undisturbed(core, wave, step);
}

static STEP_FUNCTION(tell_and_run)
{
	wave->pc = end_of(step->in);
	observe_instruction(core, step->in);
	return run_alone(core, wave, step);
}

static STEP_FUNCTION(end_stretch_if_exec_changed)
{
	if (active_lanes(wave) != core->stretch.exec) {
		wave->pc = end_of(step->in);
		extend_stretch(core, step->in);
	}
	return next_step(core, wave, step);
}

static unsigned count_before_wait(const struct instruction *const *code, unsigned length)
{
	unsigned count = 0;

	while (count < length && !is_wait(code[count]))
		count++;
	return count;
}

static register_set used_before_wait(const struct instruction *const *code, unsigned length)
{
	register_set used = 0;

	for (unsigned i = count_before_wait(code, length); i--;)
		used |= code[i]->use_summary;
	return used;
}

static void plan_wait(struct plan *plan, register_set used_next)
{
	const struct instruction *in = plan->in;
	struct wait_call *call = &add_step(plan, wait_and_check)->wait;

	memcpy(call->use_summary, &used_next, sizeof(used_next));
	memset(call->allowed, ANY_NUMBER, sizeof(call->allowed));
	if (in->execute == op_wait.execute)
		memcpy(call->allowed, in->allowed, sizeof(in->allowed));
	else
		call->allowed[in->opcode->kind] = bits_at(in->words[0], 0, 6);
}

/* For the first of so many instructions. Hints, which are a third of gfx11's code, take no step. */
static void plan_in_block(struct plan *plan, enum block_kind kind,
			  const struct instruction *const *code, unsigned length)
{
	const struct instruction *in = code[0];

	plan->in = in;
	plan->count = 0;
	if ((kind & BLOCK_TELLS_INSTRUCTIONS) && listeners_of(in) && !only_computes(in)) {
		add_step(plan, tell_and_run);
	} else if (in->steps && in->mode_bits && (kind & BLOCK_FOR_ANY_MODE)) {
		add_step(plan, run_alone);
	} else if (in->steps) {
		plan->count = in->step_count;
		memcpy(plan->steps, in->steps, in->step_count * sizeof(*in->steps));
	} else if (!is_hint(in) && !is_wait(in)) {
		add_step(plan, run_generally);
	}
	if (is_wait(in))
		plan_wait(plan, used_before_wait(code + 1, length - 1));
	if ((kind & BLOCK_TELLS_STRETCHES) && length > 1 && may_change_exec(in))
		add_step(plan, end_stretch_if_exec_changed);
}

struct block *block_create(struct core *core, enum block_kind kind)
{
	const struct instruction *code[LONGEST_BLOCK];
	const unsigned length = follow_code(core, code);
	size_t step_count = 1;
	struct plan plan;

	if (!length)
		return NULL;
	for (unsigned i = 0; i < length; i++) {
		plan_in_block(&plan, kind, code + i, length - i);
		step_count += plan.count;
	}
	struct block *block =
		code_cache_allocate(core, sizeof(*block) + step_count * sizeof(struct step));

	if (!block)
		return NULL;
	struct step *step = block->steps;

	*block = (struct block){ .use_summary = used_before_wait(code, length),
				 .address = code[0]->address,
				 .before_wait = count_before_wait(code, length) ?: 1 };
	for (unsigned i = 0; i < length; i++) {
		block->mode_bits |= code[i]->mode_bits;
		if (code[i]->vgprs_needed > block->vgprs_needed)
			block->vgprs_needed = code[i]->vgprs_needed;
		plan_in_block(&plan, kind, code + i, length - i);
		for (unsigned k = 0; k < plan.count; k++, step++) {
			*step = plan.steps[k];
			step->executed = i + 1;
		}
	}
	end_steps(step, code[length - 1]);
	step->executed = length;
	return block;
}
