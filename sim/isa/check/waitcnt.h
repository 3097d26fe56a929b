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

/* Waits until at most so many accesses are outstanding on each counter. */
#define ANY_NUMBER UINT32_MAX
void wait_for_loads(struct wave *wave, uint32_t vm_allowed, uint32_t lgkm_allowed);

/* Breaks the rule if the instruction touches a register whose load is outstanding. */
void check_pending_loads(struct core *core, const struct instruction *in);

#endif
