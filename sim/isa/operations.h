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

/* For any other whose operation is a lane function. */
execute_function execute_on_lanes;

/* For an opcode that is ON_SCALARS. */
execute_function execute_on_scalars;

#endif
