/* Branches, waits, barriers and messages. wave->pc is already at the next instruction. */
#include "isa/check/waitcnt.h"
#include "isa/execute/scalar.h"
#include "isa/operations.h"

#include <stdatomic.h>

/* From LLVM's SIDefines.h. */
enum {
	MSG_INTERRUPT = 1,
	MSG_DEALLOC_VGPRS = 3, /* gfx11 */
	MSG_GET_DOORBELL = 10, /* gfx9 and gfx10 */
	MSG_RTN_GET_DOORBELL = 128,
	MSG_RTN_GET_TMA = 130,
	MSG_RTN_GET_REALTIME = 131,
	MSG_RTN_GET_TBA = 133,
	MSG_RTN_GET_SE_AID_ID = 135 /* gfx12 */
};

#define SETHALT_FATAL 4
#define GPR_INDEX_MASK 0xffU
#define GPR_INDEX_ENABLES 0xf000U

ALWAYS_INLINE bool holds(const struct wave *wave, enum condition condition)
{
	switch (condition) {
	case IF_SCC0:
		return !wave->scc;
	case IF_SCC1:
		return wave->scc;
	case IF_VCCZ:
		return !lane_mask(wave, REG_VCC);
	case IF_VCCNZ:
		return lane_mask(wave, REG_VCC);
	case IF_EXECZ:
		return !active_lanes(wave);
	case IF_EXECNZ:
		return active_lanes(wave);
	default:
		return condition == ALWAYS;
	}
}

INSTRUCTION(nothing, none, none, none, none, 0)
{
}

INSTRUCTION(branch, none, none, none, none, 0)
{
	if (holds(core->wave, in->alu[0].kind))
		core->wave->pc += 4 * (int64_t)in->immediate;
}

#define BRANCH_STEP(name, condition)                                           \
	static STEP_FUNCTION(name)                                             \
	{                                                                      \
		return holds(wave, condition) ? go_to_target(core, wave, step) \
					      : next_step(core, wave, step);   \
	}

BRANCH_STEP(branch_always, ALWAYS)
BRANCH_STEP(branch_if_scc0, IF_SCC0)
BRANCH_STEP(branch_if_scc1, IF_SCC1)
BRANCH_STEP(branch_if_vccz, IF_VCCZ)
BRANCH_STEP(branch_if_vccnz, IF_VCCNZ)
BRANCH_STEP(branch_if_execz, IF_EXECZ)
BRANCH_STEP(branch_if_execnz, IF_EXECNZ)

void plan_branch(struct plan *plan)
{
	static step_function *const branches[] = {
		[ALWAYS] = branch_always,	[IF_SCC0] = branch_if_scc0,
		[IF_SCC1] = branch_if_scc1,	[IF_VCCZ] = branch_if_vccz,
		[IF_VCCNZ] = branch_if_vccnz,	[IF_EXECZ] = branch_if_execz,
		[IF_EXECNZ] = branch_if_execnz,
	};
	const struct instruction *in = plan->in;

	if (in->execute == execute_branch && in->alu[0].kind != NEVER)
		set_target(add_step(plan, branches[in->alu[0].kind]),
			   end_of(in) + 4 * (int64_t)in->immediate);
}

static void jump(struct wave *wave, uint64_t target)
{
	wave->pc = target & low_bits(48) & ~UINT64_C(3);
}

INSTRUCTION(get_pc, u64, none, none, none, 0)
{
	write_scalar(core->wave, in->alu[0].result, core->wave->pc, true);
}

/* A trap handler may use a call just to get an address, and never return from it. */
static void note_call(struct wave *wave)
{
	if (wave->call_depth < REMEMBERED_CALLS && !is_in_handler(wave))
		wave->returns[wave->call_depth++] = wave->pc;
}

/* Long branches and tail calls are such jumps too, but only a return goes where a call ended. */
INSTRUCTION(set_pc, none, u64, none, none, 0)
{
	struct wave *wave = core->wave;

	jump(wave, read_scalar(wave, &in->alu[0].sources[0]));
	for (unsigned depth = wave->call_depth; depth--;) {
		if (wave->returns[depth] == wave->pc) {
			wave->call_depth = depth;
			return;
		}
	}
}

INSTRUCTION(swap_pc, u64, u64, none, none, 0)
{
	const uint64_t target = read_scalar(core->wave, &in->alu[0].sources[0]);

	execute_get_pc(core, in);
	note_call(core->wave);
	jump(core->wave, target);
}

