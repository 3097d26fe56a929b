/* What RDNA's float sums share: a total in fixed point, and its way back. Pure functions. */
#ifndef SIM_ISA_MATRIX_TOTALS_H
#define SIM_ISA_MATRIX_TOTALS_H

#include "isa/matrix/split.h"

/* The grid lies this far below the largest product's factors, or else below the addend. */
#define BITS_OF_PRODUCTS 24
#define BITS_OF_ADDEND 26

#define LEAST_HALF_EXPONENT (-14)
#define LARGEST_HALF 65504.0F

/* In units of 2^grid. */
struct total {
	i32 units, grid;
};

/* Adding a large number and taking it away again rounds to that number's last place. */
ALWAYS_INLINE u32 round_to_half(struct total total, u32 flipped_sign, f32 beyond_range)
{
	const i32 magnitude = total.units < 0 ? -total.units : total.units;
	const i32 top = (i32)(f32_bits((f32)magnitude) >> 23) - 127 + total.grid;
	const f64 large = double_power_of_two(LARGER(top, LEAST_HALF_EXPONENT) - 10 + 52);
	const f32 rounded = (f32)(magnitude * double_power_of_two(total.grid) + large - large);
	const u32 bits = f32_bits(rounded > LARGEST_HALF ? beyond_range : rounded);

	return bits ? bits | (((u32)total.units & F32_SIGN) ^ flipped_sign) : 0;
}

ALWAYS_INLINE u32 unless_special(u32 addend, u32 sum)
{
	const u32 special = (addend & ~F32_SIGN) > F32_EXPONENT ? addend | F32_QUIET : addend;

	return is_finite_word(addend) ? sum : special;
}

/* Sums of 16 bits are worked on as f32. These two leave those of other types alone. */
ALWAYS_INLINE void widen_sums(u32 *sums, enum type type)
{
	if (type == TYPE_f16 || type == TYPE_bf16x2)
		FOR_ALL_LANES
			sums[lane] = type == TYPE_f16 ? f32_bits(f32_of_half(sums[lane]))
						      : sums[lane] << 16;
}

/* The float is one that a half holds exactly. */
ALWAYS_INLINE u32 narrow_half(u32 bits)
{
	const u32 magnitude = bits & ~F32_SIGN;
	const u32 least = f32_bits(0x1p-14F);
	const u32 denormal = (u32)(i32)(f32_from_bits(SMALLER(magnitude, least)) * 0x1p24F);
	const u32 normal = (magnitude >> 13) - ((is_finite_word(bits) ? 112U : 224U) << 10);

	return (bits >> 16 & F16_SIGN) | (magnitude < least ? denormal : normal);
}

ALWAYS_INLINE void narrow_sums(u32 *sums, enum type type)
{
	if (type == TYPE_f16 || type == TYPE_bf16x2)
		FOR_ALL_LANES
			sums[lane] = type == TYPE_f16 ? narrow_half(sums[lane]) : sums[lane] >> 16;
}

#endif
