/*
 * How gfx12 sums the products of 16-bit and 8-bit floats, in its matrix instructions and its dot
 * products alike. A step takes two groups, each of two 16-bit or four 8-bit products:
 *
 * 1. A group's products are rounded down, 24 bits below the largest of their exponents, and added.
 * 2. Both groups and C are rounded down to the coarsest of their grids, where C's lies 26 bits
 *    below its exponent. A C of which no bit is left counts as zero, unless the grid is very fine.
 * 3. The total is rounded to the nearest f32 or half. A bf16 is the high half of that f32.
 *
 * The facts are from AMD's captures on a Radeon AI Pro R9700 (ROCm/rocm-systems, rocjitsu), and
 * from those of rumisle/amdgpu-matrix-model on an RX 9070 XT.
 */
#include "isa/matrix/totals.h"

#include <math.h>

#define LEAST_SINGLE_EXPONENT (-126)
#define INVALID_NAN 0xffc00000U

/* What a factor that is a NaN gives, whichever NaN that is. The last two are widened. */
#define SINGLE_FACTOR_NAN 0xffc00a3dU
#define HALF_FACTOR_NAN 0xffc7a000U
#define BF16_FACTOR_NAN 0xfffd0000U

/* In units of 2^(exponent - BITS_OF_PRODUCTS). */
struct group_sum {
	_Alignas(64) i32 units[MAX_LANES];
	i32 exponent[MAX_LANES];
};

ALWAYS_INLINE i32 rounded_down(f32 value)
{
	const i32 whole = (i32)value;

	return whole - ((f32)whole > value);
}

/* Returns the largest exponent of all lanes. */
ALWAYS_INLINE i32 sum_group(struct group_sum *sum, const struct terms *terms, unsigned first,
			    unsigned size)
{
	i32 top = 0;

	FOR_ALL_LANES {
		sum->units[lane] = 0;
		sum->exponent[lane] = 2 * ZERO_EXPONENT;
	}
	for (unsigned k = first; k < first + size; k++) {
		FOR_ALL_LANES {
			sum->exponent[lane] =
				LARGER(sum->exponent[lane], exponent_at(terms, k, lane));
			top = LARGER(top, sum->exponent[lane]);
		}
	}
	for (unsigned k = first; k < first + size; k++)
		FOR_ALL_LANES
			sum->units[lane] += rounded_down(product_on_grid(
				terms, k, lane, sum->exponent[lane] - BITS_OF_PRODUCTS));
	return top;
}

ALWAYS_INLINE i32 units_on_grid(const struct group_sum *sum, size_t lane, i32 grid)
{
	return sum->units[lane] >> SMALLER(grid + BITS_OF_PRODUCTS - sum->exponent[lane], 31);
}

ALWAYS_INLINE struct total add_groups(const struct group_sum groups[2], size_t lane, u32 addend,
				      i32 least_exponent)
{
	const i32 field = (i32)(addend >> 23 & 0xff);
	const i32 exponent = LARGER(field, 1) - 127;
	const i32 digits = (i32)((addend & 0x7fffff) | (field ? 0x800000 : 0))
			   << (BITS_OF_ADDEND - 23);
	const i32 of_products = LARGER(groups[0].exponent[lane], groups[1].exponent[lane]);
	const i32 grid = LARGER(of_products - BITS_OF_PRODUCTS,
				LARGER(exponent, least_exponent) - BITS_OF_ADDEND);
	const u32 distance = SMALLER((u32)(grid + BITS_OF_ADDEND - exponent), 31);
	const bool counts = ((digits >> distance) != 0) | (grid <= least_exponent);
	const i32 units = (addend & F32_SIGN ? -digits : digits) >> distance;

	return (struct total){ (counts ? units : 0) + units_on_grid(&groups[0], lane, grid) +
				       units_on_grid(&groups[1], lane, grid),
			       grid };
}

