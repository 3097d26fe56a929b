/*
 * The sums that ordinary operations can express. Their order and their flushing are those that
 * Xie et al. measured (microsoft/MMA-Sim). None of them follows MODE's rounding.
 */
#include "isa/matrix/sums.h"

#include <math.h>

const struct factor_format factor_formats[] = {
	[FACTOR_f64] = { .bits = 64 },
	[FACTOR_f32] = { .bits = 32 },
	[FACTOR_xf32] = { .bits = 32,
			  .ignored_bits = 13,
			  .fraction_bits = 10,
			  .bias = 127,
			  .has_infinity = true },
	[FACTOR_f16] = { .bits = 16, .fraction_bits = 10, .bias = 15, .has_infinity = true },
	[FACTOR_bf16] = { .bits = 16, .fraction_bits = 7, .bias = 127, .has_infinity = true },
	[FACTOR_fp8] = { .bits = 8, .fraction_bits = 3, .bias = 8 },
	[FACTOR_bf8] = { .bits = 8, .fraction_bits = 2, .bias = 16 },
	[FACTOR_e4m3] = { .bits = 8, .fraction_bits = 3, .bias = 7, .has_minus_zero = true },
	[FACTOR_e5m2] = { .bits = 8, .fraction_bits = 2, .bias = 15, .has_infinity = true },
	[FACTOR_e2m3] = { .bits = 6,
			  .fraction_bits = 3,
			  .bias = 1,
			  .has_minus_zero = true,
			  .lacks_nan = true },
	[FACTOR_e3m2] = { .bits = 6,
			  .fraction_bits = 2,
			  .bias = 3,
			  .has_minus_zero = true,
			  .lacks_nan = true },
	[FACTOR_e2m1] = { .bits = 4,
			  .fraction_bits = 1,
			  .bias = 1,
			  .has_minus_zero = true,
			  .lacks_nan = true },
	[FACTOR_i8] = { .bits = 8 },
	[FACTOR_i4] = { .bits = 4 },
};

/* Integers: a factor is an i32. */

ALWAYS_INLINE void integer_prepare(lane_row *factor, struct factor_format format,
				   struct sum_rules rules)
{
	const unsigned spare = 32 - format.bits;

	(void)rules;
	FOR_ALL_LANES
		factor[0][lane] = (u32)((i32)(factor[0][lane] << spare) >> spare);
}

ALWAYS_INLINE void add_integers(u32 *sums, const struct terms *terms, unsigned first, unsigned end)
{
	for (unsigned k = first; k < end; k += 2)
		FOR_ALL_LANES
			sums[lane] += terms->a[k][0][lane] * terms->b[k][0][lane] +
				      terms->a[k + 1][0][lane] * terms->b[k + 1][0][lane];
}

/* Saturation applies after each step. */
ALWAYS_INLINE void integer_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	const unsigned count = product_count(rules.shape);

	if (!rules.saturates) {
		add_integers(sums[0], terms, 0, count);
		return;
	}
	for (unsigned k = 0; k < count; k += rules.shape->step) {
		_Alignas(64) lane_row dot = { 0 };

		add_integers(dot, terms, k, k + rules.shape->step);
		FOR_ALL_LANES {
			const u32 before = sums[0][lane], after = before + dot[lane];
			const bool overflows = (i32)((after ^ before) & (after ^ dot[lane])) < 0;

			sums[0][lane] = overflows ? INT32_MAX + (before >> 31) : after;
		}
	}
}

ARITHMETIC(integer, integer_prepare, 1)

/* f32: one fused multiply-add after another. Only A and B are ever flushed. */

ALWAYS_INLINE void single_prepare(lane_row *factor, struct factor_format format,
				  struct sum_rules rules)
{
	(void)format;
	if (rules.flushes)
		FOR_ALL_LANES
			factor[0][lane] = f32_bits(without_denormal(LOAD_f32(factor)));
}

static void add_saturating(lane_row *sums, const lane_row *a, const lane_row *b)
{
	for (unsigned lane = 0; lane < MAX_LANES; lane++) {
		const u32 sum = f32_bits(fmaf(LOAD_f32(a), LOAD_f32(b), LOAD_f32(sums)));
		const bool were_finite = is_finite_word(a[0][lane]) && is_finite_word(b[0][lane]) &&
					 is_finite_word(sums[0][lane]);

		sums[0][lane] = were_finite ? without_infinity(sum) : sum;
	}
}

