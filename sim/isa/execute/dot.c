/* Dot products of floats. Doubles hold every product, and gfx11's sums, exactly. */
#include "isa/execute/dot.h"
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#include <math.h>

/* gfx11's grid lies this far below the larger product's factors, or else below the addend. */
#define GRID_OF_PRODUCTS 0x1p-24
#define GRID_OF_ADDEND 0x1p-26

/* The least that a significand of 24 bits rounds to the smallest normal float. */
#define ROUNDS_TO_NORMAL 0x1.ffffffp-127

/* What gfx11 gives for a factor that is a NaN, whichever NaN that is. */
static const u32 factor_nans[] = { [DOT_F32_F16] = 0xffc00a3d,
				   [DOT_F32_BF16] = 0xffc00a3d,
				   [DOT_F16_F16] = 0xfe3d,
				   [DOT_BF16_BF16] = 0xfffd };

/* The value of the highest bit; 0 for zero. */
ALWAYS_INLINE f64 leading_one(f64 value)
{
	return f64_from_bits(f64_bits(value) & f64_bits(INFINITY));
}

ALWAYS_INLINE bool has_half_factors(enum dot_formats formats)
{
	return formats == DOT_F32_F16 || formats == DOT_F16_F16;
}

ALWAYS_INLINE f64 factor_value(enum dot_formats formats, u32 bits)
{
	return has_half_factors(formats) ? f32_of_half(bits)
					 : without_denormal(bf16_from_bits(bits));
}

/* A denormal half counts with the exponent of the smallest normal one. */
ALWAYS_INLINE f64 product_scale(enum dot_formats formats, f64 a, f64 b)
{
	const f64 least = has_half_factors(formats) ? F16_MIN : 0;

	return a * b == 0 ? 0 : LARGER(leading_one(a), least) * LARGER(leading_one(b), least);
}

/* The sign of a zero counts too. */
ALWAYS_INLINE i32 in_ones_complement(f64 units)
{
	return (i32)units - (i32)(f64_bits(units) >> 63);
}

ALWAYS_INLINE u32 bits_of_sum(enum dot_formats formats, f64 sum, u32 mode)
{
	if (formats == DOT_F16_F16) {
		const u32 bits = f16_bits(sum, mode & MODE_FP16_OVERFLOW);

		return bits == F16_SIGN ? 0 : bits;
	}
	const u32 bits = fabs(sum) < ROUNDS_TO_NORMAL ? 0 : f32_bits((f32)sum);

	return formats == DOT_BF16_BF16 ? bits >> 16 : bits;
}

/* An invalid sum of the products comes before an addend that is a NaN. */
static u32 special_sum(enum dot_formats formats, const f64 factors[4], f64 addend)
{
	const f64 products = factors[0] * factors[1] + factors[2] * factors[3];

	for (unsigned i = 0; i < 4; i++)
		if (isnan(factors[i]))
			return factor_nans[formats];
	if (isnan(addend) && !isnan(products))
		return bits_of_sum(formats, addend + addend, 0); /* the sum makes it quiet */
	return bits_of_sum(formats, isnan(products + addend) ? DEFAULT_NAN : products + addend, 0);
}

ALWAYS_INLINE u32 sum_on_grid(enum dot_formats formats, u32 a, u32 b, u32 addend_bits, u32 mode)
{
	const f64 a0 = factor_value(formats, a), a1 = factor_value(formats, a >> 16);
	const f64 b0 = factor_value(formats, b), b1 = factor_value(formats, b >> 16);
	const f64 addend = formats == DOT_F16_F16 || formats == DOT_BF16_BF16
				   ? factor_value(formats, addend_bits)
				   : without_denormal(f32_from_bits(addend_bits));

	if (UNLIKELY(!isfinite(a0 * b0 + a1 * b1 + addend)))
		return special_sum(formats, (const f64[]){ a0, b0, a1, b1 }, addend);

	const f64 first = product_scale(formats, a0, b0), second = product_scale(formats, a1, b1);
	const f64 third = LARGER(leading_one(addend), formats == DOT_F16_F16 ? F16_MIN : 0);
	const f64 grid = LARGER(LARGER(first, second) * GRID_OF_PRODUCTS, third * GRID_OF_ADDEND);

	if (first == 0 && second == 0 && addend == 0)
		return 0;
	const f64 unit = copysign(grid, addend);
	const f64 per_unit = 1 / unit;
	const i32 units = (i32)(addend * per_unit) + in_ones_complement(a0 * b0 * per_unit) +
			  in_ones_complement(a1 * b1 * per_unit);

	return bits_of_sum(formats, units * unit, mode);
}

u32 gfx11_dot2(enum dot_formats formats, u32 a, u32 b, u32 addend, u32 mode)
{
	switch (formats) {
	case DOT_F32_F16:
		return sum_on_grid(DOT_F32_F16, a, b, addend, mode);
	case DOT_F32_BF16:
		return sum_on_grid(DOT_F32_BF16, a, b, addend, mode);
	case DOT_F16_F16:
		return sum_on_grid(DOT_F16_F16, a, b, addend, mode);
	default:
		return sum_on_grid(DOT_BF16_BF16, a, b, addend, mode);
	}
}

/* Nobody has published how gfx9 sums, so this rounds once. */
ALWAYS_INLINE f64 gfx9_dot2(u32 a, u32 b, f32 addend)
{
	return (f64)(f32_of_half(a) * f32_of_half(b)) +
	       f32_of_half(a >> 16) * f32_of_half(b >> 16) + addend;
}

/* gfx90a flushes these whatever MODE says (measured in LLVM's pull request 205101). */
ALWAYS_INLINE u32 without_denormal_halves(u32 pair)
{
	return pair & ((pair & F16_EXPONENT ? 0xffff : F16_SIGN) |
		       (pair >> 16 & F16_EXPONENT ? 0xffffU : F16_SIGN) << 16);
}

/* clang-format off */
VECTOR(dot2_f32_f16, f32, f16x2, f16x2, f32, 0, gfx9_dot2(a, b, c))
PLAIN(dot2_f32_bf16, f32, bf16x2, bf16x2, f32, 0,
      (f64)bf16_from_bits(a) * bf16_from_bits(b) + (f64)bf16_from_bits(a >> 16) * bf16_from_bits(b >> 16) + c)
VECTOR(flushing_dot2_f32_f16, f32, f16x2, f16x2, f32, 0,
       gfx9_dot2(without_denormal_halves(a), without_denormal_halves(b), without_denormal(c)))

#define ON_GRID(formats) gfx11_dot2(formats, a, b, LOAD_WORD(c_rows), mode)
PLAIN(gfx11_dot2_f32_bf16, f32, bf16x2, bf16x2, f32, 0, f32_from_bits(ON_GRID(DOT_F32_BF16)))
PLAIN(gfx11_dot2_f16_f16, f16, f16x2, f16x2, f16, 0, f16_from_bits(ON_GRID(DOT_F16_F16)))
PLAIN(gfx11_dot2_bf16_bf16, u16, bf16x2, bf16x2, u16, 0, ON_GRID(DOT_BF16_BF16))
/* clang-format on */
