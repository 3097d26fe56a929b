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

/* The vector ALU, which feeds an operation's lane function: without and with modifiers. */
extern execute_function *const execute_plain_lanes[HOSTS];
extern execute_function *const execute_any_lanes[HOSTS];

#endif
