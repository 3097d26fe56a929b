/*
 * The steps from which compilers build division and the elementary functions. The approximations
 * (rcp, rsq, sqrt, exp, log, sin, cos) are as exact as libm here, which is closer than silicon.
 */
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

/* The figures of V_DIV_SCALE, V_DIV_FMAS and V_DIV_FIXUP in AMD's guides, for one format. */
struct division {
	int scale;	     /* the power of two by which an operand is moved out of danger */
	int large_quotient;  /* a difference of exponents from which on the steps could overflow */
	int vanishing;	     /* one below which the quotient is zero */
	f64 small_numerator; /* below this, remainders would be denormal */
	f64 smallest_normal;
	f64 largest;
};

static const struct division halves = { .vanishing = -64,
					.smallest_normal = 0x1p-14,
					.largest = 0x1.ffcp15 };
static const struct division singles = { 64, 96, -150, 0x1p-103, FLT_MIN, FLT_MAX };
static const struct division doubles = { 128, 768, -1075, 0x1p-969, DBL_MIN, DBL_MAX };

/* The fraction of 2 / pi, from its first bit on. V_TRIG_PREOP_F64 knows 1201 bits of it. */
static const u64 two_over_pi[] = { 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
				   0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c,
				   0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
				   0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
				   0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
				   0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08,
				   0x56033046fc7b6bab };
#define TWO_OVER_PI_BITS 1201

/* The biased exponent that a double gives the value. A denormal of the format counts as one below
 * its normals. */
ALWAYS_INLINE int exponent_in(const struct division *format, f64 value)
{
	return (int)bits_at(f64_bits(LARGER(fabs(value), format->smallest_normal / 2)), 52, 11);
}

struct scaled {
	f64 value;
	bool changes_quotient; /* so V_DIV_FMAS has to scale it back */
};

/* The value is one of the other two. Either both are scaled alike, or just one of them. */
ALWAYS_INLINE struct scaled scale_for_division(const struct division *format, f64 value,
					       f64 denominator, f64 numerator)
{
	const f64 up = ldexp(1, format->scale);
	const f64 size = fabs(denominator);
	const bool tiny_reciprocal = size * format->smallest_normal > 1;
	const bool tiny_quotient = fabs(numerator) / format->smallest_normal < size;

	if (numerator == 0 || denominator == 0)
		return (struct scaled){ NAN, false };
	if (exponent_in(format, numerator) - exponent_in(format, denominator) >=
	    format->large_quotient)
		return (struct scaled){ value == denominator ? value * up : value, true };
	if (size < format->smallest_normal)
		return (struct scaled){ value * up, false };
	if (tiny_reciprocal)
		return (struct scaled){ !tiny_quotient || value == denominator ? value / up : value,
					tiny_quotient };
	if (tiny_quotient)
		return (struct scaled){ value == numerator ? value * up : value, true };
	return (struct scaled){ fabs(numerator) < format->small_numerator ? value * up : value,
				false };
}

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
static long double fused_and_scaled(const struct division *format, f64 a, f64 b, f64 c)
{
	const long double below = fused_toward(a, b, c, FE_DOWNWARD);
	const long double above = fused_toward(a, b, c, FE_UPWARD);
	int exponent;
	const bool below_is_odd = fmodl(ldexpl(frexpl(below, &exponent), LDBL_MANT_DIG), 2) != 0;

	return ldexpl(below_is_odd ? below : above, fabs(c) >= 2 ? format->scale : -format->scale);
}

/* Replaces the quotient where the operands are special, and gives it its sign. */
ALWAYS_INLINE f64 fix_quotient(const struct division *format, f64 quotient, f64 denominator,
			       f64 numerator)
{
	const f64 sign = copysign(1, denominator) * copysign(1, numerator);

	if (isnan(numerator) || isnan(denominator))
		return isnan(numerator) ? numerator + numerator : denominator + denominator;
	if (denominator == 0 || numerator == 0 || isinf(denominator) || isinf(numerator))
		return numerator / denominator;
	/* These two products underflow and overflow as the rounding mode has it. */
	if (exponent_in(format, numerator) - exponent_in(format, denominator) < format->vanishing)
		return sign * format->smallest_normal * format->smallest_normal;
	if (isnan(quotient) || (isinf(quotient) && format != &halves))
		return sign * format->largest * format->largest;
	return copysign(quotient, sign);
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

/* clang-format off */
#define DIVISION(type, format, fused) \
	WITH_CARRY(div_scale_##type, type, type, type, type, WRITES_CARRY, \
		   scale_for_division(&(format), a, b, c).value, \
		   scale_for_division(&(format), a, b, c).changes_quotient) \
	VECTOR(div_fmas_##type, type, type, type, type, READS_CARRY | ROUNDS | RAW_SOURCES, \
	       UNLIKELY(carry) ? (type)fused_and_scaled(&(format), a, b, c) : fused(a, b, c)) \
	VECTOR(div_fixup_##type, type, type, type, type, ROUNDS, fix_quotient(&(format), a, b, c))

DIVISION(f32, singles, fmaf)
DIVISION(f64, doubles, fma)
PLAIN(div_fixup_f16, f16, f16, f16, f16, ROUNDS, fix_quotient(&halves, a, b, c))
PLAIN(trig_preop_f64, f64, f64, u32, none, 0, two_over_pi_segment(a, b))

/* In single precision all but sin and cos flush denormals, whatever MODE says. */
VECTOR(rcp_f32, f32, f32, none, none, 0, without_denormal(1 / without_denormal(a)))
VECTOR(rsq_f32, f32, f32, none, none, 0, 1 / sqrt((f64)without_denormal(a)))
VECTOR(sqrt_f32, f32, f32, none, none, 0, sqrtf(without_denormal(a)))
PLAIN(exp_f32, f32, f32, none, none, 0, without_denormal(exp2f(a)))
PLAIN(log_f32, f32, f32, none, none, 0, log2f(without_denormal(a)))
PLAIN(sin_f32, f32, f32, none, none, 0, sine_of_turns(a))
PLAIN(cos_f32, f32, f32, none, none, 0, cosine_of_turns(a))
VECTOR(rcp_f64, f64, f64, none, none, 0, 1 / a)
VECTOR(rsq_f64, f64, f64, none, none, 0, 1 / sqrt(a))
VECTOR(sqrt_f64, f64, f64, none, none, 0, sqrt(a))
PLAIN(rcp_f16, f16, f16, none, none, 0, 1 / a)
PLAIN(rsq_f16, f16, f16, none, none, 0, 1 / sqrt(a))
PLAIN(sqrt_f16, f16, f16, none, none, 0, sqrt(a))
PLAIN(exp_f16, f16, f16, none, none, 0, exp2(isinf(a) ? a : SMALLER(64, a)))
PLAIN(log_f16, f16, f16, none, none, 0, log2(a))
PLAIN(sin_f16, f16, f16, none, none, 0, sine_of_turns(a))
PLAIN(cos_f16, f16, f16, none, none, 0, cosine_of_turns(a))
/* clang-format on */
