/* Recognises a loop that waits for a flag. For the thread that owns the core. */
#ifndef SIM_CHECK_RACES_SPINS_H
#define SIM_CHECK_RACES_SPINS_H

#include "isa/core.h"

/* Whether the load at this address is in such a loop, or is its first round just before it. */
bool begins_spin(struct core *core, uint64_t address);

#endif
