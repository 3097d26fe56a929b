/*
 * A GPU's instruction cache: lines of code as they were when first fetched, and the instructions
 * decoded from them. It only grows, and any number of cores may use it at once.
 */
#ifndef SIM_ISA_CODE_CACHE_H
#define SIM_ISA_CODE_CACHE_H

#include "isa/block.h"

#include <pthread.h>
#include <stdatomic.h>

#define CODE_BUCKETS 2048
#define RECENT_BLOCKS 1024

/* For the functions below alone. */
struct code_cache {
	pthread_mutex_t lock; /* for the shelves */
	struct shelf *shelf;
	struct code_line *_Atomic buckets[CODE_BUCKETS];
	const struct block *_Atomic recent[BLOCK_KINDS][RECENT_BLOCKS]; /* by their addresses */
};

/* NULL without memory. */
struct code_cache *code_cache_create(void);
void code_cache_destroy(struct code_cache *cache);

/* For the core's wave. NULL after a fault or a broken rule, with core->stop set. */
const struct instruction *code_cache_at(struct core *core, uint64_t address);

/* The same, for code that the wave has not reached yet. It gives NULL in place of a fault. */
const struct instruction *code_cache_peek(struct core *core, uint64_t address);

/* The block at the wave's PC, or NULL as above. */
const struct block *code_cache_find_block(struct core *core, enum block_kind kind);

/* The same, and sooner if it has been asked for of late. */
ALWAYS_INLINE const struct block *code_cache_block(struct core *core, enum block_kind kind)
{
	const uint64_t pc = core->wave->pc;
	const struct block *_Atomic *recent = &core->code->recent[kind][pc / 4 % RECENT_BLOCKS];
	const struct block *block = atomic_load_explicit(recent, memory_order_acquire);

	if (UNLIKELY(!block || block->address != pc)) {
		block = code_cache_find_block(core, kind);
		/* Pairs with the load above, in another core. */
		atomic_store_explicit(recent, block, memory_order_release);
	}
	return block;
}

/* Memory that lasts as long as the core's cache. It breaks a rule if there is none. */
void *code_cache_allocate(struct core *core, size_t size);

/* Passes new memory for the cache on, and breaks a rule if there is none. */
void *checked_allocation(struct core *core, void *memory);

/* The instruction at the wave's PC. */
static inline const struct instruction *code_cache_find(struct core *core)
{
	return code_cache_at(core, core->wave->pc);
}

#endif
