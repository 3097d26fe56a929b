/*
 * gfx12's barrier, in two steps: a wave signals, goes on, and later waits until all have signalled.
 * The waves only count here. schedule/group.c completes the barrier between their turns.
 */
#include "isa/check/waitcnt.h"
#include "isa/operations.h"

/* From "Barriers" in AMD's RDNA4 guide. */
enum {
	NULL_BARRIER = 0,
	GROUP_BARRIER = -1,
	TRAP_BARRIER = -2
};

/* Whether the instruction has a barrier to act on. A group of one wave has none. */
static bool finds_barrier(struct core *core, const struct instruction *in, int32_t number)
{
	const uint32_t status = core->wave->status;

	if (number == NULL_BARRIER || (number == TRAP_BARRIER && !(status & STATUS_PRIV)))
		return false;
	if (number != GROUP_BARRIER)
		break_rule(core, in, "barrier %d is not simulated, only the work-group's, -1",
			   number);
	return number == GROUP_BARRIER && (status & STATUS_IN_GROUP);
}

static int32_t barrier_number(const struct wave *wave, const struct instruction *in)
{
	const struct operand *source = &in->alu[0].sources[0];
	const uint32_t value = read_scalar(wave, source);

	return (int32_t)(source->kind == SCALAR ? bits_at(value, 0, 5) : value);
}

/* Returns whether this is the first signal since the barrier was last complete. */
static bool signal_barrier(struct core *core, const struct instruction *in)
{
	struct group_state *group = core->group;

	if (!finds_barrier(core, in, barrier_number(core->wave, in)))
		return false;
	if (++group->barrier_signals >= group->barrier_members)
		core->stop = STOP_RESCHEDULE;
	return group->barrier_signals == 1;
}

INSTRUCTION(barrier_signal, none, i32, none, none, 0)
{
	signal_barrier(core, in);
}

INSTRUCTION(barrier_signal_is_first, none, i32, none, none, 0)
{
	core->wave->scc = signal_barrier(core, in);
}

INSTRUCTION(barrier_wait, none, none, none, none, 0)
{
	struct wave *wave = core->wave;

	if (!finds_barrier(core, in, in->immediate))
		return;
	if (wave->status & STATUS_BARRIER_COMPLETE)
		wave->status &= ~STATUS_BARRIER_COMPLETE;
	else
		op_barrier.execute(core, in);
}

INSTRUCTION(get_barrier_state, u32, i32, none, none, 0)
{
	const struct register_use result = { .first = in->alu[0].result, .count = 1 };
	const bool is_there = finds_barrier(core, in, barrier_number(core->wave, in));

	write_scalar(core->wave, result.first, is_there ? barrier_state(core->group) : 0, false);
	expect_scalar_result(core, in, result);
}