INSTRUCTION(call, u64, i32, none, none, 0)
{
	execute_get_pc(core, in);
	note_call(core->wave);
	core->wave->pc += 4 * (int64_t)in->immediate;
}

INSTRUCTION(end_program, none, none, none, none, 0)
{
	struct wave *wave = core->wave;
	const uint32_t cause = core->target->causes.wave_end;

	if (UNLIKELY(wave->mode & MODE_TRAP_AT_END) && cause && can_trap(wave)) {
		wave->pc = in->address;
		raise_exception(core, cause);
		return;
	}
	wave->ended = true;
	core->stop = STOP_ENDED;
}

bool begins_the_end(const struct target *target, const struct instruction *in)
{
	const struct family *family = target->family;

	if (in->execute == op_send_message.execute && family->has_returning_messages)
		return bits_at(in->words[0], 0, family->message_bits) == MSG_DEALLOC_VGPRS;
	return in->execute == op_end_program.execute;
}

INSTRUCTION(barrier, none, none, none, none, 0)
{
	core->wave->status |= STATUS_IN_BARRIER;
	core->stop = STOP_BARRIER;
}

INSTRUCTION(sleep, none, none, none, none, 0)
{
	core->stop = STOP_SLEEPING;
}

INSTRUCTION(sleep_by_operand, none, u32, none, none, 0)
{
	execute_sleep(core, in);
}

INSTRUCTION(set_halt, none, none, none, none, 0)
{
	struct wave *wave = core->wave;
	const uint32_t bit = in->words[0] & SETHALT_FATAL ? STATUS_FATAL_HALT : STATUS_HALT;

	wave->status = merge_bits(wave->status, bit_at(in->words[0], 0) ? bit : 0, bit);
	core->stop = STOP_RESCHEDULE;
}

INSTRUCTION(set_priority, none, none, none, none, ONLY_COMPUTES)
{
	core->wave->status =
		merge_bits(core->wave->status, in->words[0] << 3, STATUS_USER_PRIORITY);
}

INSTRUCTION(wait, none, none, none, none, 0)
{
	wait_for_loads(core->wave, COUNTER_VM, in->allowed[COUNTER_VM]);
	wait_for_loads(core->wave, COUNTER_LGKM, in->allowed[COUNTER_LGKM]);
}

/* The opcode's kind is the counter. */
INSTRUCTION(wait_for_counter, none, none, none, none, 0)
{
	wait_for_loads(core->wave, in->opcode->kind, bits_at(in->words[0], 0, 6));
}

/* The same, with a register that is added to the count. */
INSTRUCTION(wait_for_one, none, u32, u32, none, 0)
{
	const uint32_t added = read_scalar(core->wave, &in->alu[0].sources[1]);

	wait_for_loads(core->wave, in->opcode->kind, bits_at(in->words[0] + added, 0, 6));
}

INSTRUCTION(wait_for_all, none, none, none, none, 0)
{
	wait_for_all_loads(core->wave);
}

static void refuse_message(struct core *core, const struct instruction *in, unsigned message)
{
	break_rule(core, in, "message %u is not simulated", message);
}

static void send_interrupt(struct core *core, const struct instruction *in)
{
	const struct wave *wave = core->wave;

	if (core->target->family->m0_needs_wait_state && wave->after_m0_write == in->address)
		break_named_rule(
			core, in, ISA_RULE_M0_HAZARD,
			"it follows a write of m0 at once, so hardware may send the old value. Put an s_nop between them");
	if (core->stop != STOP_BROKEN_RULE)
		core->callbacks->interrupt(core->context, wave->sgpr[REG_M0],
					   wave->status & STATUS_PRIV);
}

INSTRUCTION(send_message, none, none, none, none, 0)
{
	const struct family *family = core->target->family;
	const unsigned message = bits_at(in->words[0], 0, family->message_bits);
	struct wave *wave = core->wave;

	if (message == MSG_INTERRUPT) {
		send_interrupt(core, in);
	} else if (message == MSG_DEALLOC_VGPRS && family->has_returning_messages) {
		wave->status |= STATUS_NO_VGPRS;
	} else if (message == MSG_GET_DOORBELL && !family->has_returning_messages) {
		wave->doorbell_due = core->doorbell_delay;
		if (!wave->doorbell_due)
			set_scalar_pair(wave, REG_EXEC, core->doorbell_reply);
		core->stop = STOP_RESCHEDULE;
	} else {
		refuse_message(core, in, message);
	}
}

