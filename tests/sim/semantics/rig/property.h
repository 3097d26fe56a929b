/*
 * A check of an operation that works on each lane alone. For example,
 *
 *	CHECK(f32, f32, i32, none, "v_ldexp_f32", ldexp(a, b));
 *
 * gives the result's type, three operands' types, the code for the GPU and a model for the host.
 * The operands are every pair of edge values, and random ones. With floats among them, all of this
 * is repeated in each rounding mode and each denormal mode, which the host follows.
 *
 * The code is a mnemonic, or assembly with $d, $a, $b and $c for the registers, or in a program
 * for C an expression. The model sees a, b and c, and may use what is declared below.
 * Members of struct property may follow it as options.
 */
#ifndef TESTS_SIM_CHECKS_PROPERTY_H
#define TESTS_SIM_CHECKS_PROPERTY_H

#include <math.h>

#include "values.h"

enum operand {
	A,
	B,
	C,
	D,
	OPERANDS,
};

/* What becomes of the register's other bits when the result is narrow. */
enum rest {
	REST_USUAL, /* gfx9 clears them and RDNA keeps them (LLVM, zeroesHigh16BitsOfDest) */
	REST_KEPT,
	REST_ZERO,
	REST_CHECKED_APART, /* they hold another result, which has a check of its own */
};

enum denormals {
	DENORMALS_BY_MODE,
	DENORMALS_FLUSHED,
	DENORMALS_KEPT,
};

struct property {
	const struct type *types[OPERANDS];
	const char *code;
	unsigned at[OPERANDS]; /* the bit at which each value starts in its register */
	enum rest rest;
	enum denormals denormals;
	bool default_mode_only;
	bool accumulates; /* c is the destination's old value */
	double ulp;	  /* the error allowed, in units of the last place; 0 means exact */
	double absolute;  /* or this much */
};

/* The lane that the model is being asked about. */
extern struct lane_case {
	uint64_t old; /* the destination before */
	bool flag;    /* its bit of VCC, or SCC; the model changes it if the instruction does */
	bool ieee, dx10_clamp, flushes_input, flushes_output, rounds_to_nearest;
} now;

/* A model's answer for operands on which AMD's documents say nothing. */
int unspecified(void);

#define CHECK(d_type, a_type, b_type, c_type, gpu_code, model, ...)                               \
	for (begin_cases(&(struct property){                                                      \
		     .types = { &type_##a_type, &type_##b_type, &type_##c_type, &type_##d_type }, \
		     .code = gpu_code,                                                            \
		     __VA_ARGS__ });                                                              \
	     next_case();) {                                                                      \
		OPERAND(a_type, a, A);                                                            \
		OPERAND(b_type, b, B);                                                            \
		OPERAND(c_type, c, C);                                                            \
		_Generic((d_type)0, double: expect_real, default: expect_integer)(model);         \
	}

#define OPERAND(type, name, operand)                                       \
	__attribute__((unused)) const type name = (type) _Generic((type)0, \
		double: float_operands,                                    \
		default: integer_operands)[operand]

#define UNARY(type, ...) CHECK(type, type, none, none, __VA_ARGS__)
#define BINARY(type, ...) CHECK(type, type, type, none, __VA_ARGS__)
#define TERNARY(type, ...) CHECK(type, type, type, type, __VA_ARGS__)
#define CONVERT(to, from, ...) CHECK(to, from, none, none, __VA_ARGS__)
#define TEST(a_type, b_type, code, model, ...) \
	CHECK(u64, a_type, b_type, none, code, with_flag(now.old, model), __VA_ARGS__)

static inline uint64_t with_flag(uint64_t result, bool flag)
{
	now.flag = flag;
	return result;
}

/* The parts of CHECK. */
extern double float_operands[OPERANDS];
extern uint64_t integer_operands[OPERANDS];
void begin_cases(const struct property *property);
bool next_case(void);
void expect_real(long double expected);
void expect_integer(uint64_t expected);

#endif
