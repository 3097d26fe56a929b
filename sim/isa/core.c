/* The interpreter's loop: follow the decoded instructions, check each, execute it. */
#include "isa/core.h"
#include "isa/check/trace.h"
#include "isa/check/waitcnt.h"
#include "isa/code_cache.h"
#include "isa/decode/decode.h"
#include "isa/observer.h"

#include <stdatomic.h>

#define NO_STRETCH UINT64_MAX /* as its last address: none of its instructions has run yet */

/* Nearly always the instruction that followed last time, so the cache is seldom asked. */
ALWAYS_INLINE const struct instruction *successor(struct core *core, const struct instruction *in,
						  uint64_t pc)
{
	const struct instruction *_Atomic *links = ((struct instruction *)in)->successors;
	const struct instruction *next = atomic_load_explicit(&links[0], memory_order_acquire);

	if (LIKELY(next && next->address == pc))
		return next;
	next = atomic_load_explicit(&links[1], memory_order_acquire);
	if (next && next->address == pc)
		return next;
	next = code_cache_find(core);
	const uint64_t usual = in->address + in->length + 4 * in->idle_followers;

	atomic_store_explicit(&links[pc != usual], next, memory_order_release);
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

static void count_opcodes(struct core *core, const struct instruction *in)
{
	if (!core->opcode_counts || !in->opcode)
		return;
	core->opcode_counts[in->opcode - opcodes]++;
	if (in->second_opcode)
		core->opcode_counts[in->second_opcode - opcodes]++;
}

ALWAYS_INLINE void call_directly(struct wave *wave, const struct instruction *in,
				 const struct direct_call *call, bool is_wave64)
{
	const uint64_t carries =
		is_wave64 ? scalar_pair(wave, call->carry_in) : wave->sgpr[call->carry_in];

	call->function(
		rows_at(wave, in, true, call->result),
		rows_at(wave, in, call->in_wave[0], call->sources[0]),
		rows_at(wave, in, call->in_wave[1], call->sources[1]),
		rows_at(wave, in, call->in_wave[2], call->sources[2]),
		(struct lane_inputs){ carries, wave->mode, call->kind, false, is_wave64, false });
}

/*
 * An indirect call is the dearest part of most instructions, so the commonest ones make only one.
 */
ALWAYS_INLINE void execute(struct core *core, struct wave *wave, const struct instruction *in,
			   bool is_wave64)
{
	if (!in->is_direct || !is_straight(wave, in, is_wave64)) {
		in->execute(core, in);
		return;
	}
	if (in->alu_count > 0)
		call_directly(wave, in, &in->direct_calls[0], is_wave64);
	if (in->alu_count > 1)
		call_directly(wave, in, &in->direct_calls[1], is_wave64);
}

/* Compiled several times, so that the trace and the counts cost nothing when they are off. */
ALWAYS_INLINE uint32_t run(struct core *core, uint32_t budget, bool observed, bool in_stretches,
			   bool is_wave64)
{
	struct wave *wave = core->wave;
	const struct instruction *in = code_cache_find(core);
	struct code_stretch stretch = { wave->pc, NO_STRETCH, active_lanes(wave) };
	uint32_t executed = 0;

	while (in) {
		if (UNLIKELY((in->use_summary & wave->pending.summary) ||
			     in->vgprs_needed > wave->vgpr_count)) {
			check_registers(core, in);
			if (core->stop)
				break;
		}
		/* Skipped hints still count, so turns end at the same places as under a trace. */
		const uint32_t skipped =
			observed ? 0 : smaller_of(in->idle_followers, budget - executed - 1);
		const uint64_t next = in->address + in->length + 4 * skipped;

		wave->pc = next;
		executed += skipped;
		if (observed)
			count_opcodes(core, in);
		if (observed && core->tells_instructions)
			observe_instruction(core, in);
		if (observed && core->traced)
			execute_traced(core, in);
		else
			execute(core, wave, in, is_wave64);
		stretch.last = skipped ? next - 4 : in->address;
		if (in_stretches && (wave->pc != next || active_lanes(wave) != stretch.exec)) {
			observe_stretch(core, stretch);
			stretch = (struct code_stretch){ wave->pc, NO_STRETCH, active_lanes(wave) };
		}
		if (UNLIKELY(++executed == budget || core->stop || (observed && wave->late.raised)))
			break;
		in = successor(core, in, wave->pc);
	}
	if (in_stretches && stretch.last != NO_STRETCH)
		observe_stretch(core, stretch);
	return executed;
}

static uint32_t run_one(struct core *core)
{
	return run(core, 1, true, core->tells_stretches, core->wave->lanes == 64);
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
		return run_one(core);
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
	const uint32_t executed = run_one(core);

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
	else if (core->traced || core->opcode_counts || core->tells_instructions)
		executed = run(core, budget, true, core->tells_stretches, wave->lanes == 64);
	else if (core->tells_stretches)
		executed = run(core, budget, false, true, wave->lanes == 64);
	else if (wave->lanes == 64)
		executed = run(core, budget, false, false, true);
	else
		executed = run(core, budget, false, false, false);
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
