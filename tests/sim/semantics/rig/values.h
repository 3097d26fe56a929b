/* The types of operands, their encodings, and values that are likely to find mistakes. */
#ifndef TESTS_SIM_CHECKS_VALUES_H
#define TESTS_SIM_CHECKS_VALUES_H

#include "rig.h"

/* What a model sees. A double holds any float exactly, and a signalling NaN stays one. */
typedef uint8_t u8, none;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef double f16, f32, f64;

/* Small multiples of a quarter, for sums whose order and rounding the ISA leaves open. */
typedef double tame_f32;
typedef uint32_t tame_f16x2, tame_bf16x2;

struct type {
	const char *c_name;
	unsigned bits;
	unsigned fraction_bits; /* 0 for an integer */
	uint64_t (*only)(void); /* if set, the only source of values */
};

extern const struct type type_none, type_u8, type_u16, type_u32, type_u64, type_i8, type_i16,
	type_i32, type_i64, type_f16, type_f32, type_f64, type_tame_f32, type_tame_f16x2,
	type_tame_bf16x2;

/* Zeros, denormals, infinities, NaNs and the ends of ranges, each with both signs. */
#define EDGE_VALUES 28
uint64_t edge_value(const struct type *type, unsigned index);
uint64_t random_value(const struct type *type);

double decode_float(const struct type *type, uint64_t bits);
/* The host rounds, in its current mode. */
uint64_t encode_float(const struct type *type, long double value);
double round_to(const struct type *type, long double value);

int smallest_exponent(const struct type *type);
double flush_denormal(const struct type *type, double value);
bool is_quiet_nan(const struct type *type, uint64_t bits);

#endif