INSTRUCTION(send_message_and_halt, none, none, none, none, 0)
{
	execute_send_message(core, in);
	core->wave->status |= STATUS_HALT;
	if (!core->stop)
		core->stop = STOP_RESCHEDULE;
}

static void ask_by_message(struct core *core, const struct instruction *in)
{
	const unsigned message = bits_at(in->words[0], 0, 8);
	const struct register_use result = { .first = in->alu[0].result,
					     .count = registers_of(in->opcode->operation->result) };
	uint64_t reply;

	if (message == MSG_RTN_GET_DOORBELL) {
		reply = core->doorbell_reply;
	} else if (message == MSG_RTN_GET_REALTIME) {
		reply = core->callbacks->clock(core->context);
	} else if (message == MSG_RTN_GET_TMA || message == MSG_RTN_GET_TBA) {
		reply = 0; /* the kernel's own, which are nowhere in the simulated address space */
	} else if (message == MSG_RTN_GET_SE_AID_ID && (core->target->instruction_set & GFX12)) {
		reply = engine_of(core->group);
	} else {
		refuse_message(core, in, message);
		return;
	}
	write_scalar(core->wave, result.first, reply, result.count == 2);
	expect_scalar_result(core, in, result);
}

INSTRUCTION(ask_b32, u32, none, none, none, 0)
{
	ask_by_message(core, in);
}

INSTRUCTION(ask_b64, u64, none, none, none, 0)
{
	ask_by_message(core, in);
}

/* Caches are not simulated, but the host's own reordering must not get past their control. */
INSTRUCTION(fence, none, none, none, none, 0)
{
	atomic_thread_fence(memory_order_seq_cst);
	if (in->opcode->format == MUBUF && core->target->family->stores_count_as_vm)
		count_access(core->wave, COUNTER_VM);
}

/* The waves of a work-group run on one thread, so they see each other's accesses in order. */
INSTRUCTION(group_fence, none, none, none, none, ONLY_COMPUTES)
{
}

INSTRUCTION(write_back, none, none, none, none, 0)
{
	execute_fence(core, in);
	core->callbacks->write_back(core->context);
}

INSTRUCTION(invalidate, none, none, none, none, 0)
{
	execute_fence(core, in);
	if (in->transfer.system_scope)
		core->callbacks->refresh(core->context);
}

/* gfx12's. The caches below system scope are those of one GPU, whose waves share memory here. */
INSTRUCTION(control_cache, none, none, none, none, 0)
{
	const unsigned kind = in->opcode->kind;

	execute_fence(core, in);
	if (in->transfer.system_scope && (kind & WRITES_BACK))
		core->callbacks->write_back(core->context);
	if (in->transfer.system_scope && (kind & INVALIDATES))
		core->callbacks->refresh(core->context);
	if (kind == INVALIDATES)
		count_access(core->wave, COUNTER_VM);
}

/*
 * gfx9 indexes VGPRs by M0: the offset in its low byte, and which operands take it in bits 15:12.
 */
INSTRUCTION(set_gpr_index, none, u32, none, none, 0)
{
	uint32_t *m0 = &core->wave->sgpr[REG_M0];

	*m0 = merge_bits(*m0, read_scalar(core->wave, &in->alu[0].sources[0]), GPR_INDEX_MASK);
}

INSTRUCTION(set_gpr_index_mode, none, none, none, none, 0)
{
	uint32_t *m0 = &core->wave->sgpr[REG_M0];

	*m0 = merge_bits(*m0, in->words[0] << 12, GPR_INDEX_ENABLES);
}

INSTRUCTION(start_gpr_indexing, none, u32, none, none, 0)
{
	uint32_t *m0 = &core->wave->sgpr[REG_M0];

	execute_set_gpr_index(core, in);
	*m0 = merge_bits(*m0, in->words[0] << 4, GPR_INDEX_ENABLES);
	core->wave->mode |= MODE_GPR_INDEX;
}

INSTRUCTION(stop_gpr_indexing, none, none, none, none, 0)
{
	core->wave->mode &= ~MODE_GPR_INDEX;
}
