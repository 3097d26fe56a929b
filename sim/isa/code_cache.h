/*
 * A GPU's instruction cache: lines of code as they were when first fetched, and the instructions
 * decoded from them. It only grows, without locks, so any number of cores may use it at once.
 */
#ifndef SIM_ISA_CODE_CACHE_H
#define SIM_ISA_CODE_CACHE_H

#include "isa/core.h"

/* The fastest that this CPU can run. */
enum host best_host(void);

/* NULL without memory. */
struct code_cache *code_cache_create(enum host host);
void code_cache_destroy(struct code_cache *cache);

/* For the core's wave. NULL after a fault or a broken rule, with core->stop set. */
const struct instruction *code_cache_at(struct core *core, uint64_t address);

/* The instruction at the wave's PC. */
static inline const struct instruction *code_cache_find(struct core *core)
{
	return code_cache_at(core, core->wave->pc);
}

#endif
