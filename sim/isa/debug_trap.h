/* How an observer stops a wave for a debugger. For the thread that runs the wave's group. */
#ifndef SIM_ISA_DEBUG_TRAP_H
#define SIM_ISA_DEBUG_TRAP_H

#include "isa/core.h"

/*
 * In debug mode, the wave traps after its present instruction as if __builtin_debugtrap() stood
 * there. So a runtime and a debugger see nothing that hardware could not show them.
 */
void raise_debug_trap(const struct core *core, struct wave *wave);

#endif