ALWAYS_INLINE void single_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	const unsigned count = product_count(rules.shape);

	for (unsigned k = 0; k < count; k++) {
		if (UNLIKELY(rules.saturates)) {
			add_saturating(sums, terms->a[k], terms->b[k]);
			continue;
		}
		FOR_ALL_LANES
			sums[0][lane] = f32_bits(
				fmaf(LOAD_f32(terms->a[k]), LOAD_f32(terms->b[k]), LOAD_f32(sums)));
	}
}

ARITHMETIC(single, single_prepare, 1)

/* f64: likewise, and MODE has no say at all. */

ALWAYS_INLINE void double_prepare(lane_row *factor, struct factor_format format,
				  struct sum_rules rules)
{
	(void)factor, (void)format, (void)rules;
}

ALWAYS_INLINE void double_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	const unsigned count = product_count(rules.shape);
	_Alignas(64) f64 wide[MAX_LANES] = { 0 };

	FOR_ALL_LANES
		wide[lane] = LOAD_f64(sums);
	for (unsigned k = 0; k < count; k++)
		FOR_ALL_LANES
			wide[lane] = fma(LOAD_f64(terms->a[k]), LOAD_f64(terms->b[k]), wide[lane]);
	FOR_ALL_LANES {
		sums[0][lane] = (u32)f64_bits(wide[lane]);
		sums[1][lane] = (u32)(f64_bits(wide[lane]) >> 32);
	}
}

ARITHMETIC(double, double_prepare, 2)

/*
 * 16-bit floats on gfx908 and gfx90a: a factor is an f32. The two or four products of a step are
 * added in pairs, and everything is rounded to f32 on the way.
 */

ALWAYS_INLINE void pairwise_prepare(lane_row *factor, struct factor_format format,
				    struct sum_rules rules)
{
	const u32 exponent = low_bits(15) & ~low_bits(format.fraction_bits);

	if (rules.flushes)
		FOR_ALL_LANES
			factor[0][lane] = factor[0][lane] & exponent ? factor[0][lane] : 0;
	if (exponent == F16_EXPONENT)
		FOR_ALL_LANES
			factor[0][lane] = f32_bits(f32_of_half(factor[0][lane]));
	else
		FOR_ALL_LANES
			factor[0][lane] <<= 16;
}

ALWAYS_INLINE f32 flushed_if(bool flushes, f32 value)
{
	return flushes ? without_denormal(value) : value;
}

/* Adding zero makes a product of minus zero positive. */
ALWAYS_INLINE f32 pair_at(const struct terms *terms, unsigned k, size_t lane, bool flushes)
{
	const f32 even = fmaf(LOAD_f32(terms->a[k]), LOAD_f32(terms->b[k]), 0);
	const f32 odd = fmaf(LOAD_f32(terms->a[k + 1]), LOAD_f32(terms->b[k + 1]), 0);

	return flushed_if(flushes, flushed_if(flushes, even) + flushed_if(flushes, odd));
}

ALWAYS_INLINE void add_steps(lane_row *sums, const struct terms *terms, unsigned count,
			     unsigned step, bool flushes)
{
	for (unsigned k = 0; k < count; k += step) {
		FOR_ALL_LANES {
			f32 dot = pair_at(terms, k, lane, flushes);

			if (step == 4)
				dot = flushed_if(flushes,
						 dot + pair_at(terms, k + 2, lane, flushes));
			sums[0][lane] = f32_bits(flushed_if(flushes, LOAD_f32(sums) + dot));
		}
	}
}

/* Each call has constant arguments, so that its loop has no branch. */
ALWAYS_INLINE void pairwise_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	const unsigned count = product_count(rules.shape);

	if (rules.flushes)
		FOR_ALL_LANES
			sums[0][lane] = sums[0][lane] & F32_EXPONENT ? sums[0][lane] : 0;
	if (rules.shape->step == 4 && rules.flushes)
		add_steps(sums, terms, count, 4, true);
	else if (rules.shape->step == 4)
		add_steps(sums, terms, count, 4, false);
	else if (rules.flushes)
		add_steps(sums, terms, count, 2, true);
	else
		add_steps(sums, terms, count, 2, false);
}

ARITHMETIC(pairwise, pairwise_prepare, 1)
