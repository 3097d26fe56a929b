/*
 * Batch functions for the short cuts of those common integer operations in which the compiler finds
 * no good SIMD by itself. Pure functions.
 */
#ifndef SIM_ISA_EXECUTE_INTEGER_BATCHES_H
#define SIM_ISA_EXECUTE_INTEGER_BATCHES_H

#include "isa/execute/direct.h"

ALWAYS_INLINE uint32_t compare_words(const uint32_t *a, const uint32_t *b, uint32_t outcomes)
{
	const uint32_t less = lanes_above(b, a), greater = lanes_above(a, b);

	return merge_bits(merge_bits(-(outcomes / EQ & 1), -(outcomes / LT & 1), less),
			  -(outcomes / GT & 1), greater);
}

ALWAYS_INLINE void compare_unsigned_words(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
					  lane_row *c_rows, struct lane_inputs inputs, size_t upper)
{
	(void)c_rows;
	batch->carries =
		compare_words(*a_rows + BATCH * upper, *b_rows + BATCH * upper, inputs.kind);
}

/* With their sign bits flipped, signed numbers compare as unsigned ones do. */
ALWAYS_INLINE void compare_signed_words(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
					lane_row *c_rows, struct lane_inputs inputs, size_t upper)
{
	_Alignas(64) uint32_t a[BATCH], b[BATCH];

	(void)c_rows;
	FOR_BATCH {
		a[place] = a_rows[0][BATCH * upper + place] ^ 1U << 31;
		b[place] = b_rows[0][BATCH * upper + place] ^ 1U << 31;
	}
	batch->carries = compare_words(a, b, inputs.kind);
}

/* Every address is a chain of these two, and its access waits for them. */
ALWAYS_INLINE void add_words(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
			     lane_row *c_rows, struct lane_inputs inputs, size_t upper)
{
	const uint32_t *a = *a_rows + BATCH * upper, *b = *b_rows + BATCH * upper;

	(void)c_rows, (void)inputs;
	FOR_BATCH
		batch->words[0][place] = a[place] + b[place];
	batch->carries = lanes_above(a, batch->words[0]);
}

ALWAYS_INLINE void add_words_and_carries(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
					 lane_row *c_rows, struct lane_inputs inputs, size_t upper)
{
	struct batch sums;

	add_words(&sums, a_rows, b_rows, c_rows, inputs, upper);
	flags_of_mask(sums.flags, (uint32_t)(inputs.carries >> BATCH * upper));
	FOR_BATCH
		batch->words[0][place] = sums.words[0][place] - sums.flags[place];
	batch->carries = sums.carries | lanes_above(sums.words[0], batch->words[0]);
}

/* The even or the odd bytes of a batch's words, as halves. */
ALWAYS_INLINE void widen_bytes(uint32_t *to, const uint32_t *words, bool odd, bool is_signed)
{
	const uint16_t kept = is_signed ? 0xffff : 0xff;

	INDEPENDENT_LANES
	for (size_t i = 0; i < 2 * BATCH; i++)
		((any_half *)to)[i] =
			(int16_t)(((const any_half *)words)[i] << (odd ? 0 : 8)) >> 8 & kept;
}

/* Bits 0 and 1 of the kind say whether a's and b's bytes are signed. */
ALWAYS_INLINE void add_byte_products(struct batch *batch, lane_row *a_rows, lane_row *b_rows,
				     lane_row *c_rows, struct lane_inputs inputs, size_t upper)
{
	_Alignas(64) uint32_t a[BATCH], b[BATCH], sums[2][BATCH];

#pragma GCC unroll 2
	for (unsigned odd = 0; odd < 2; odd++) {
		widen_bytes(a, *a_rows + BATCH * upper, odd, inputs.kind & 1);
		widen_bytes(b, *b_rows + BATCH * upper, odd, inputs.kind & 2);
		multiply_halves(sums[odd], a, b);
	}
	FOR_BATCH
		batch->words[0][place] =
			sums[0][place] + sums[1][place] + c_rows[0][BATCH * upper + place];
}

#endif
