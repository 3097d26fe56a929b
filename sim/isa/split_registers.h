/*
 * gfx12's hardware registers. They hold what MODE, STATUS and TRAPSTS do elsewhere, in other
 * places. A wave keeps the older layout on every target, so these are views of it. For the wave's
 * owner.
 */
#ifndef SIM_ISA_SPLIT_REGISTERS_H
#define SIM_ISA_SPLIT_REGISTERS_H

#include "isa/wave.h"

/* The numbers of s_getreg and s_setreg, from LLVM's SIDefines.h. */
enum split_register {
	SPLIT_MODE = 1,
	SPLIT_STATUS = 2,
	SPLIT_STATE_PRIV = 4,
	SPLIT_EXCP_FLAG_PRIV = 17,
	SPLIT_EXCP_FLAG_USER = 18,
	SPLIT_TRAP_CTRL = 19,
	SPLIT_SCHED_MODE = 26
};

/* Where the kernel's first-level handler keeps SCHED_MODE, in ttmp11 and for a trap in ttmp1. */
#define TTMP_SCHEDULING_MODE ((struct field){ 26, 2 })

static inline uint32_t with_scheduling_mode(uint32_t ttmp, const struct wave *wave)
{
	return merge_bits(ttmp, in_field(wave->scheduling_mode, TTMP_SCHEDULING_MODE),
			  in_field(UINT32_MAX, TTMP_SCHEDULING_MODE));
}

/* This includes the number of TRAPSTS, which is gone. */
bool is_split_register(unsigned id);

uint32_t read_split_register(const struct wave *wave, unsigned id);

/* Changes the bits that a wave with this privilege may change. */
void write_split_register(struct wave *wave, unsigned id, uint32_t value, bool privileged);

#endif
