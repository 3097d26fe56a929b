/*
 * The arithmetic of the matrix cores, apart from where the elements lie: each lane adds a list of
 * products to its sum. Pure functions, for any thread.
 */
#ifndef SIM_ISA_MATRIX_SUMS_H
#define SIM_ISA_MATRIX_SUMS_H

#include "isa/execute/lanes.h"

#define MAX_PRODUCTS 128

/* A factor is one or two words. Each kind of arithmetic says what they mean. */
typedef lane_row factor_rows[2];

struct sum_rules {
	const struct matrix_shape *shape;
	bool flushes;	/* denormals become zero */
	bool saturates; /* a sum that overflows becomes the largest number */
};

struct terms {
	_Alignas(64) factor_rows a[MAX_PRODUCTS];
	factor_rows b[MAX_PRODUCTS];
};

/* Turns an element's bits, in the first row, into the words of a factor. */
typedef void prepare_function(lane_row *restrict factor, const struct factor_format *format,
			      const struct sum_rules *rules);

/* A sum of 64 bits has two rows. */
typedef void sum_function(lane_row *restrict sums, const struct terms *restrict terms,
			  const struct sum_rules *rules);

struct arithmetic {
	prepare_function *prepare;
	sum_function *add;
	uint8_t factor_words;
};

extern const struct arithmetic integer_sums, single_sums, double_sums, pairwise_sums, fused_sums;

/* For gfx11, by the format of the sums. These are f32 throughout, and no factor may be special. */
extern const struct arithmetic dot2_f32_sums, dot2_f16_sums, dot2_bf16_sums;

/* For gfx12, likewise. These take any factors. */
extern const struct arithmetic grouped_f32_sums, grouped_f16_sums, grouped_bf16_sums;

/* The copies of the rules and the format tell the compiler that no row overlaps them. */
#define ARITHMETIC(name, preparation, words)                                                      \
	static void name##_prepare_factor(lane_row *restrict factor,                              \
					  const struct factor_format *format,                     \
					  const struct sum_rules *rules)                          \
	{                                                                                         \
		preparation(factor, *format, *rules);                                             \
	}                                                                                         \
	static void name##_add_terms(lane_row *restrict sums, const struct terms *restrict terms, \
				     const struct sum_rules *rules)                               \
	{                                                                                         \
		name##_add(sums, terms, *rules);                                                  \
	}                                                                                         \
	const struct arithmetic name##_sums = { name##_prepare_factor, name##_add_terms, words };

/* Runs the next statement for each `lane` of a wave64. */
#define FOR_ALL_LANES     \
	INDEPENDENT_LANES \
	for (size_t lane = 0; lane < (size_t)2 * LANES_IN_LOOP; lane++)

/* Items follow each other from the first register's low end on. */
ALWAYS_INLINE void unpack_item(lane_row *restrict factor, lane_row *restrict registers,
			       unsigned item, unsigned bits)
{
	const u32 *words = registers[item * bits / 32];
	const unsigned shift = item * bits % 32;
	const u32 mask = (u32)low_bits(bits);

	FOR_ALL_LANES
		factor[0][lane] = words[lane] >> shift & mask;
	if (bits == 6 && shift > 32 - 6)
		FOR_ALL_LANES
			factor[0][lane] |= words[MAX_LANES + lane] << (32 - shift) & mask;
	if (bits == 64)
		memcpy(factor[1], registers[2 * item + 1], sizeof(lane_row));
}

ALWAYS_INLINE void fill_run(u32 *run, u32 word, unsigned order)
{
	for (unsigned i = 0; i < order; i++)
		run[i] = word;
}

ALWAYS_INLINE bool is_finite_word(u32 bits)
{
	return (bits & F32_EXPONENT) != F32_EXPONENT;
}

/* The largest float of the same sign lies just below an infinity. */
ALWAYS_INLINE u32 without_infinity(u32 bits)
{
	return (bits & ~F32_SIGN) == F32_EXPONENT ? bits - 1 : bits;
}

ALWAYS_INLINE f32 single_power_of_two(i32 exponent)
{
	return f32_from_bits((u32)(exponent + 127) << 23);
}

#endif
