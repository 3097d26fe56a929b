/* The interpreter's loop: find the block at the PC, check it, and run its steps. */
#include "isa/core.h"
#include "isa/block.h"
#include "isa/check/trace.h"
#include "isa/check/waitcnt.h"
#include "isa/code_cache.h"
#include "isa/decode/decode.h"
#include "isa/observer.h"

static void check_registers(struct core *core, const struct instruction *in)
{
	if (in->vgprs_needed > core->wave->vgpr_count)
		break_named_rule(
			core, in, ISA_RULE_VGPR_COUNT,
			"it uses v%u, but the kernel descriptor asks for only %u VGPRs. Hardware would read v0 instead and drop writes. Raise .amdhsa_next_free_vgpr",
			in->vgprs_needed - 1, core->wave->vgpr_count);
	if (!core->stop)
		check_pending_loads(core, in);
}

ALWAYS_INLINE bool may_run(struct core *core, const struct wave *wave, const struct instruction *in)
{
	if (LIKELY(!(in->use_summary & wave->pending.summary) &&
		   in->vgprs_needed <= wave->vgpr_count))
		return true;
	check_registers(core, in);
	return !core->stop;
}

static void count_opcodes(struct core *core, const struct instruction *in)
{
	if (!core->opcode_counts || !in->opcode)
		return;
	core->opcode_counts[in->opcode - opcodes]++;
	if (in->second_opcode)
		core->opcode_counts[in->second_opcode - opcodes]++;
}

/* Runs at most so many instructions, with every check and hook. Returns how many ran. */
static uint32_t run_one_by_one(struct core *core, uint32_t count)
{
	struct wave *wave = core->wave;
	uint32_t executed = 0;

	while (executed < count) {
		const struct instruction *in = code_cache_find(core);

		if (!in || !may_run(core, wave, in))
			break;
		executed++;
		wave->pc = end_of(in);
		count_opcodes(core, in);
		if (core->tells_instructions)
			observe_instruction(core, in);
		if (core->traced)
			execute_traced(core, in);
		else
			execute_alone(core, in);
		if (core->tells_stretches)
			extend_stretch(core, in);
		if (core->stop || wave->late.raised)
			break;
	}
	return executed;
}

ALWAYS_INLINE bool is_beyond_doubt(const struct block *block, const struct wave *wave)
{
	return !(block->use_summary & wave->pending.summary) &&
	       block->vgprs_needed <= wave->vgpr_count;
}

/* Compiled with and without observers, so that the hooks cost nothing when they are off. */
ALWAYS_INLINE uint32_t run_blocks(struct core *core, uint32_t budget, bool is_observed)
{
	struct wave *wave = core->wave;
	const enum block_kind kind = block_kind_for(core);
	uint32_t executed = 0;

	while (executed + LONGEST_BLOCK <= budget && !core->stop) {
		if (is_observed && has_caught_attention(core)) {
			if (wave->late.raised)
				break;
			executed += run_one_by_one(core, 1);
			continue;
		}
		const struct block *block = code_cache_block(core, kind);

		if (UNLIKELY(block && !has_usual_mode(wave, block->mode_bits)))
			block = code_cache_block(core, kind | BLOCK_FOR_ANY_MODE);
		if (UNLIKELY(!block))
			break;
		if (UNLIKELY(!is_beyond_doubt(block, wave))) {
			executed += run_one_by_one(core, block->before_wait);
			continue;
		}
		const struct step *last = block->steps->run(core, wave, block->steps);

		executed += last->executed;
		if (is_observed && core->tells_stretches)
			extend_stretch(core, last->in);
	}
	return executed;
}

/* Any wait counts, whatever it waits for. A wave also waits for its accesses before it ends. */
static bool waits_for_memory(const struct instruction *in)
{
	return in->opcode && (in->opcode->flags & WAITS);
}

/* One more instruction, or the trap. */
static uint32_t approach_late_trap(struct core *core)
{
	struct late_trap *late = &core->wave->late;
	const struct instruction *in = late->delay ? code_cache_find(core) : NULL;

	if (in && !waits_for_memory(in)) {
		late->delay--;
		return run_one_by_one(core, 1);
	}
	if (!core->stop)
		core->stop = STOP_EXCEPTION;
	return 0;
}

/*
 * The trap comes before any further instruction, so after a barrier it comes once that is passed.
 */
static uint32_t step(struct core *core)
{
	const struct wave *wave = core->wave;
	const uint32_t executed = run_one_by_one(core, 1);

	if (!wave->ended && can_trap(wave) && core->stop != STOP_EXCEPTION)
		raise_late(core, core->target->causes.step, AT_ONCE);
	return executed;
}

enum stop core_run(struct core *core, uint32_t budget)
{
	struct wave *wave = core->wave;
	const uint32_t doorbell_due = wave->doorbell_due;
	uint32_t executed;

	if (doorbell_due)
		budget = smaller_of(budget, doorbell_due);
	core->stop = STOP_NONE;
	if (core->tells_stretches)
		begin_stretch(core);
	if (UNLIKELY(wave->late.raised))
		executed = approach_late_trap(core);
	else if (UNLIKELY(is_stepping(wave)))
		executed = step(core);
	else if (budget < LONGEST_BLOCK || core->traced || core->opcode_counts)
		executed = run_one_by_one(core, budget);
	else if (core->observed)
		executed = run_blocks(core, budget, true);
	else
		executed = run_blocks(core, budget, false);
	if (core->tells_stretches && core->stretch.last != NO_STRETCH)
		observe_stretch(core, &core->stretch);
	core->executed += executed;
	if (doorbell_due) {
		wave->doorbell_due = doorbell_due - executed;
		if (!wave->doorbell_due)
			set_scalar_pair(wave, REG_EXEC, core->doorbell_reply);
	}
	if (core->stop == STOP_EXCEPTION)
		enter_trap(core, 0);
	return core->stop;
}
