/* What tells one matrix opcode from another, as constant data. For any thread. */
#ifndef SIM_ISA_MATRIX_SHAPE_H
#define SIM_ISA_MATRIX_SHAPE_H

#include "isa/bits.h"

/* The element types of A and B, by the names that they have in the mnemonics. */
enum factor_type {
	FACTOR_f64,
	FACTOR_f32,
	FACTOR_xf32,
	FACTOR_f16,
	FACTOR_bf16,
	FACTOR_fp8,
	FACTOR_bf8,
	FACTOR_e4m3, /* fp8 and bf8 in the Open Compute Project's formats */
	FACTOR_e5m2,
	FACTOR_e2m3, /* fp6, bf6 and fp4 */
	FACTOR_e3m2,
	FACTOR_e2m1,
	FACTOR_f8f6f4, /* any of the last five, by a field of the instruction */
	FACTOR_i8,
	FACTOR_i4
};

/* Of a type that the host has, only the size is given. */
struct factor_format {
	uint8_t bits;
	uint8_t ignored_bits; /* at the low end */
	uint8_t fraction_bits;
	uint16_t bias;
	bool has_infinity;   /* or else there is one NaN, which lies where minus zero would be, */
	bool has_minus_zero; /* or with this at the largest magnitude */
	bool lacks_nan;	     /* after all: every code is a number */
};

extern const struct factor_format factor_formats[];

/* D = A B + C for each block. C and D are square. */
struct matrix_shape {
	uint8_t order; /* M and N; 0 unless the opcode is an MFMA or gfx12's WMMA */
	uint8_t depth; /* K */
	uint8_t blocks;
	uint8_t a, b;	/* enum factor_type */
	uint8_t step;	/* products that are summed before they meet C */
	bool is_sparse; /* A holds two of every four elements of a row */
};

/* The products that go into one element of D. */
static inline unsigned product_count(const struct matrix_shape *shape)
{
	return shape->depth >> shape->is_sparse;
}

/* The elements in each of the 64 lanes. */
static inline unsigned items_of_a(const struct matrix_shape *shape)
{
	return shape->order * shape->blocks * product_count(shape) / 64;
}

static inline unsigned items_of_b(const struct matrix_shape *shape)
{
	return shape->order * shape->blocks * shape->depth / 64;
}

static inline unsigned items_of_d(const struct matrix_shape *shape)
{
	return shape->order * shape->blocks * shape->order / 64;
}

#endif
