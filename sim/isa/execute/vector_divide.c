/*
 * The steps from which compilers build division and the elementary functions. The approximations
 * (rcp, rsq, sqrt, exp, log, sin, cos) are as exact as libm here, which is closer than silicon.
 */
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/*
 * The figures of V_DIV_SCALE, V_DIV_FMAS and V_DIV_FIXUP for one format. They go by exponent
 * fields, as AMD measured on cards (ROCm/rocm-systems, rocjitsu's division.h), and not as its
 * guides say.
 */
struct division {
	int bias;
	int scale;     /* the power of two by which an operand is moved out of danger */
	int far_apart; /* a difference of exponents from which on the steps could leave the range */
	int vanishing; /* one below which the quotient is zero */
	int small_numerator; /* an exponent up to which remainders would be denormal */
	f64 smallest_normal;
	f64 largest;
};

static const struct division halves = {
	.bias = 15, .vanishing = -64, .smallest_normal = F16_MIN, .largest = F16_MAX
};
static const struct division singles = { 127, 64, 96, -150, 24, FLT_MIN, FLT_MAX };
static const struct division doubles = { 1023, 128, 768, -1075, 53, DBL_MIN, DBL_MAX };

/* The fraction of 2 / pi, from its first bit on. V_TRIG_PREOP_F64 knows 1201 bits of it. */
static const u64 two_over_pi[] = { 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
				   0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
				   0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
				   0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
				   0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
				   0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
				   0x56033046fc7b6bab };
#define TWO_OVER_PI_BITS 1201

/* The exponent field that the value has in the format: 0 for a zero or a denormal. */
ALWAYS_INLINE int exponent_in(const struct division *format, f64 value)
{
	const int field =
		(int)((u32)(f64_bits(value) >> 32) >> 20 & 0x7ff) - doubles.bias + format->bias;

	return LARGER(0, SMALLER(field, 2 * format->bias + 1));
}

/* Then only one of the two is scaled, and V_DIV_FMAS has to scale the quotient back. */
ALWAYS_INLINE bool are_far_apart(const struct division *format, f64 denominator, f64 numerator)
{
	return abs(exponent_in(format, numerator) - exponent_in(format, denominator)) >=
	       format->far_apart;
}

/* The power of two by which one of the two operands is multiplied. */
ALWAYS_INLINE i32 division_scale(const struct division *format, i32 is_denominator, f64 denominator,
				 f64 numerator)
{
	const i32 below = exponent_in(format, denominator);
	const i32 above = exponent_in(format, numerator);
	const i32 has_tiny_reciprocal = below >= 2 * format->bias - 1;
	const i32 is_small = (below == 0) | (above <= format->small_numerator);
	u32 direction = -has_tiny_reciprocal | is_small;

	direction = merge_bits(direction, 1 - has_tiny_reciprocal - is_denominator,
			       -(u32)(below - above >= format->far_apart));
	direction =
		merge_bits(direction, is_denominator, -(u32)(above - below >= format->far_apart));
	return (i32)direction * format->scale;
}

ALWAYS_INLINE f32 scaled_f32(f32 value, i32 exponent)
{
	return value * f32_from_bits((u32)(exponent + singles.bias) << 23);
}

ALWAYS_INLINE f64 scaled_f64(f64 value, i32 exponent)
{
	return value * double_power_of_two(exponent);
}

