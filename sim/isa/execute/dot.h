/*
 * gfx11's dot product of two pairs, which is also each step of its WMMA. It is no rounded exact
 * sum: the three terms are cut to one grid, and those whose sign is not the addend's are
 * complemented without the carry that would negate them. These facts are from AMD's captures on a
 * Radeon Pro W7900 (ROCm/rocm-systems, rocjitsu's gfx11_dot2.h and issue 12056). Pure functions,
 * which need the host to round to nearest.
 */
#ifndef SIM_ISA_EXECUTE_DOT_H
#define SIM_ISA_EXECUTE_DOT_H

#include "isa/execute/floats.h"

/* The format of the addend and the result, and then that of the factors. */
enum dot_formats {
	DOT_F32_F16,
	DOT_F32_BF16,
	DOT_F16_F16,
	DOT_BF16_BF16
};

/*
 * Takes and gives bits: a and b hold two factors each, and a 16-bit addend or result lies in the
 * low half. Of MODE, only FP16_OVFL counts.
 */
u32 gfx11_dot2(enum dot_formats formats, u32 a, u32 b, u32 addend, u32 mode);

#endif
