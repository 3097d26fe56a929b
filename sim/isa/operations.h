/*
 * Declares op_NAME for every operation that the opcode tables name. It is the only link between
 * the decoder and the semantics: a row without a definition fails to link.
 */
#ifndef SIM_ISA_OPERATIONS_H
#define SIM_ISA_OPERATIONS_H

#include "isa/instruction.h"

#define ROW(sets, format, number, name, action, ...) extern const struct operation op_##action;
#include "isa/decode/opcodes.def"
#undef ROW

/* The ways in which the vector ALU feeds lane functions, by wave size, from the fastest on. */
enum vector_path {
	PATH_SINGLE_32, /* one plain operation that gives no carries */
	PATH_SINGLE_64,
	PATH_PLAIN_32, /* no modifiers */
	PATH_PLAIN_64,
	PATH_ANY,
	VECTOR_PATHS
};

extern execute_function *const vector_paths[HOSTS][VECTOR_PATHS];

/* For an opcode that is ON_SCALARS. */
execute_function execute_on_scalars;

#endif
