/* Floating-point formats as bits, and those that the host lacks. Pure functions. */
#ifndef SIM_ISA_EXECUTE_FLOATS_H
#define SIM_ISA_EXECUTE_FLOATS_H

#include "isa/execute/integers.h"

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
#define F64_HIGH_EXPONENT 0x7ff00000U /* in the high word */

#define F16_MIN 0x1p-14
#define F16_MAX 0x1.ffcp15

/* What an invalid operation gives: quiet, negative and without a payload. */
#define DEFAULT_NAN f64_from_bits(UINT64_C(0xfff8) << 48)

/* Both are exact, and a signalling NaN stays one. They read the low 16 bits. */
f64 f16_from_bits(u32 bits);

ALWAYS_INLINE f32 f32_of_half(u32 bits)
{
	const u32 fields = bits & 0x7fff;
	const u32 rebias = fields >= F16_EXPONENT ? 255 - 31 : 127 - 15;
	const u32 magnitude = fields & F16_EXPONENT ? (fields << 13) + (rebias << 23)
						    : f32_bits((f32)(i32)fields * 0x1p-24F);

	return f32_from_bits((bits & F16_SIGN) << 16 | magnitude);
}

/* Rounds once, by MODE's field for halves and its FP16_OVFL. Mode 0 rounds to nearest. A signalling
 * NaN stays one. */
u32 f16_bits(f64 value, u32 mode);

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

ALWAYS_INLINE f32 without_denormal(f32 value)
{
	const u32 bits = f32_bits(value);

	return f32_from_bits(bits & F32_EXPONENT ? bits : bits & F32_SIGN);
}

#endif
