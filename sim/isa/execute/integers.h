/* The value types of operations, and the integer functions that both ALUs have. Pure functions. */
#ifndef SIM_ISA_EXECUTE_INTEGERS_H
#define SIM_ISA_EXECUTE_INTEGERS_H

#include "isa/instruction.h"

/*
 * One for each enum type. A half is worked on as a double, which holds sums and products exactly.
 */
typedef uint32_t none;
typedef uint16_t u16;
typedef int16_t i16;
typedef double f16;
typedef uint32_t u32;
typedef int32_t i32;
typedef float f32;
typedef uint32_t u16x2;
typedef uint32_t f16x2;
typedef uint32_t bf16x2;
typedef uint64_t u64;
typedef int64_t i64;
typedef double f64;

#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

/* Whether the outcome of comparing a with b is among those in a set of LT, EQ and GT. */
#define COMPARE(outcomes, a, b)                                          \
	((((a) < (b)) & (outcomes)) | (((a) == (b)) & (outcomes) >> 1) | \
	 (((a) > (b)) & (outcomes) >> 2))

ALWAYS_INLINE u32 reverse_bits(u32 value)
{
	value = (value >> 1 & 0x55555555) | (value & 0x55555555) << 1;
	value = (value >> 2 & 0x33333333) | (value & 0x33333333) << 2;
	value = (value >> 4 & 0x0f0f0f0f) | (value & 0x0f0f0f0f) << 4;
	return __builtin_bswap32(value);
}

/* These three give -1 if there is no such bit. */
ALWAYS_INLINE i32 trailing_zeros(u64 value)
{
	return value ? __builtin_ctzll(value) : -1;
}

ALWAYS_INLINE i32 leading_zeros(u64 value, int width)
{
	return value ? __builtin_clzll(value) - (64 - width) : -1;
}

ALWAYS_INLINE i32 leading_signs(i64 value, int width)
{
	return leading_zeros(value < 0 ? ~value : value, width);
}

ALWAYS_INLINE u32 distance(u32 a, u32 b)
{
	return a > b ? a - b : b - a;
}

ALWAYS_INLINE i64 limit(i64 value, i64 lowest, i64 highest)
{
	return value < lowest ? lowest : SMALLER(value, highest);
}

/* The shift register of v_prng_b32, which also gives each element of a conversion its own seed. */
ALWAYS_INLINE u32 next_seed(u32 seed)
{
	return seed << 1 ^ (seed >> 31 ? 197 : 0);
}

ALWAYS_INLINE u32 pack_halves(u32 low, u32 high)
{
	return (low & 0xffff) | high << 16;
}

#endif
