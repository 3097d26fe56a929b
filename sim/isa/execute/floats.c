/* Converts to and from the narrow formats in integer arithmetic, whatever the host's rounding. */
#include "isa/execute/floats.h"

#include <math.h>

#define F64_MANTISSA_BITS 52
#define F64_BIAS 1023
#define BF16_INFINITY 0x7f80U
#define BF16_QUIET 0x40U
#define F32_MANTISSA_BITS 23
#define F8_SIGN 0x80U
#define F8_NAN 0x80U /* gfx942's */
#define E4M3_NAN 0x7fU
#define E5M2_INFINITY 0x7cU
#define E5M2_QUIET 0x2U

/* The value of a finite number's exponent and mantissa fields. */
static f64 widen_magnitude(u32 fields, int mantissa_bits, int bias)
{
	const int exponent = (int)(fields >> mantissa_bits);
	const u32 mantissa =
		bits_at(fields, 0, mantissa_bits) | (exponent ? 1U << mantissa_bits : 0);

	return (i32)mantissa * double_power_of_two(LARGER(exponent, 1) - bias - mantissa_bits);
}

static bool rounds_outward(f64 value, enum rounding rounding)
{
	return rounding == (signbit(value) ? ROUND_DOWN : ROUND_UP);
}

/* The exponent and mantissa fields of a finite value, with no upper limit to the exponent. */
static u64 narrow_magnitude(f64 value, int mantissa_bits, int bias, enum rounding rounding)
{
	const u64 bits = f64_bits(value);
	const int wide_exponent = (int)bits_at(bits, F64_MANTISSA_BITS, 11);
	const u64 significand = (bits & low_bits(F64_MANTISSA_BITS)) | (u64)(wide_exponent != 0)
									       << F64_MANTISSA_BITS;
	const int exponent = wide_exponent - F64_BIAS + bias;
	const int dropped =
		(int)limit(F64_MANTISSA_BITS - mantissa_bits + LARGER(1 - exponent, 0), 1, 63);
	const u64 rest = significand & low_bits(dropped);
	const u64 half = UINT64_C(1) << (dropped - 1);
	/* The significand's leading one adds 1 to the exponent, and so does a carry out of it. */
	const u64 fields =
		((u64)LARGER(exponent - 1, 0) << mantissa_bits) + (significand >> dropped);

	if (rounding == ROUND_NEAREST)
		return fields + (rest > half || (rest == half && fields % 2));
	return fields + (rest && rounds_outward(value, rounding));
}

u32 bf16_bits(f64 value)
{
	const u32 sign = signbit(value) ? F16_SIGN : 0;

	if (isnan(value))
		return sign | BF16_INFINITY | BF16_QUIET;
	return sign | smaller_of(narrow_magnitude(value, 7, 127, ROUND_NEAREST), BF16_INFINITY);
}

static int f8_mantissa_bits(unsigned format)
{
	return (int)bits_at(format, 0, 2);
}

static int f8_bias(unsigned format)
{
	return (1 << (6 - f8_mantissa_bits(format))) - !!(format & OCP_F8);
}

/* Just beyond the largest number lies E5M2's infinity, or the only NaN of E4M3. */
static u32 ocp_beyond_range(unsigned format)
{
	return f8_mantissa_bits(format) == 2 ? E5M2_INFINITY : E4M3_NAN;
}

f32 f8_from_bits(u32 bits, unsigned format)
{
	const u32 fields = bits_at(bits, 0, 7);
	f32 magnitude = (f32)widen_magnitude(fields, f8_mantissa_bits(format), f8_bias(format));

	if (!(format & OCP_F8) && bits_at(bits, 0, 8) == F8_NAN)
		return NAN;
	if ((format & OCP_F8) && fields >= ocp_beyond_range(format)) {
		if (fields != E5M2_INFINITY)
			return (f32)DEFAULT_NAN;
		magnitude = INFINITY;
	}
	return bits & F8_SIGN ? -magnitude : magnitude;
}

/* As AMD measured on gfx1201 (rocjitsu's conversion.h), FP16_OVFL does not limit an infinity. */
static u32 ocp_bits(f64 value, u64 fields, unsigned format, u32 mode)
{
	const u32 beyond = ocp_beyond_range(format);
	const bool saturates = (mode & MODE_FP16_OVERFLOW) && !isinf(value);

	if (isnan(value))
		return F8_SIGN | beyond | E5M2_QUIET;
	return (signbit(value) ? F8_SIGN : 0) | smaller_of(fields, beyond - saturates);
}

u32 f8_bits(f64 value, unsigned format, enum rounding rounding, u32 mode)
{
	const u64 fields =
		narrow_magnitude(value, f8_mantissa_bits(format), f8_bias(format), rounding);

	if (format & OCP_F8)
		return ocp_bits(value, fields, format, mode);
	if (!isfinite(value) || (fields >= F8_NAN && !(mode & MODE_FP16_OVERFLOW)))
		return F8_NAN;
	return fields ? (value < 0 ? F8_SIGN : 0) | smaller_of(fields, F8_NAN - 1) : 0;
}

/* The high bits of the random word are scaled to the last place, which may be a denormal's. */
u32 f8_stochastic(f32 value, u32 random, unsigned format, u32 mode)
{
	const int dropped = F32_MANTISSA_BITS - f8_mantissa_bits(format);
	f64 noisy = value;

	if (isfinite(value)) {
		const int exponent = LARGER(ilogbf(value), 1 - f8_bias(format));

		noisy += copysign(random >> (32 - dropped), value) *
			 double_power_of_two(exponent - F32_MANTISSA_BITS);
	}
	return f8_bits(noisy, format, ROUND_TO_ZERO, mode);
}
