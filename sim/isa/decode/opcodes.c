/* Turns the rows of the opcode tables into an array, and finds one by its number. */
#include "isa/decode/decoder.h"
#include "isa/operations.h"

#include <pthread.h>
#include <stddef.h>

#define ROW(sets, encoding, code, mnemonic, action, ...) \
	{ .name = #mnemonic,                             \
	  .operation = &op_##action,                     \
	  .number = (code),                              \
	  .format = (encoding),                          \
	  .instruction_sets = (sets),                    \
	  __VA_ARGS__ },

const struct opcode opcodes[] = {
#include "isa/decode/opcodes.def"
};

const unsigned opcode_count = COUNT_OF(opcodes);

/* The rows with one format and one number form a chain, in which a row counts from 1. */
#define NUMBERS 1024

static uint16_t first_rows[FORMATS][NUMBERS], next_rows[COUNT_OF(opcodes)];

static void link_rows(void)
{
	for (unsigned row = COUNT_OF(opcodes); row--;) {
		uint16_t *first = &first_rows[opcodes[row].format][opcodes[row].number];

		next_rows[row] = *first;
		*first = row + 1;
	}
}

const struct opcode *find_opcode(const struct target *target, enum format format, unsigned number)
{
	static pthread_once_t linked = PTHREAD_ONCE_INIT;

	pthread_once(&linked, link_rows);
	for (unsigned row = number < NUMBERS ? first_rows[format][number] : 0; row;
	     row = next_rows[row - 1])
		if (opcodes[row - 1].instruction_sets & target->instruction_set)
			return &opcodes[row - 1];
	return NULL;
}
