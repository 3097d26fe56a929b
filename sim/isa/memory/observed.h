/* A whole wave's plain load or store, while observers watch. For the thread that owns the core. */
#ifndef SIM_ISA_MEMORY_OBSERVED_H
#define SIM_ISA_MEMORY_OBSERVED_H

#include "isa/core.h"

/* False if nothing has been done. */
typedef bool whole_function(struct core *core, const struct instruction *in);

/* Observers see the addresses first, and may cut lanes short. If none does, `wholly` is tried. */
void access_observed(struct core *core, const struct instruction *in, whole_function *wholly);

#endif
