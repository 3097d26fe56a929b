/*
 * Factors for the sums that work in fixed point. The first word is a significand, as an f32 below
 * 2, and the second its exponent, so that no product is out of range. Pure functions.
 */
#ifndef SIM_ISA_MATRIX_SPLIT_H
#define SIM_ISA_MATRIX_SPLIT_H

#include "isa/matrix/sums.h"

/*
 * A zero has an exponent that is never the largest. An infinity has one that makes every product
 * overflow, and so has a NaN, whose significand is 0 like that of infinity times zero.
 */
#define ZERO_EXPONENT (-1024)
#define SPECIAL_EXPONENT 8192

/* Masks stand in for conditions, which gcc would turn into branches here. */
ALWAYS_INLINE void split_prepare(lane_row *factor, struct factor_format format,
				 struct sum_rules rules)
{
	const unsigned sign_position = format.bits - format.ignored_bits - 1;
	const i32 sign = 1 << sign_position;
	const i32 leading_one = 1 << format.fraction_bits;
	const i32 infinity = format.has_infinity ? sign - leading_one : sign;
	const i32 lone_nan = format.has_infinity || format.has_minus_zero ? -1 : sign;
	const i32 last_non_nan = format.has_minus_zero && !format.lacks_nan ? sign - 2 : infinity;
	const i32 least = rules.flushes ? leading_one : 1;
	const f32 last_place = single_power_of_two(-format.fraction_bits);

	FOR_ALL_LANES {
		const i32 bits = (i32)(factor[0][lane] >> format.ignored_bits);
		const i32 magnitude = bits & (sign - 1);
		const i32 binade = LARGER(magnitude >> format.fraction_bits, 1);
		const i32 digits = magnitude - ((binade - 1) << format.fraction_bits);
		const u32 zero = -(u32)(magnitude < least);
		const u32 nan = -(u32)(magnitude > last_non_nan) | -(u32)(bits == lone_nan);
		const u32 special = nan | -(u32)(magnitude == infinity);
		const u32 exponent =
			merge_bits((u32)(binade - format.bias), (u32)ZERO_EXPONENT, zero);

		factor[0][lane] = (f32_bits((f32)digits * last_place) & ~(zero | nan)) |
				  (u32)bits >> sign_position << 31;
		factor[1][lane] = merge_bits(exponent, SPECIAL_EXPONENT, special);
	}
}

/* Multiplies prepared factors by a scale of 8 bits: a biased exponent, or all ones for a NaN. */
ALWAYS_INLINE void split_scale(lane_row *restrict factor, const u32 *restrict scales)
{
	FOR_ALL_LANES {
		const i32 exponent = (i32)factor[1][lane];
		const u32 nan = -(u32)(scales[lane] == 0xff);
		const u32 ordinary =
			-(u32)(exponent != ZERO_EXPONENT && exponent != SPECIAL_EXPONENT);

		factor[0][lane] &= ~nan;
		factor[1][lane] = merge_bits(exponent + ((scales[lane] - 127) & ordinary),
					     SPECIAL_EXPONENT, nan);
	}
}

ALWAYS_INLINE f32 significand_at(const struct terms *terms, unsigned k, size_t lane)
{
	return LOAD_f32(terms->a[k]) * LOAD_f32(terms->b[k]);
}

ALWAYS_INLINE i32 exponent_at(const struct terms *terms, unsigned k, size_t lane)
{
	return (i32)(terms->a[k][1][lane] + terms->b[k][1][lane]);
}

/*
 * A product in units of 2^grid. One that is far down gets a scale that just brings it below 1, and
 * so is no denormal.
 */
ALWAYS_INLINE f32 product_on_grid(const struct terms *terms, unsigned k, size_t lane, i32 grid)
{
	const i32 scale = LARGER(exponent_at(terms, k, lane) - grid, -2);

	return significand_at(terms, k, lane) * single_power_of_two(scale);
}

#endif
