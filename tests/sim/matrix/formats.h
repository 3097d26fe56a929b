/* The number formats of matrix elements, and values that are likely to find mistakes. */
#ifndef TESTS_SIM_MATRIX_FORMATS_H
#define TESTS_SIM_MATRIX_FORMATS_H

#include <stdbool.h>
#include <stdint.h>

struct number_format {
	const char *name; /* as in the mnemonics */
	unsigned bits;
	unsigned fraction_bits; /* 0 for an integer */
	int least_exponent;
	unsigned unread_bits;
};

/* The format whose name begins the text. Fails the test if there is none. */
const struct number_format *format_named(const char *text);

/* The same where fp8, bf8 and the smaller floats are those of the Open Compute Project. */
const struct number_format *gfx950_format_named(const char *text);

double value_of(const struct number_format *format, uint64_t bits);
uint32_t bits_of_float(float value);

enum spread {
	NEAR_ONE, /* every product counts, and the sums cancel */
	WIDE,	  /* sixteen binades either way */
	TINY,	  /* results are near the denormals of f32, where the format reaches them */
	ANY_BITS, /* with many zeros, denormals, infinities, NaNs and largest numbers */
	SPREADS
};

uint64_t random_element(const struct number_format *format, enum spread spread, bool is_sum);

#endif
