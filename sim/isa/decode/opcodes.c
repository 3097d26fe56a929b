/* Turns the rows of the opcode tables into an array, and finds one by its number. */
#include "isa/decode/decoder.h"
#include "isa/operations.h"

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

/* A search takes about a microsecond, and each instruction is decoded once. */
const struct opcode *find_opcode(const struct target *target, enum format format, unsigned number)
{
	for (const struct opcode *row = opcodes; row < opcodes + COUNT_OF(opcodes); row++)
		if (row->number == number && row->format == format &&
		    (row->instruction_sets & target->instruction_set))
			return row;
	return NULL;
}
