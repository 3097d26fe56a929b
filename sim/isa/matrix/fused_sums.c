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
#include "isa/matrix/split.h"

#include <math.h>

#define KEPT_BITS 24
#define EXTRA_BITS 8 /* that the sum of the products keeps beyond those */
#define FAR_BITS 25  /* with 8-bit floats, a C that lies further below the products is dropped */
#define LEAST_EXPONENT (-126)
#define OVERFLOW_EXPONENT 128
#define MATRIX_NAN 0xffc00000U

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

ALWAYS_INLINE i32 shift_down(i32 value, i32 distance)
{
	return value >> SMALLER((u32)distance, 31);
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

/* Ones from the highest set bit of a byte on down. */
ALWAYS_INLINE i32 fill_byte_down(i32 byte)
{
	byte |= byte >> 1;
	byte |= byte >> 2;
	return byte | byte >> 4;
}

ALWAYS_INLINE u32 add_dot(u32 c, i32 units, i32 exponent, i32 furthest)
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
	const f64 total = (f64)whole * (1 << EXTRA_BITS) + (i32)(extra & 0xff & ~(u32)excess);

	return f32_bits((f32)(total * double_power_of_two(top - KEPT_BITS - EXTRA_BITS)));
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
		FOR_ALL_LANES {
			const u32 c = sums[0][lane];
			const u32 sum = add_dot(c, dot.units[lane], dot.exponent[lane], furthest);
			const u32 bounded = (sum & F32_SIGN) | SMALLER(sum & ~F32_SIGN, largest);
			const u32 special = (c & ~F32_SIGN) > F32_EXPONENT ? MATRIX_NAN : c;

			sums[0][lane] = is_finite_word(c) ? bounded : special;
		}
	}
}

ARITHMETIC(fused, split_prepare, 2)
