/*
 * The s_waitcnt rule. A load's value is in its register at once, but the wave may not touch that
 * register until a wait has covered the load. For the thread that owns the wave.
 */
#ifndef SIM_ISA_CHECK_WAITCNT_H
#define SIM_ISA_CHECK_WAITCNT_H

#include "isa/core.h"

/* Counts an access that completes in order with the others of its counter. */
static inline void count_access(struct wave *wave, enum counter counter)
{
	wave->pending.issued[counter]++;
}

/* The access that was just counted writes these registers. One out of order is not counted. */
void expect_result(struct wave *wave, const struct instruction *in, struct register_use registers,
		   enum counter counter, bool out_of_order);

/* Scalar loads and the replies to messages come back in any order. */
static inline enum counter scalar_counter(const struct target *target)
{
	return target->family->has_split_counters ? COUNTER_KM : COUNTER_LGKM;
}

static inline void expect_scalar_result(struct core *core, const struct instruction *in,
					struct register_use registers)
{
	expect_result(core->wave, in, registers, scalar_counter(core->target), true);
}

/* Waits until at most so many accesses are outstanding on the counter. */
void wait_for_loads(struct wave *wave, enum counter counter, uint32_t allowed);

static inline void wait_for_all_loads(struct wave *wave)
{
	wave->pending.count = 0;
	wave->pending.summary = 0;
}

/* Breaks the rule if the instruction touches a register whose load is outstanding. */
void check_pending_loads(struct core *core, const struct instruction *in);

#endif
