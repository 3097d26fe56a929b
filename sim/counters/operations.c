/* A mnemonic is v_, perhaps dual_ or pk_, a verb, and then types. Those say all that is needed. */
#include "counters/operations.h"

#include <string.h>

#define GFX11_WMMA_PRODUCTS (16 * 16 * 16)

/* What a roofline counts if it works on floats. All other verbs are one operation, but no flop. */
static const struct verb {
	const char *name;
	uint8_t operations;
} arithmetic[] = {
	{ "add", 1 },	 { "sub", 1 },	{ "subrev", 1 }, { "mul", 1 },	   { "rcp", 1 },
	{ "rsq", 1 },	 { "sqrt", 1 }, { "exp", 1 },	 { "log", 1 },	   { "sin", 1 },
	{ "cos", 1 },	 { "fma", 2 },	{ "fmac", 2 },	 { "fmaak", 2 },   { "fmamk", 2 },
	{ "mad", 2 },	 { "mac", 2 },	{ "madak", 2 },	 { "madmk", 2 },   { "dot2", 4 },
	{ "dot2c", 4 },	 { "dot4", 8 }, { "dot4c", 8 },	 { "dot2acc", 4 }, { "dot8", 16 },
	{ "dot8c", 16 },
};

static bool skip_word(const char **text, const char *word)
{
	const size_t length = strlen(word);

	if (strncmp(*text, word, length) != 0 || (*text)[length] != '_')
		return false;
	*text += length + 1;
	return true;
}

static bool names_a_float(const char *types)
{
	return strstr(types, "f16") || strstr(types, "f32") || strstr(types, "f64");
}

/* A matrix instruction works on whole matrices, whatever EXEC says. */
static uint64_t matrix_products(const struct opcode *opcode, const char *verb)
{
	const struct matrix_shape *shape = &opcode->shape;

	if (shape->order)
		return (uint64_t)shape->blocks * shape->order * shape->order * product_count(shape);
	return skip_word(&verb, "wmma") ? GFX11_WMMA_PRODUCTS : 0;
}

void count_operations(struct counts *counts, const struct opcode *opcode, uint64_t executions,
		      uint64_t lanes)
{
	const char *rest = opcode->name;

	skip_word(&rest, "v");
	skip_word(&rest, "dual");

	const uint64_t products = matrix_products(opcode, rest);
	uint64_t operations = skip_word(&rest, "pk") ? 2 * lanes : lanes;
	bool is_arithmetic = products;

	if (products)
		operations = 2 * products * executions;
	for (size_t i = 0; i < COUNT_OF(arithmetic) && !is_arithmetic; i++) {
		is_arithmetic =
			rest[0] == arithmetic[i].name[0] && skip_word(&rest, arithmetic[i].name);
		if (is_arithmetic)
			operations *= arithmetic[i].operations;
	}
	counts->operations += operations;
	if (is_arithmetic && names_a_float(rest))
		counts->float_operations += operations;
}
