/*
 * Where gfx12 keeps a matrix: in a tuple of registers of 32 lanes. A wave64 folds such a tuple in
 * two, and holds its later half in lanes 32 to 63 (AMD's matrix instruction calculator). Pure
 * functions.
 */
#ifndef SIM_ISA_MATRIX_TUPLES_H
#define SIM_ISA_MATRIX_TUPLES_H

#include "isa/wave.h"

/* The length of a wave32's tuple for 16 rows or columns of so many elements each. */
static inline unsigned tuple_length(unsigned elements, unsigned bits)
{
	return elements * bits / 64;
}

/* How many registers of the wave hold it. A single one is not folded. */
static inline unsigned folded_length(unsigned length, unsigned lanes)
{
	return divide_up(32 * length, lanes);
}

/* The 32 words that are register i of the tuple in a wave32. */
static inline uint32_t *tuple_words(struct wave *wave, unsigned first, unsigned length, unsigned i)
{
	const unsigned folded = folded_length(length, wave->lanes);

	return vector_register(wave, first + i % folded) + 32 * (i / folded);
}

#endif
