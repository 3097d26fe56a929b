/*
 * Where the GPU's floating-point results depart from the host's: which NaN comes out, what counts
 * as too small to keep, and the output modifiers. The facts are from AMD's captures on a Radeon Pro
 * W7900 (ROCm/rocm-systems, rocjitsu's valu_fp_mode_test.cpp). For any thread.
 */
#ifndef SIM_ISA_EXECUTE_RESULTS_H
#define SIM_ISA_EXECUTE_RESULTS_H

#include "isa/execute/floats.h"

ALWAYS_INLINE bool flushes(u32 mode, enum type type, unsigned keep)
{
	return is_float(type) &&
	       !(mode >> (type == TYPE_f32 ? MODE_DENORM_SINGLE : MODE_DENORM_DOUBLE) & keep);
}

/*
 * Finishes a lane function's work from a lane on, and gives no carries. Each NaN becomes that of
 * the first source that is one, or else the default NaN.
 */
u64 compute_with_nans(lane_row *result, lane_row *a, lane_row *b, lane_row *c,
		      struct lane_inputs inputs, const struct operation *operation,
		      lane_function *function, unsigned first_lane);

/* These two change the result in the given lanes, and round as the host is set to. */

/* Flushes a result that reached the smallest normal number only by rounding as a denormal. */
void flush_tiny_results(const struct operation *operation, lane_row *const sources[3], u32 mode,
			u64 lanes, lane_row *result);

/* OMOD and then CLAMP, on a result that is rounded and flushed already. */
void apply_output_modifiers(const struct alu *alu, u32 mode, u64 lanes, lane_row *result);

#endif
