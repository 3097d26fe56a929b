/* Conversions. One to an integer saturates, and takes a NaN for 0. */
#include "isa/execute/halves.h"
#include "isa/operations.h"

#include <math.h>

/* Doubles hold both limits exactly. */
ALWAYS_INLINE f64 within(f64 value, f64 lowest, f64 highest)
{
	return isnan(value) ? 0 : value < lowest ? lowest : SMALLER(value, highest);
}

ALWAYS_INLINE i32 to_i32(f64 value)
{
	return (i32)within(value, INT32_MIN, INT32_MAX);
}

ALWAYS_INLINE u32 to_u32(f64 value)
{
	return (u32)within(value, 0, UINT32_MAX);
}

ALWAYS_INLINE u32 to_i16(f64 value)
{
	return (u32)(i32)within(value, INT16_MIN, INT16_MAX);
}

ALWAYS_INLINE u32 to_u16(f64 value)
{
	return (u32)within(value, 0, UINT16_MAX);
}

/* Two conversions saturate a NaN, as AMD measured on gfx1100 (rocjitsu's conversion.h). */
static f64 nan_as_infinity(f32 value)
{
	return isnan(value) ? copysignf(INFINITY, value) : value;
}

static u32 to_snorm(f64 value)
{
	return to_i16(rint(within(value, -1, 1) * INT16_MAX));
}

static u32 to_unorm(f64 value)
{
	return to_u16(rint(value * UINT16_MAX));
}

/* In two exact parts: a compiler's own SIMD sequence turns 0 into -0 when rounding down. */
#define FROM_UNSIGNED(type, value) \
	((type)(i32)((value) >> 16) * 65536 + (type)(i32)((value) & 0xffff))

ALWAYS_INLINE u32 packed_half(f32 value, u32 rounding_mode, u32 mode)
{
	const u32 bits = f16_bits(value, rounding_mode);
	const bool keeps_denormals = mode >> MODE_DENORM_DOUBLE & KEEP_RESULT_DENORMALS;

	return keeps_denormals || (bits & F16_EXPONENT) ? bits : bits & F16_SIGN;
}

ALWAYS_INLINE u32 half_toward_zero(f32 value, u32 mode)
{
	return packed_half(value, MODE_HALVES_TO_ZERO, mode);
}

ALWAYS_INLINE u32 nearest_half(f32 value, u32 mode)
{
	return packed_half(value, mode & MODE_FP16_OVERFLOW, mode);
}

/* The host's mode follows the type of the result, and this one is an integer. */
static f32 rounded_by_mode(f32 value, u32 mode)
{
	switch (bits_at(mode, MODE_ROUND_SINGLE, 2)) {
	case ROUND_NEAREST:
		return rintf(value);
	case ROUND_UP:
		return ceilf(value);
	case ROUND_DOWN:
		return floorf(value);
	default:
		return truncf(value);
	}
}

/* A half as it is, but that IEEE mode makes a NaN quiet. */
ALWAYS_INLINE u32 canonical_half(u32 bits, u32 mode)
{
	return (mode & MODE_IEEE) && bits_at(bits, 0, 15) > F16_EXPONENT ? bits | F16_QUIET : bits;
}

static u32 put_byte(u32 word, unsigned index, u32 byte)
{
	return merge_bits(word, byte << 8 * index, 0xffU << 8 * index);
}

/* clang-format off */
VECTOR(cvt_f32_i32, f32, i32, none, none, ROUNDS, a)
VECTOR(cvt_f32_u32, f32, u32, none, none, ROUNDS, FROM_UNSIGNED(f32, a))
VECTOR(cvt_f64_i32, f64, i32, none, none, 0, a)
VECTOR(cvt_f64_u32, f64, u32, none, none, 0, a)
VECTOR(cvt_f16_i16, f16, i16, none, none, 0, a)
VECTOR(cvt_f16_u16, f16, u16, none, none, 0, a)
VECTOR(cvt_f32_ubyte, f32, u32, none, none, 0, (i32)(a >> 8 * kind & 0xff))
PLAIN(cvt_off_f32_i4, f32, u32, none, none, 0, (f32)sign_extend(a, 4) / 16)

