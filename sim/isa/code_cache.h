/*
 * A GPU's instruction cache: lines of code as they were when first fetched, and the instructions
 * decoded from them. It only grows, and any number of cores may use it at once.
 */
#ifndef SIM_ISA_CODE_CACHE_H
#define SIM_ISA_CODE_CACHE_H

#include "isa/core.h"

struct block;

/* NULL without memory. */
struct code_cache *code_cache_create(void);
void code_cache_destroy(struct code_cache *cache);

/* For the core's wave. NULL after a fault or a broken rule, with core->stop set. */
const struct instruction *code_cache_at(struct core *core, uint64_t address);

/* The same, for code that the wave has not reached yet. It gives NULL in place of a fault. */
const struct instruction *code_cache_peek(struct core *core, uint64_t address);

/* The block at the wave's PC, or NULL as above. */
const struct block *code_cache_block(struct core *core);

/* Passes new memory for the cache on, and breaks a rule if there is none. */
void *checked_allocation(struct core *core, void *memory);

/* The instruction at the wave's PC. */
static inline const struct instruction *code_cache_find(struct core *core)
{
	return code_cache_at(core, core->wave->pc);
}

#endif
