/* The interpreter's loop: follow the blocks of decoded instructions, check each, execute it. */
#include "isa/core.h"
#include "isa/block.h"
#include "isa/check/trace.h"
#include "isa/check/waitcnt.h"
#include "isa/code_cache.h"
#include "isa/decode/decode.h"
#include "isa/observer.h"

#include <stdatomic.h>

#define NO_STRETCH UINT64_MAX /* as its last address: none of its instructions has run yet */

/* Nearly always a block that has followed this one before, so the cache is seldom asked. */
ALWAYS_INLINE const struct block *successor(struct core *core, const struct block *block,
					    uint64_t pc)
{
	const struct block *_Atomic *link = &((struct block *)block)->successors[pc != block->end];
	const struct block *next = atomic_load_explicit(link, memory_order_acquire);

	if (UNLIKELY(!next || next->address != pc)) {
		next = code_cache_block(core);
		atomic_store_explicit(link, next, memory_order_release);
	}
	return next;
}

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

static struct code_stretch stretch_from_here(const struct wave *wave)
{
	return (struct code_stretch){ wave->pc, NO_STRETCH, active_lanes(wave) };
}

/* The wave has run the instruction at `last`, and is at `next` unless it has jumped. */
ALWAYS_INLINE void extend_stretch(struct core *core, struct code_stretch *stretch, uint64_t last,
				  uint64_t next)
{
	stretch->last = last;
	if (core->wave->pc == next && active_lanes(core->wave) == stretch->exec)
		return;
	observe_stretch(core, stretch);
	*stretch = stretch_from_here(core->wave);
}

ALWAYS_INLINE void execute(struct core *core, const struct instruction *in)
{
	if (UNLIKELY(!has_usual_mode(core->wave, in->mode_bits)))
		in->execute(core, in);
	else
		for (; in; in = in->second_half)
			in->short_cut(core, in);
}

/* Runs the start of a block with every check and hook. Returns how many instructions ran. */
static uint32_t run_one_by_one(struct core *core, const struct block *block, uint32_t count,
			       struct code_stretch *stretch)
{
	struct wave *wave = core->wave;
	uint32_t executed = 0;

	while (executed < count && may_run(core, wave, block->instructions[executed])) {
		const struct instruction *in = block->instructions[executed++];
		const uint64_t next = in->address + in->length;

		wave->pc = next;
		count_opcodes(core, in);
		if (core->tells_instructions)
			observe_instruction(core, in);
		if (core->traced)
			execute_traced(core, in);
		else
			execute(core, in);
		if (core->tells_stretches)
			extend_stretch(core, stretch, in->address, next);
		if (core->stop || wave->late.raised)
			break;
	}
	return executed;
}

/* For a block in which EXEC may change, and so a stretch end, before the last instruction. */
static void run_in_stretches(struct core *core, const struct block *block,
			     struct code_stretch *stretch)
{
	for (const struct step *step = block->steps; step < block->steps_end; step++) {
		const struct instruction *in = step->in;

		if (in == block->act && core->tells_instructions)
			observe_instruction(core, in);
		step->short_cut(core, in);
		if (active_lanes(core->wave) == stretch->exec ||
		    in->address + in->length == block->end)
			continue;
		stretch->last = in->address;
		observe_stretch(core, stretch);
		*stretch = (struct code_stretch){ in->address + in->length, NO_STRETCH,
						  active_lanes(core->wave) };
	}
}

enum watch {
	UNWATCHED,
	BY_OBSERVERS,
	ONE_BY_ONE
};

/* False if it has to go one by one. Its wait may have run then, which does no harm. */
ALWAYS_INLINE bool run_at_once(struct core *core, struct wave *wave, const struct block *block,
			       bool tells_instructions, struct code_stretch *stretch)
{
	const bool tells_act = tells_instructions && block->act;

	if (block->wait)
		block->wait->execute(core, block->wait);
	if (UNLIKELY((block->use_summary & wave->pending.summary) ||
		     block->vgprs_needed > wave->vgpr_count ||
		     !has_usual_mode(wave, block->mode_bits)))
		return false;
	if (tells_instructions && block->wait)
		observe_instruction(core, block->wait);
	wave->pc = block->end;
	if (stretch && block->changes_exec_midway) {
		run_in_stretches(core, block, stretch);
		return true;
	}
	for (const struct step *step = block->steps, *end = block->steps_end - tells_act;
	     step < end; step++)
		step->short_cut(core, step->in);
	if (tells_act) {
		observe_instruction(core, block->act);
		block->act->short_cut(core, block->act);
	}
	return true;
}

/* Compiled for each kind of watch, so that the hooks cost nothing when they are off. */
ALWAYS_INLINE uint32_t run(struct core *core, uint32_t budget, enum watch watch)
{
	struct wave *wave = core->wave;
	struct code_stretch stretch = { .last = NO_STRETCH };
	uint32_t left = budget;

	if (watch != UNWATCHED)
		stretch = stretch_from_here(wave);
	for (const struct block *block = code_cache_block(core); block;
	     block = successor(core, block, wave->pc)) {
		const bool is_whole = watch != ONE_BY_ONE && block->length <= left &&
				      !(watch == BY_OBSERVERS &&
					bit_at(core->group->followed_waves, wave->index));

		if (LIKELY(is_whole &&
			   run_at_once(core, wave, block,
				       watch == BY_OBSERVERS && core->tells_instructions,
				       watch == BY_OBSERVERS && core->tells_stretches ? &stretch
										      : NULL))) {
			left -= block->length;
			if (watch == BY_OBSERVERS && core->tells_stretches)
				extend_stretch(core, &stretch,
					       block->instructions[block->length - 1]->address,
					       block->end);
		} else {
			left -= run_one_by_one(core, block, smaller_of(block->length, left),
					       &stretch);
		}
		/* An observer's finding may have raised a trap for the debugger. */
		if (UNLIKELY(!left || core->stop || (watch != UNWATCHED && wave->late.raised)))
			break;
	}
	if (watch != UNWATCHED && stretch.last != NO_STRETCH)
		observe_stretch(core, &stretch);
	return budget - left;
}

static uint32_t run_watched(struct core *core, uint32_t budget)
{
	return run(core, budget, ONE_BY_ONE);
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
		return run_watched(core, 1);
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
	const uint32_t executed = run_watched(core, 1);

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
	if (UNLIKELY(wave->late.raised))
		executed = approach_late_trap(core);
	else if (UNLIKELY(is_stepping(wave)))
		executed = step(core);
	else if (core->traced || core->opcode_counts)
		executed = run_watched(core, budget);
	else if (core->tells_stretches || core->tells_instructions)
		executed = run(core, budget, BY_OBSERVERS);
	else
		executed = run(core, budget, UNWATCHED);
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
