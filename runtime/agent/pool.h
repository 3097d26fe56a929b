/*
 * Memory pools: the kinds of memory that an agent has. HSA's regions are the same objects under
 * an older name. A pool is part of its agent and never changes.
 */
#ifndef HSALITE_RUNTIME_AGENT_POOL_H
#define HSALITE_RUNTIME_AGENT_POOL_H

#include <hsa/hsa_ext_amd.h>

struct agent;

struct pool {
	struct agent *owner;
	uint32_t grain;	       /* HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_ bits; 0 for LDS */
	uint32_t driver_flags; /* KFD_ALLOC_ bits; 0 for LDS */
};

/* Every agent has these, at these places. */
enum {
	POOL_VRAM = 0,
	POOL_HOST_FINE = 0,
	POOL_HOST_COARSE = 3
};

void pools_create(struct agent *agent);

/* Returns NULL for anything else. */
const struct pool *pool_from_handle(uint64_t handle);

size_t pool_largest_allocation(const struct pool *pool);

#endif
