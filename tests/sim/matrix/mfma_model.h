/* What an MFMA does, from its mnemonic alone, one element at a time. Pure functions. */
#ifndef TESTS_SIM_MATRIX_MFMA_MODEL_H
#define TESTS_SIM_MATRIX_MFMA_MODEL_H

#include "sim/matrix/formats.h"

struct form {
	const char *target, *name;
	const struct number_format *a, *b, *d;
	unsigned order, depth, blocks;
	bool is_sparse;
};

struct form form_named(const char *target, const char *name);

struct place {
	unsigned lane, item;
};

/* For A[block][index][k] or B[block][k][index], of a matrix with so many columns or rows. */
struct place factor_place(const struct form *form, unsigned bits, unsigned depth, unsigned block,
			  unsigned index, unsigned k);
struct place sum_place(const struct form *form, unsigned block, unsigned row, unsigned column);

/* The lane that is read in place of this one. */
unsigned lane_by_blgp(unsigned lane, unsigned blgp);

/* The bits of c plus the products of a, b and two to the power of the scales. */
uint64_t model_sum(const struct form *form, uint32_t mode, const double *a, const double *b,
		   const int *scales, unsigned count, double c);

#endif
