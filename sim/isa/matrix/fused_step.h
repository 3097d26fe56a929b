/* How a step's sum of products meets C: points 2 and 3 in fused_sums.c. Pure functions. */
#ifndef SIM_ISA_MATRIX_FUSED_STEP_H
#define SIM_ISA_MATRIX_FUSED_STEP_H

#include "isa/matrix/split.h"

#define KEPT_BITS 24
#define EXTRA_BITS 8 /* that the sum of the products keeps beyond those */
#define LEAST_EXPONENT (-126)
#define MATRIX_NAN 0xffc00000U

ALWAYS_INLINE i32 shift_down(i32 value, i32 distance)
{
	return value >> SMALLER((u32)distance, 31);
}

/* Ones from the highest set bit of a byte on down. */
ALWAYS_INLINE i32 fill_byte_down(i32 byte)
{
	byte |= byte >> 1;
	byte |= byte >> 2;
	return byte | byte >> 4;
}

/* It is (whole + extra / 2^EXTRA_BITS) 2^(exponent - KEPT_BITS), and has yet to be rounded. */
struct step_sum {
	i32 whole, extra, exponent;
};

/* The products' sum counts in units of 2^(exponent - KEPT_BITS). */
ALWAYS_INLINE struct step_sum add_dot(u32 c, i32 units, i32 exponent, i32 furthest)
{
	const i32 c_field = (i32)(c >> 23 & 0xff);
	const i32 c_exponent = LARGER(c_field, 1) - 127;
	const i32 c_magnitude = (i32)((c & 0x7fffff) | (c_field ? 0x800000 : 0)) << 1;
	const i32 top = LARGER(exponent, c_exponent);
	const i32 c_units = shift_down(c & F32_SIGN ? -c_magnitude : c_magnitude, top - c_exponent);
	const i32 distance = top - exponent;
	const i32 whole = shift_down(units, distance) + (top - c_exponent > furthest ? 0 : c_units);
	const u32 extra = (u32)shift_down(units, LARGER(distance - EXTRA_BITS, 0))
			  << LARGER(EXTRA_BITS - distance, 0);
	/* What lies beyond 32 significant bits. A denormal counts from the least exponent. */
	const i32 excess =
		fill_byte_down((whole ^ whole >> 31) >> KEPT_BITS) | (top == LEAST_EXPONENT);

	return (struct step_sum){ whole, (i32)(extra & 0xff & ~(u32)excess), top };
}

ALWAYS_INLINE u32 unless_c_is_special(u32 c, u32 sum)
{
	const u32 special = (c & ~F32_SIGN) > F32_EXPONENT ? MATRIX_NAN : c;

	return is_finite_word(c) ? sum : special;
}

#endif
