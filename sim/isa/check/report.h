/* The words in which the core speaks of registers, instructions and waves. For any thread. */
#ifndef SIM_ISA_CHECK_REPORT_H
#define SIM_ISA_CHECK_REPORT_H

#include "isa/core.h"

struct short_text {
	char text[112];
};

/* "v3", "ttmp2", "vcc_lo" */
struct short_text register_name(unsigned reg);

/* "v_add_f32 [02000501]" */
struct short_text instruction_name(const struct instruction *in);

/* "wave 1 of group (3, 0, 0)" */
struct short_text wave_name(const struct group_state *group, const struct wave *wave);

#endif
