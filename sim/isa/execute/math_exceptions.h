/* The exceptions of floating-point arithmetic. For the thread that owns the core. */
#ifndef SIM_ISA_EXECUTE_MATH_EXCEPTIONS_H
#define SIM_ISA_EXECUTE_MATH_EXCEPTIONS_H

#include "isa/core.h"

/*
 * Notes in TRAPSTS what the operation is about to raise in the active lanes, and raises a trap if
 * MODE enables any of that. It is slow, so call it only while MODE enables something.
 */
void check_math(struct core *core, const struct instruction *in, const struct alu *alu,
		lane_row *const sources[3], struct lane_inputs inputs, uint64_t active);

#endif
