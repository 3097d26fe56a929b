/* Machine code in, instructions out. Knows nothing of what they do. For any thread. */
#ifndef SIM_ISA_DECODE_DECODE_H
#define SIM_ISA_DECODE_DECODE_H

#include "isa/instruction.h"
#include "isa/target.h"

extern const struct opcode opcodes[];
extern const unsigned opcode_count;

/*
 * Decodes in->words, with all else in *in zero. If in->length then exceeds the words that were
 * filled in, fetch more and start again: a length depends only on the words before its last.
 */
void decode(const struct target *target, unsigned lanes, struct instruction *in);

#endif
