/* The small functions that the models of several suites share. */
#ifndef TESTS_SIM_CHECKS_MODELS_H
#define TESTS_SIM_CHECKS_MODELS_H

#include <float.h>
#include <sys/param.h>

#include "rig/property.h"

#define ONE_MODE .default_mode_only = true
#define FLUSHES .denormals = DENORMALS_FLUSHED

#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return bits ? (int64_t)(value << (64 - bits)) >> (64 - bits) : 0;
}

static inline uint64_t with_carry(uint64_t wide)
{
	return with_flag(wide, wide >> 32);
}

static inline int64_t saturate(int64_t value, int64_t low, int64_t high)
{
	return MIN(MAX(value, low), high);
}

static inline uint64_t reverse_bits(uint64_t value, unsigned bits)
{
	uint64_t result = 0;

	for (unsigned i = 0; i < bits; i++)
		result = result << 1 | (value >> i & 1);
	return result;
}

/* Both give -1 if no bit is set. */
static inline int leading_zeros(uint64_t value, int bits)
{
	return value ? __builtin_clzll(value) - (64 - bits) : -1;
}

static inline int trailing_zeros(uint64_t value)
{
	return value ? __builtin_ctzll(value) : -1;
}

/* The bits beyond the top of a signed value are copies of its sign. */
static inline int64_t signed_field(int64_t value, unsigned offset, unsigned width)
{
	return sign_extend(value >> offset, MIN(width, 64));
}

static inline bool is_signalling(double value)
{
	union {
		double value;
		uint64_t bits;
	} pun = { value };

	return isnan(value) && !is_quiet_nan(&type_f64, pun.bits);
}

/* A number wins over a NaN, but before gfx12 in IEEE mode not over a signalling one. -0 is below
 * +0. */
static inline double minimum(double a, double b)
{
	now.flushes_output = false; /* only the sources are flushed */
	if (now.ieee && gpu < GFX12 && (is_signalling(a) || is_signalling(b)))
		return NAN;
	if (isnan(a) || isnan(b))
		return isnan(a) ? b : a;
	return a < b || (a == b && signbit(a)) ? a : b;
}

static inline double maximum(double a, double b)
{
	return -minimum(-a, -b);
}

/* The ISA documents do not say whether clamp keeps the sign of a zero. */
static inline double clamp(double value)
{
	if (isnan(value))
		return now.dx10_clamp ? 0 : value;
	if (value == 0 && signbit(value))
		return unspecified();
	return value < 0 ? 0 : MIN(value, 1);
}

/* Whether a result is flushed depends on more bits than the smallest normal number shows. */
static inline double fma_f32(double a, double b, double c)
{
	float result = fmaf((float)a, (float)b, (float)c);

	return fabsf(result) == FLT_MIN ? fma(a, b, c) : result;
}

static inline long double fma_f64(double a, double b, double c)
{
	return fabs(fma(a, b, c)) == DBL_MIN ? fmal(a, b, c) : fma(a, b, c);
}

static inline long double product(double a, double b)
{
	return fabs(a * b) == DBL_MIN ? (long double)a * b : a * b;
}

#endif
