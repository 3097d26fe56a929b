/*
 * How gfx942 sums the products of xf32 and of 16-bit and 8-bit floats. It works in fixed point, a
 * step of several products at a time:
 *
 * 1. The products are cut toward zero, 24 bits below the largest of their exponents, and added.
 * 2. That sum is rounded down to 32 bits, and C to 24 bits, below the larger of their exponents.
 * 3. Their sum is rounded down to 32 significant bits, and then to the nearest f32.
 *
 * This is the model of Xie et al. (microsoft/MMA-Sim), with the corrections that AMD's captures
 * from an MI300X call for (ROCm/rocm-systems, rocjitsu). gfx950 is taken to sum in the same way.
 */
#include "isa/matrix/fused_step.h"

#include <math.h>

#define FAR_BITS 25 /* with 8-bit floats, a C that lies further below the products is dropped */
#define OVERFLOW_EXPONENT 128

/* In units of 2^(exponent - KEPT_BITS). */
struct dot {
	_Alignas(64) i32 units[MAX_LANES];
	i32 exponent[MAX_LANES];
};

/* Takes four products at a time, which spares loads and stores. */
ALWAYS_INLINE void sum_products(struct dot *dot, const struct terms *terms, unsigned first,
				unsigned end, unsigned stride)
{
	FOR_ALL_LANES {
		dot->units[lane] = 0;
		dot->exponent[lane] = 2 * ZERO_EXPONENT;
	}
	for (unsigned k = first; k < end; k += 4 * stride) {
		FOR_ALL_LANES {
			i32 top = dot->exponent[lane];

			for (unsigned i = 0; i < 4; i++)
				top = LARGER(top, exponent_at(terms, k + i * stride, lane));
			dot->exponent[lane] = top;
		}
	}
	for (unsigned k = first; k < end; k += 4 * stride) {
		FOR_ALL_LANES {
			i32 units = dot->units[lane];

			for (unsigned i = 0; i < 4; i++)
				units += (i32)product_on_grid(terms, k + i * stride, lane,
							      dot->exponent[lane] - KEPT_BITS);
			dot->units[lane] = units;
		}
	}
}

/* 8-bit floats sum their even and their odd products apart. */
ALWAYS_INLINE void sum_interleaved(struct dot *dot, const struct terms *terms, unsigned first,
				   unsigned end)
{
	struct dot odd;

	sum_products(dot, terms, first, end, 2);
	sum_products(&odd, terms, first + 1, end, 2);
	FOR_ALL_LANES {
		const i32 top = LARGER(dot->exponent[lane], odd.exponent[lane]);

		dot->units[lane] = shift_down(dot->units[lane], top - dot->exponent[lane]) +
				   shift_down(odd.units[lane], top - odd.exponent[lane]);
		dot->exponent[lane] = top;
	}
}

ALWAYS_INLINE bool may_overflow(const struct dot *dot)
{
	i32 top = 0;

	FOR_ALL_LANES
		top = LARGER(top, dot->exponent[lane]);
	return top >= OVERFLOW_EXPONENT - 1;
}

/* A product that is no finite f32 decides the result by itself, so it goes straight into C. */
static void add_overflows(lane_row *sums, const struct terms *terms, unsigned first, unsigned end,
			  bool saturates)
{
	for (unsigned k = first; k < end; k++) {
		for (unsigned lane = 0; lane < MAX_LANES; lane++) {
			const f32 significand = significand_at(terms, k, lane);
			const i32 exponent = exponent_at(terms, k, lane);
			const bool is_special = exponent >= SPECIAL_EXPONENT + ZERO_EXPONENT;

			if (is_special || (!saturates && isinf(ldexpf(significand, exponent))))
				sums[0][lane] = f32_bits(LOAD_f32(sums) + significand * INFINITY);
		}
	}
}

ALWAYS_INLINE u32 rounded_sum(struct step_sum sum, u32 largest)
{
	const f64 total = (f64)sum.whole * (1 << EXTRA_BITS) + sum.extra;
	const u32 bits =
		f32_bits((f32)(total * double_power_of_two(sum.exponent - KEPT_BITS - EXTRA_BITS)));

	return (bits & F32_SIGN) | SMALLER(bits & ~F32_SIGN, largest);
}

ALWAYS_INLINE void fused_add(lane_row *sums, const struct terms *terms, struct sum_rules rules)
{
	const bool has_bytes = factor_formats[rules.shape->a].bits <= 8;
	const i32 furthest = has_bytes ? FAR_BITS : INT32_MAX;
	const u32 largest = rules.saturates ? without_infinity(F32_EXPONENT) : F32_EXPONENT;
	const unsigned count = product_count(rules.shape);
	const unsigned step = rules.shape->step;
	struct dot dot;

	for (unsigned k = 0; k < count; k += step) {
		if (has_bytes)
			sum_interleaved(&dot, terms, k, k + step);
		else
			sum_products(&dot, terms, k, k + step, 1);
		if (UNLIKELY(may_overflow(&dot)))
			add_overflows(sums, terms, k, k + step, rules.saturates);
		FOR_ALL_LANES
			sums[0][lane] = unless_c_is_special(
				sums[0][lane], rounded_sum(add_dot(sums[0][lane], dot.units[lane],
								   dot.exponent[lane], furthest),
							   largest));
	}
}

ARITHMETIC(fused, split_prepare, 2)
