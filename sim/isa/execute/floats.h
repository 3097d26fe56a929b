/* Floating-point formats as bits, and those that the host lacks. Pure functions. */
#ifndef SIM_ISA_EXECUTE_FLOATS_H
#define SIM_ISA_EXECUTE_FLOATS_H

#include "isa/execute/integers.h"

#include <math.h>
#include <string.h>

#define DEFINE_BIT_CAST(name, to, from)                  \
	ALWAYS_INLINE to name(from value)                \
	{                                                \
		to result;                               \
                                                         \
		memcpy(&result, &value, sizeof(result)); \
		return result;                           \
	}

DEFINE_BIT_CAST(f32_bits, u32, f32)
DEFINE_BIT_CAST(f32_from_bits, f32, u32)
DEFINE_BIT_CAST(f64_bits, u64, f64)
DEFINE_BIT_CAST(f64_from_bits, f64, u64)

#define F16_SIGN 0x8000U
#define F16_EXPONENT 0x7c00U
#define F16_QUIET 0x200U
#define F32_SIGN 0x80000000U
#define F32_EXPONENT 0x7f800000U
#define F32_QUIET 0x400000U
#define F64_HIGH_EXPONENT 0x7ff00000U /* in the high word */

#define F16_MIN 0x1p-14
#define F16_MAX 0x1.ffcp15

/* What an invalid operation gives: quiet, negative and without a payload. */
#define DEFAULT_NAN f64_from_bits(UINT64_C(0xfff8) << 48)

/*
 * The conversions of halves work on words of 32 bits, with masks for conditions, so they become
 * SIMD. These two are exact, and read the low 16 bits. In all three, a signalling NaN stays one.
 */
ALWAYS_INLINE f32 f32_of_half(u32 bits)
{
	const i32 fields = (i32)(bits & 0x7fff);
	const u32 rebias = (127 - 15) << 23;
	const u32 normal =
		((u32)fields << 13) + rebias + (rebias & -(u32)(fields >= (i32)F16_EXPONENT));
	const u32 magnitude =
		merge_bits(normal, f32_bits((f32)fields * 0x1p-24F), -(u32)(fields < 0x400));

	return f32_from_bits((bits & F16_SIGN) << 16 | magnitude);
}

ALWAYS_INLINE f64 f16_from_bits(u32 bits)
{
	const u32 single = f32_bits(f32_of_half(bits & 0x7fff));
	const u32 rebias = (1023 - 127) << 20;
	const u32 magnitude = (single >> 3) + (rebias & -(u32)(single != 0)) +
			      (rebias & -(u32)(single >= F32_EXPONENT));

	return f64_from_bits((u64)((bits & F16_SIGN) << 16 | magnitude) << 32);
}

/* Rounds once, by MODE's field for halves and its FP16_OVFL. Mode 0 rounds to nearest. */
ALWAYS_INLINE u32 f16_bits(f64 value, u32 mode)
{
	const u32 rounding = bits_at(mode, MODE_ROUND_DOUBLE, 2);
	const u32 high = (u32)(f64_bits(value) >> 32);
	/* The high word has ten bits more than a half, so the last can stand for the low word. */
	const u32 magnitude = (high & ~F32_SIGN) | SMALLER((u32)f64_bits(value), 1);
	const i32 exponent = (i32)(magnitude >> 20) - (1023 - 15);
	const u32 digits = (magnitude & 0xfffff) | (magnitude >> 20 ? 0x100000 : 0);
	const u32 dropped = (u32)SMALLER(10 + LARGER(1 - exponent, 0), 30);
	const u32 rest_bits = (1U << dropped) - 1;
	const u32 outward = -(u32)(rounding == ROUND_UP + (high >> 31));
	const u32 nearest = -(u32)(rounding == ROUND_NEAREST);
	const u32 added =
		(outward & rest_bits) | (nearest & (rest_bits / 2 + (digits >> dropped & 1)));
	/* The leading one adds 1 to the exponent, and so does a carry out of the digits. */
	const u32 fields = ((u32)LARGER(exponent - 1, 0) << 10) + ((digits + added) >> dropped);
	const u32 overflows = (nearest | outward) & ~(mode / MODE_FP16_OVERFLOW) & 1;
	const u32 payload = magnitude >> 10 & 0x3ff;
	const u32 special =
		F16_EXPONENT | (payload || magnitude == F64_HIGH_EXPONENT ? payload : F16_QUIET);

	return (high >> 16 & F16_SIGN) |
	       (magnitude >= F64_HIGH_EXPONENT ? special
					       : SMALLER(fields, F16_EXPONENT - 1 + overflows));
}

#define MODE_HALVES_TO_ZERO (ROUND_TO_ZERO << MODE_ROUND_DOUBLE)

ALWAYS_INLINE f32 bf16_from_bits(u32 bits)
{
	return f32_from_bits(bits << 16);
}

/* Rounds to nearest. */
u32 bf16_bits(f64 value);

/*
 * The format is an opcode's kind: 3 ("fp8") or 2 ("bf8") bits of mantissa, perhaps with OCP_F8.
 * Without that it is one of gfx942's, which have one NaN in place of minus zero, and no infinity.
 */
f32 f8_from_bits(u32 bits, unsigned format);
u32 f8_bits(f64 value, unsigned format, enum rounding rounding, u32 mode);

/* Adds random bits below the last place that is kept, and truncates. */
u32 f8_stochastic(f32 value, u32 random, unsigned format, u32 mode);

ALWAYS_INLINE f64 double_power_of_two(i32 exponent)
{
	return f64_from_bits((u64)(u32)(exponent + 1023) << 52);
}

/*
 * a b + c, for a narrower format that is rounded as the low bits of `rounding` say. A sum that is
 * rounded to nearest twice could meet a false tie. So an inexact one is made odd, by the error that
 * Knuth's two-sum finds.
 */
ALWAYS_INLINE f64 fused_as_double(f32 a, f32 b, f32 c, u32 rounding)
{
	const f64 product = (f64)a * b;
	const f64 sum = product + c;
	const f64 taken = sum - product;
	const f64 error = (product - (sum - taken)) + (c - taken);
	const u64 bits = f64_bits(sum);
	const u64 odd = (bits - ((bits ^ f64_bits(error)) >> 63)) | 1;
	const f64 least_error = rounding % 4 == ROUND_NEAREST ? 0 : INFINITY;

	return f64_from_bits(fabs(error) > least_error ? odd : bits);
}

ALWAYS_INLINE f32 without_denormal(f32 value)
{
	const u32 bits = f32_bits(value);

	return f32_from_bits(bits & F32_EXPONENT ? bits : bits & F32_SIGN);
}

#endif