/* A NaN stays as it is, unless the multiplication is allowed to make it quiet. */
#define SCALED_OPERAND(type, format)               \
	(((b == 0) | (c == 0)) ? (type)DEFAULT_NAN \
	 : (isnan(a) & !(mode & MODE_IEEE))        \
		 ? a                               \
		 : scaled_##type(a, division_scale(&(format), a == b, b, c)))

static long double fused_toward(f64 a, f64 b, f64 c, int rounding)
{
	/* Volatile, so that the arithmetic stays between the two changes of mode. */
	volatile long double value = a;
	const int before = fegetround();

	fesetround(rounding);
	value = fmal(value, b, c);
	fesetround(before);
	return value;
}

/*
 * A scaled result must be rounded once, though it may be denormal. Of the two wider neighbours of
 * an inexact sum, the odd one is never a tie and so rounds as the true sum does.
 */
static long double fused_to_odd(f64 a, f64 b, f64 c)
{
	const long double below = fused_toward(a, b, c, FE_DOWNWARD);
	const long double above = fused_toward(a, b, c, FE_UPWARD);
	int exponent;
	const bool below_is_odd = fmodl(ldexpl(frexpl(below, &exponent), LDBL_MANT_DIG), 2) != 0;

	return below_is_odd ? below : above;
}

ALWAYS_INLINE f32 final_step_f32(f32 a, f32 b, f32 c, u32 scales, u32 mode)
{
	const i32 exponent = fabsf(c) >= 2 ? singles.scale : -singles.scale;

	return (f32)scaled_f64(fused_as_double(a, b, c, mode >> MODE_ROUND_SINGLE),
			       scales ? exponent : 0);
}

/* A numerator of zero asks for scaling too, but leaves only NaNs to be scaled. */
ALWAYS_INLINE f64 final_step_f64(f64 a, f64 b, f64 c, u32 scales, u32 mode)
{
	(void)mode;
	if (LIKELY(!scales) || isnan(a) || isnan(b) || isnan(c))
		return fma(a, b, c);
	return (f64)ldexpl(fused_to_odd(a, b, c), fabs(c) >= 2 ? doubles.scale : -doubles.scale);
}

/*
 * Replaces the quotient where the operands are special, and gives it its sign. MODE flushes a
 * result that is made here, but never the quotient that was passed in.
 */
ALWAYS_INLINE f64 fix_quotient(const struct division *format, f64 quotient, f64 denominator,
			       f64 numerator, bool flushes_result)
{
	const f64 tiny = flushes_result ? 0 : format->smallest_normal;
	const f64 sign = copysign(1, denominator) * copysign(1, numerator);
	const f64 above = fabs(numerator), below = fabs(denominator);
	const f64 distance = exponent_in(format, numerator) - exponent_in(format, denominator);
	f64 result = copysign(quotient, sign);

	/* Each case overrules those before. The products overflow and underflow as MODE has it. */
	result = fabs(quotient) < INFINITY ? result : sign * format->largest * format->largest;
	result = distance < format->vanishing ? sign * tiny * tiny : result;
	result = ((above == 0) | (below == INFINITY)) ? sign * 0 : result;
	result = ((below == 0) | (above == INFINITY)) ? sign * INFINITY : result;
	result = ((above == below) & ((above == 0) | (above == INFINITY))) ? DEFAULT_NAN : result;
	result = isnan(denominator) ? denominator + denominator : result;
	return isnan(numerator) ? numerator + numerator : result;
}

/* 53 bits of 2 / pi, at the place that the argument's exponent and the segment call for. */
static f64 two_over_pi_segment(f64 argument, u32 segment)
{
	const int exponent = (int)bits_at(f64_bits(argument), 52, 11);
	const int skipped = (int)(segment % 32) * DBL_MANT_DIG + LARGER(exponent - 1077, 0);
	u64 bits = 0;

	for (int i = skipped; i < skipped + DBL_MANT_DIG; i++)
		bits = bits << 1 |
		       (i < TWO_OVER_PI_BITS && bit_at(two_over_pi[i / 64], 63 - i % 64));

	const int scale = (exponent >= 1968 ? 128 : 0) - DBL_MANT_DIG - skipped;
	const int too_small = DBL_MIN_EXP - DBL_MANT_DIG - scale; /* bits that are cut off */

	return ldexp((f64)(bits & ~low_bits(LARGER(too_small, 0))), scale);
}

/* The angle counts whole turns. It is folded into a quarter first, so that zeros are exact. */
static f64 sine_of_turns(f64 turns)
{
	const f64 angle = turns == 0 ? turns : turns - rint(turns);

	return sin(2 * M_PI * (fabs(angle) > 0.25 ? copysign(0.5, angle) - angle : angle));
}

static f64 cosine_of_turns(f64 turns)
{
	return sine_of_turns(0.25 - fabs(turns - rint(turns)));
}

/* FP16_OVFL leaves only an infinity that comes from an infinity. */
static f64 without_pole(f64 result, f64 argument, u32 mode)
{
	return isinf(result) && argument == 0 && (mode & MODE_FP16_OVERFLOW)
		       ? copysign(F16_MAX, result)
		       : result;
}

/* clang-format off */
#define FIXUP(MACRO, type, format) \
	MACRO(div_fixup_##type, type, type, type, type, ROUNDS | RAW_FIRST_SOURCE | SELECTS, \
	      fix_quotient(&(format), a, b, c, flushes(mode, TYPE_##type, KEEP_RESULT_DENORMALS)))

#define DIVISION(type, format) \
	WITH_CARRY(div_scale_##type, type, type, type, type, WRITES_CARRY, \
		   SCALED_OPERAND(type, format), are_far_apart(&(format), b, c)) \
	VECTOR(div_fmas_##type, type, type, type, type, READS_CARRY | ROUNDS | RAW_SOURCES | PASSES_NANS, \
	       final_step_##type(a, b, c, carry, mode)) \
	FIXUP(VECTOR, type, format)

DIVISION(f32, singles)
DIVISION(f64, doubles)
FIXUP(PLAIN, f16, halves)
PLAIN(trig_preop_f64, f64, f64, u32, none, 0, two_over_pi_segment(a, b))

#define ESTIMATE (APPROXIMATES | PASSES_NANS)

/* In single precision all but sin and cos flush denormals, whatever MODE says. */
VECTOR(rcp_f32, f32, f32, none, none, ESTIMATE, without_denormal(1 / without_denormal(a)))
VECTOR(rsq_f32, f32, f32, none, none, ESTIMATE, 1 / sqrt((f64)without_denormal(a)))
VECTOR(sqrt_f32, f32, f32, none, none, ESTIMATE, sqrtf(without_denormal(a)))
PLAIN(exp_f32, f32, f32, none, none, ESTIMATE, without_denormal(exp2f(a)))
PLAIN(log_f32, f32, f32, none, none, ESTIMATE, log2f(without_denormal(a)))
PLAIN(sin_f32, f32, f32, none, none, ESTIMATE, sine_of_turns(a))
PLAIN(cos_f32, f32, f32, none, none, ESTIMATE, cosine_of_turns(a))
VECTOR(rcp_f64, f64, f64, none, none, ESTIMATE, 1 / a)
VECTOR(rsq_f64, f64, f64, none, none, ESTIMATE, 1 / sqrt(a))
VECTOR(sqrt_f64, f64, f64, none, none, ESTIMATE, sqrt(a))
PLAIN(rcp_f16, f16, f16, none, none, ESTIMATE, without_pole(1 / a, a, mode))
PLAIN(rsq_f16, f16, f16, none, none, ESTIMATE, without_pole(1 / sqrt(a), a, mode))
PLAIN(sqrt_f16, f16, f16, none, none, ESTIMATE, sqrt(a))
PLAIN(exp_f16, f16, f16, none, none, ESTIMATE, exp2(isinf(a) ? a : SMALLER(64, a)))
PLAIN(log_f16, f16, f16, none, none, ESTIMATE, without_pole(log2(a), a, mode))
PLAIN(sin_f16, f16, f16, none, none, ESTIMATE, sine_of_turns(a))
PLAIN(cos_f16, f16, f16, none, none, ESTIMATE, cosine_of_turns(a))
/* clang-format on */
