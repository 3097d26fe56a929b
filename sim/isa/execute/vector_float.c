/*
 * Floating-point arithmetic and comparisons. The host's IEEE 754 arithmetic gives the bits, in
 * the rounding mode that vector.c sets for an operation marked ROUNDS.
 */
#include "isa/execute/halves.h"
#include "isa/operations.h"

#include <float.h>
#include <math.h>

/* The bits of v_cmp_class's mask; the positive classes mirror the negative ones. */
enum {
	CLASS_SIGNALLING,
	CLASS_QUIET,
	CLASS_INFINITY,
	CLASS_NORMAL,
	CLASS_DENORMAL,
	CLASS_ZERO,
	CLASS_MIRROR = 11
};

#define SUM (ROUNDS | PASSES_NANS)
#define PRODUCT (ROUNDS | PASSES_NANS | UNDERFLOWS)

#define MIN(format, a, b) format##_choose(a, b, false, mode, kind)
#define MAX(format, a, b) format##_choose(a, b, true, mode, kind)

/* What min, max and class need to know of a format. Halves use the functions of doubles. */
#define DEFINE_ORDERING(type, word, quiet_bit)                                                     \
	ALWAYS_INLINE bool type##_signals(type value)                                              \
	{                                                                                          \
		return isnan(value) & !(type##_bits(value) & (quiet_bit));                         \
	}                                                                                          \
	/* -0 is below +0. What all lanes share is in words: gcc is slow to spread a bool. */      \
	ALWAYS_INLINE type type##_choose(type a, type b, bool larger, u32 mode, u32 kind)          \
	{                                                                                          \
		const word x = type##_bits(a);                                                     \
		const word y = type##_bits(b);                                                     \
		const word a_is_nan = -(word)isunordered(a, a),                                    \
			   b_is_nan = -(word)isunordered(b, b);                                    \
		const word any_wins = -(word)(kind == PREFERS_NANS);                               \
		const word none_wins = -(word)(kind == PREFERS_NUMBERS);                           \
		const word ieee = -(word)(mode / MODE_IEEE & 1);                                   \
		/* A NaN beats a number if it lacks this bit, or if any does. */                   \
		const word tested = (any_wins | (ieee & ~none_wins)) & (quiet_bit);                \
		const word first_nan = a_is_nan & b_is_nan & -(word)(kind != SECOND_NAN_BY_MODE);  \
		const word second = (-(word)(larger ? b > a : b < a) | a_is_nan) & ~first_nan;     \
		word chosen =                                                                      \
			(y & second) | (x & ~second) | (first_nan & none_wins & (quiet_bit));      \
                                                                                                   \
		chosen = a == b ? (larger ? x & y : x | y) : chosen;                               \
		chosen = b_is_nan & (~y | any_wins) & tested ? y | (quiet_bit) : chosen;           \
		chosen = a_is_nan & (~x | any_wins) & tested ? x | (quiet_bit) : chosen;           \
		return type##_from_bits(chosen);                                                   \
	}                                                                                          \
	static type type##_median(type a, type b, type c, u32 mode, u32 kind)                      \
	{                                                                                          \
		const type low = MIN(type, a, b);                                                  \
                                                                                                   \
		if (isnan(a) || isnan(b) || isnan(c))                                              \
			return MIN(type, low, c);                                                  \
		return MAX(type, low, MIN(type, MAX(type, a, b), c));                              \
	}                                                                                          \
	ALWAYS_INLINE u32 type##_class(type value, type smallest_normal)                           \
	{                                                                                          \
		const word sign = (word)1 << (8 * sizeof(word) - 1);                               \
		const type size = type##_from_bits(type##_bits(value) & ~sign);                    \
		const u32 negative = CLASS_INFINITY + (size < INFINITY) +                          \
				     (size < smallest_normal) + (size == 0);                       \
		const u32 number = type##_bits(value) & sign ? negative : CLASS_MIRROR - negative; \
                                                                                                   \
		return isnan(value) ? (u32)CLASS_QUIET - type##_signals(value) : number;           \
	}

DEFINE_ORDERING(f32, u32, F32_QUIET)
DEFINE_ORDERING(f64, u64, UINT64_C(1) << 51)

/* The unfused form rounds twice, and knows no denormals. */
ALWAYS_INLINE f32 multiply_then_add(f32 a, f32 b, f32 c)
{
	const f32 product = without_denormal(without_denormal(a) * without_denormal(b));

	return without_denormal(product + without_denormal(c));
}

static f64 without_half_denormal(f64 value)
{
	return fabs(value) < F16_MIN ? copysign(0, value) : value;
}

static f64 multiply_then_add_halves(f64 a, f64 b, f64 c, u32 mode)
{
	const f64 product =
		f16_from_bits(f16_bits(without_half_denormal(a) * without_half_denormal(b), mode));
	const f64 sum = without_half_denormal(product) + without_half_denormal(c);

	return without_half_denormal(f16_from_bits(f16_bits(sum, mode)));
}

ALWAYS_INLINE bool has_zero(f32 a, f32 b)
{
	return a == 0 || b == 0;
}

/* Never 1, however close to it the true difference is. */
ALWAYS_INLINE f64 fraction(f64 value, f64 below_one)
{
	const f64 difference = fabs(value - floor(value)); /* +0 even when rounding down */

	return difference > below_one ? below_one : difference;
}

static f64 mantissa_of(f64 value)
{
	int exponent;

	return frexp(value, &exponent);
}

static i32 exponent_of(f64 value)
{
	int exponent = 0;

	if (isfinite(value))
		frexp(value, &exponent);
	return exponent;
}

/* For lighting: the power of a specular term, as a logarithm, or the least float if it is unlit. */
static f32 lighting_product(f32 exponent, f32 logarithm, f32 facing)
{
	if (!(logarithm > -FLT_MAX && facing > 0))
		return -FLT_MAX;
	return has_zero(exponent, logarithm) ? 0 : exponent * logarithm;
}

/*
 * Cube maps, with the rules of AMD's emulator for the edges (ROCm/rocm-systems, rocjitsu's cube.h).
 * In every mode a denormal counts as zero for the choice of a face, and is copied as a coordinate.
 */
#define CUBE (RAW_SOURCES | SELECTS | ALWAYS_FLUSHES)

/* 0 to 2, for X to Z. The later axis wins a tie, and no axis wins against a NaN. */
static unsigned major_axis(f32 x, f32 y, f32 z)
{
	const f32 width = fabsf(without_denormal(x));
	const f32 height = fabsf(without_denormal(y));
	const f32 depth = fabsf(without_denormal(z));

	return depth >= width && depth >= height ? 2 : height >= width;
}

static f32 quiet_by_mode(f32 value, u32 mode)
{
	return isnan(value) && (mode & MODE_IEEE) ? f32_from_bits(f32_bits(value) | F32_QUIET)
						  : value;
}

/* The kind picks the face's number, or the S or T coordinate on it. */
static f32 cube_map(f32 x, f32 y, f32 z, unsigned kind)
{
	const unsigned axis = major_axis(x, y, z);
	const unsigned face = 2 * axis + (without_denormal((const f32[]){ x, y, z }[axis]) < 0);
	const f32 faces[6][3] = { { 0, -z, -y }, { 1, z, -y }, { 2, x, z },
				  { 3, x, -z },	 { 4, x, -y }, { 5, -x, -y } };

	return faces[face][kind];
}

/* Adding zero takes the sign from a zero, unless MODE rounds down. */
static f32 doubled_major_axis(f32 x, f32 y, f32 z)
{
	const f32 major = without_denormal((const f32[]){ x, y, z }[major_axis(x, y, z)]);

	return isnan(major) ? major : fmaf(major, 2, 0);
}

/* clang-format off */
#define COMMON(type, format, smallest_normal, class_mask) \
	VECTOR(min_##type, type, type, type, none, SELECTS, MIN(format, a, b)) \
	VECTOR(max_##type, type, type, type, none, SELECTS, MAX(format, a, b)) \
	PLAIN(frexp_mant_##type, type, type, none, none, 0, mantissa_of(a)) \
	WITH_CARRY(compare_##type, none, type, type, none, WRITES_CARRY, \
		   COMPARE(kind, a, b) | (isunordered(a, b) & kind >> 3), result) \
	WITH_CARRY(class_##type, none, type, class_mask, none, WRITES_CARRY | RAW_SOURCES, \
		   b >> format##_class(a, smallest_normal) & 1, result)

#define THREE_WAY(type, format) \
	PLAIN(min3_##type, type, type, type, type, SELECTS, MIN(format, MIN(format, a, b), c)) \
	PLAIN(max3_##type, type, type, type, type, SELECTS, MAX(format, MAX(format, a, b), c)) \
	PLAIN(maxmin_##type, type, type, type, type, SELECTS, MIN(format, MAX(format, a, b), c)) \
	PLAIN(minmax_##type, type, type, type, type, SELECTS, MAX(format, MIN(format, a, b), c)) \
	PLAIN(med3_##type, type, type, type, type, SELECTS, format##_median(a, b, c, mode, kind))

/* The suffix is that of libm's functions. */
#define TO_INTEGRAL(MACRO, type, suffix) \
	MACRO(trunc_##type, type, type, none, none, PASSES_NANS, trunc##suffix(a)) \
	MACRO(ceil_##type, type, type, none, none, PASSES_NANS, ceil##suffix(a)) \
	MACRO(floor_##type, type, type, none, none, PASSES_NANS, floor##suffix(a)) \
	MACRO(rndne_##type, type, type, none, none, PASSES_NANS, rint##suffix(a))

COMMON(f16, f64, F16_MIN, u16)
COMMON(f32, f32, FLT_MIN, u32)
COMMON(f64, f64, DBL_MIN, u32)
THREE_WAY(f16, f64)
THREE_WAY(f32, f32)
TO_INTEGRAL(PLAIN, f16, )
TO_INTEGRAL(VECTOR, f32, f)
TO_INTEGRAL(VECTOR, f64, )

ON_HALVES(add_f16, f16, f16, f16, none, SUM, a + b, a + b)
VECTOR(add_f32, f32, f32, f32, none, SUM, a + b)
VECTOR(add_f64, f64, f64, f64, none, SUM, a + b)
ON_HALVES(mul_f16, f16, f16, f16, none, PRODUCT, a * b, a * b)
VECTOR(mul_f32, f32, f32, f32, none, PRODUCT, a * b)
VECTOR(mul_f64, f64, f64, f64, none, PRODUCT, a * b)
ON_HALVES(sub_f16, f16, f16, f16, none, SUM, a - b, a - b)
VECTOR(sub_f32, f32, f32, f32, none, SUM, a - b)
ON_HALVES(fma_f16, f16, f16, f16, f16, PRODUCT, a * b + c, fused_halves(a, b, c))
VECTOR(fma_f32, f32, f32, f32, f32, PRODUCT, fmaf(a, b, c))
VECTOR(fma_f64, f64, f64, f64, f64, PRODUCT, fma(a, b, c))
VECTOR(fma_mix_f16, f16, f32, f32, f32, PRODUCT, fused_as_double(a, b, c, mode >> MODE_ROUND_DOUBLE))
PLAIN(mad_f16, f16, f16, f16, f16, SUM, multiply_then_add_halves(a, b, c, mode))
VECTOR(mad_f32, f32, f32, f32, f32, SUM, multiply_then_add(a, b, c))
PLAIN(mad_mix_f16, f16, f32, f32, f32, SUM, multiply_then_add(a, b, c))
PLAIN(mul_legacy_f32, f32, f32, f32, none, PRODUCT, has_zero(a, b) ? 0 : a * b)
PLAIN(mullit_f32, f32, f32, f32, f32, SUM, lighting_product(a, b, c))
PLAIN(mad_legacy_f32, f32, f32, f32, f32, SUM | ZERO_ANNULS, has_zero(a, b) ? multiply_then_add(0, 0, c) : multiply_then_add(a, b, c))
PLAIN(fma_legacy_f32, f32, f32, f32, f32, PRODUCT | ZERO_ANNULS | ALWAYS_FLUSHES, has_zero(a, b) ? 0 + c : fmaf(a, b, c))

PLAIN(fract_f16, f16, f16, none, none, SUM, fraction(a, 0x1.ffcp-1))
PLAIN(fract_f32, f32, f32, none, none, SUM, fraction(a, 0x1.fffffep-1))
PLAIN(fract_f64, f64, f64, none, none, SUM, fraction(a, 0x1.fffffffffffffp-1))
PLAIN(ldexp_f16, f16, f16, i16, none, PRODUCT, ldexp(a, (int)limit(b, -64, 64)))
VECTOR(ldexp_f32, f32, f32, i32, none, PRODUCT, a * double_power_of_two(LARGER(SMALLER(b, 400), -400)))
PLAIN(ldexp_f64, f64, f64, i32, none, PRODUCT, ldexp(a, b))
PLAIN(frexp_exp_i16_f16, i16, f16, none, none, 0, exponent_of(a))
PLAIN(frexp_exp_i32_f32, i32, f32, none, none, 0, exponent_of(a))
PLAIN(frexp_exp_i32_f64, i32, f64, none, none, 0, exponent_of(a))

PLAIN(cube_f32, f32, f32, f32, f32, CUBE, quiet_by_mode(cube_map(a, b, c, kind), mode))
PLAIN(cube_axis_f32, f32, f32, f32, f32, CUBE | ROUNDS, quiet_by_mode(doubled_major_axis(a, b, c), mode))
/* clang-format on */