VECTOR(cvt_i32_f32, i32, f32, none, none, 0, to_i32(a))
VECTOR(cvt_u32_f32, u32, f32, none, none, 0, to_u32(a))
VECTOR(cvt_i32_f64, i32, f64, none, none, 0, to_i32(a))
VECTOR(cvt_u32_f64, u32, f64, none, none, 0, to_u32(a))
PLAIN(cvt_i16_f16, i16, f16, none, none, 0, to_i16(a))
PLAIN(cvt_u16_f16, u16, f16, none, none, 0, to_u16(a))
PLAIN(cvt_nearest_i32_f32, i32, f32, none, none, 0, to_i32(floor(nan_as_infinity(a) + 0.5)))
PLAIN(cvt_floor_i32_f32, i32, f32, none, none, 0, to_i32(floor(nan_as_infinity(a))))

VECTOR(cvt_f32_f64, f32, f64, none, none, ROUNDS | UNDERFLOWS, a)
VECTOR(cvt_f64_f32, f64, f32, none, none, PASSES_NANS, a)
ON_HALVES(cvt_f16_f32, f16, f32, none, none, UNDERFLOWS, a, a)
ON_HALVES(cvt_f32_f16, f32, f16, none, none, PASSES_NANS, a, a)

PLAIN(cvt_norm_i16_f16, i16, f16, none, none, 0, to_snorm(a))
PLAIN(cvt_norm_u16_f16, u16, f16, none, none, 0, to_unorm(a))
PLAIN(cvt_pk_norm_i16_f16, u32, f16, f16, none, 0, pack_halves(to_snorm(a), to_snorm(b)))
PLAIN(cvt_pk_norm_u16_f16, u32, f16, f16, none, 0, pack_halves(to_unorm(a), to_unorm(b)))
PLAIN(cvt_pk_norm_i16_f32, u32, f32, f32, none, 0, pack_halves(to_snorm(a), to_snorm(b)))
PLAIN(cvt_pk_norm_u16_f32, u32, f32, f32, none, 0, pack_halves(to_unorm(a), to_unorm(b)))
PLAIN(cvt_pk_i16_f32, u32, f32, f32, none, 0, pack_halves(to_i16(a), to_i16(b)))
PLAIN(cvt_pk_u16_f32, u32, f32, f32, none, 0, pack_halves(to_u16(a), to_u16(b)))
PLAIN(cvt_pk_u8_f32, u32, f32, u32, u32, 0, put_byte(c, b % 4, (u32)within(rounded_by_mode(a, mode), 0, UINT8_MAX)))
VECTOR(cvt_pk_rtz_f16_f32, u32, f32, f32, none, 0, pack_halves(half_toward_zero(a, mode), half_toward_zero(b, mode)))
PLAIN(cvt_pk_f16_f32, u32, f32, f32, none, 0, pack_halves(nearest_half(a, mode), nearest_half(b, mode)))
PLAIN(cvt_pk_bf16_f32, u32, f32, f32, none, 0, pack_halves(bf16_bits(a), bf16_bits(b)))
PLAIN(cvt_f32_bf16, f32, bf16x2, none, none, 0, bf16_from_bits(a))
/* The types bring the inline constants and the denormal mode of halves. */
VECTOR(pack_b32_f16, u32, f16, f16, none, 0,
      ((void)a, pack_halves(canonical_half(LOAD_WORD(a_rows), mode), canonical_half(LOAD_WORD(b_rows), mode))))

/* The kind is the format. In its bits 3:2, OP_SEL may name a byte. */
PLAIN(cvt_f32_f8, f32, u32, none, none, 0, f8_from_bits(a, kind))
PLAIN(cvt_pk_f32_f8, u64, u16, none, none, 0,
      join_words(f32_bits(f8_from_bits(a, kind)), f32_bits(f8_from_bits(a >> 8, kind))))
PLAIN(cvt_pk_f8_f32, u16, f32, f32, none, 0,
      f8_bits(a, kind, ROUND_NEAREST, mode) | f8_bits(b, kind, ROUND_NEAREST, mode) << 8)
PLAIN(cvt_sr_f8_f32, u32, f32, u32, u32, 0, put_byte(c, bits_at(kind, 2, 2), f8_stochastic(a, b, kind, mode)))
/* clang-format on */
