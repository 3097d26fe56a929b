/* The interpreter's loop: follow the decoded instructions, check each, execute it. */
#include "isa/core.h"
#include "isa/check/trace.h"
#include "isa/check/waitcnt.h"
#include "isa/code_cache.h"
#include "isa/decode/decode.h"

#include <stdatomic.h>

/* Nearly always the instruction that followed last time, so the cache is seldom asked. */
ALWAYS_INLINE const struct instruction *successor(struct core *core, const struct instruction *in,
						  uint64_t pc)
{
	const struct instruction *_Atomic *links = ((struct instruction *)in)->successors;
	const struct instruction *next = atomic_load_explicit(&links[0], memory_order_acquire);

	if (next && next->address == pc)
		return next;
	next = atomic_load_explicit(&links[1], memory_order_acquire);
	if (next && next->address == pc)
		return next;
	next = code_cache_find(core);
	atomic_store_explicit(&links[pc != in->address + in->length], next, memory_order_release);
	return next;
}

static void check_registers(struct core *core, const struct instruction *in)
{
	if (in->vgprs_needed > core->wave->vgpr_count)
		break_rule(
			core, in,
			"it uses v%u, but the kernel descriptor asks for only %u VGPRs. Hardware would read v0 instead and drop writes. Raise .amdhsa_next_free_vgpr",
			in->vgprs_needed - 1, core->wave->vgpr_count);
	else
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

/* Compiled twice, so that the trace and the counts cost nothing when they are off. */
ALWAYS_INLINE uint32_t run(struct core *core, uint32_t budget, bool observed)
{
	struct wave *wave = core->wave;
	const struct instruction *in = code_cache_find(core);
	uint32_t executed = 0;

	while (in) {
		if (UNLIKELY((in->use_summary & wave->pending.summary) ||
			     in->vgprs_needed > wave->vgpr_count)) {
			check_registers(core, in);
			if (core->stop)
				break;
		}
		wave->pc = in->address + in->length;
		if (observed)
			count_opcodes(core, in);
		if (observed && core->traced)
			execute_traced(core, in);
		else
			in->execute(core, in);
		if (UNLIKELY(++executed == budget || core->stop))
			break;
		in = successor(core, in, wave->pc);
	}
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
	if (core->traced || core->opcode_counts)
		executed = run(core, budget, true);
	else
		executed = run(core, budget, false);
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