ALWAYS_INLINE u32 round_to_single(struct total total)
{
	const u32 bits = f32_bits((f32)(total.units * double_power_of_two(total.grid)));

	return bits == F32_SIGN ? 0 : bits;
}

static bool is_nan_factor(const factor_rows factor, unsigned lane)
{
	return factor[1][lane] == SPECIAL_EXPONENT && LOAD_f32(factor) == 0;
}

/* A NaN or an infinity among the factors decides the step by itself, so it goes straight into C. */
static void add_specials(u32 *sums, const struct terms *terms, unsigned first,
			 const struct matrix_shape *shape, u32 factor_nan)
{
	const u32 invalid = factor_formats[shape->a].bits == 8 ? factor_nan : INVALID_NAN;

	for (unsigned lane = 0; lane < MAX_LANES; lane++) {
		const f32 addend = f32_from_bits(sums[lane]);
		bool has_nan = false;
		f32 infinite = 0;

		for (unsigned k = first; k < first + shape->step; k++) {
			has_nan |= is_nan_factor(terms->a[k], lane) ||
				   is_nan_factor(terms->b[k], lane);
			if (exponent_at(terms, k, lane) >= SPECIAL_EXPONENT + ZERO_EXPONENT)
				infinite += significand_at(terms, k, lane) * INFINITY;
		}
		if (has_nan)
			sums[lane] = factor_nan;
		else if (isnan(infinite) || (isinf(infinite) && addend == -infinite))
			sums[lane] = invalid;
		else if (isinf(infinite) && !isnan(addend))
			sums[lane] = f32_bits(infinite);
	}
}

ALWAYS_INLINE void add_steps(u32 *sums, const struct terms *terms, struct sum_rules rules,
			     enum type type, u32 factor_nan)
{
	const f32 beyond_range = rules.saturates ? LARGEST_HALF : INFINITY;
	const i32 least_exponent = type == TYPE_f16 ? LEAST_HALF_EXPONENT : LEAST_SINGLE_EXPONENT;
	const u32 kept_bits = type == TYPE_bf16x2 ? 0xffff0000 : UINT32_MAX;
	const unsigned count = product_count(rules.shape);
	const unsigned size = rules.shape->step / 2;
	struct group_sum groups[2];

	for (unsigned k = 0; k < count; k += 2 * size) {
		const i32 first = sum_group(&groups[0], terms, k, size);
		const i32 second = sum_group(&groups[1], terms, k + size, size);

		if (UNLIKELY(LARGER(first, second) >= SPECIAL_EXPONENT + ZERO_EXPONENT))
			add_specials(sums, terms, k, rules.shape, factor_nan);
		FOR_ALL_LANES {
			const struct total total =
				add_groups(groups, lane, sums[lane], least_exponent);

			sums[lane] = unless_special(
				sums[lane], type == TYPE_f16 ? round_to_half(total, 0, beyond_range)
							     : round_to_single(total) & kept_bits);
		}
	}
}

ALWAYS_INLINE void grouped_f32_add(lane_row *sums, const struct terms *terms,
				   struct sum_rules rules)
{
	add_steps(sums[0], terms, rules, TYPE_f32, SINGLE_FACTOR_NAN);
}

ALWAYS_INLINE void grouped_f16_add(lane_row *sums, const struct terms *terms,
				   struct sum_rules rules)
{
	add_steps(sums[0], terms, rules, TYPE_f16, HALF_FACTOR_NAN);
}

ALWAYS_INLINE void grouped_bf16_add(lane_row *sums, const struct terms *terms,
				    struct sum_rules rules)
{
	add_steps(sums[0], terms, rules, TYPE_bf16x2, BF16_FACTOR_NAN);
}

ARITHMETIC(grouped_f32, split_prepare, 2)
ARITHMETIC(grouped_f16, split_prepare, 2)
ARITHMETIC(grouped_bf16, split_prepare, 2)
