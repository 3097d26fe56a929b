/* Shows what instructions do to a wave, on standard error. For the thread that owns the core. */
#ifndef SIM_ISA_CHECK_TRACE_H
#define SIM_ISA_CHECK_TRACE_H

#include "isa/core.h"

/* Executes the instruction, and prints it with EXEC and the registers that it changed. */
void execute_traced(struct core *core, const struct instruction *in);

#endif
