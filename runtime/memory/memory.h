/*
 * The program's allocations, and the host memory that it has locked for GPUs. Any thread may call
 * anything between memory_start() and memory_stop().
 */
#ifndef HSALITE_RUNTIME_MEMORY_MEMORY_H
#define HSALITE_RUNTIME_MEMORY_MEMORY_H

#include "runtime/agent/agent.h"
#include "runtime/base/registry.h"

/* After the agents are made, and before they are destroyed. */
void memory_start(void);
void memory_stop(void);

/* The flags are the driver's. VRAM is always mapped on its owner too. The address is that of a
 * page. */
hsa_status_t memory_allocate(const struct pool *pool, size_t size, uint32_t more_flags,
			     kfd_device_set map_on, void **address);

/*
 * Like that, for the runtime's own use, so the program cannot ask to hear of its end. The alignment
 * is 0, or a power of two up to a large page.
 */
hsa_status_t memory_allocate_own(const struct pool *pool, size_t size, size_t alignment,
				 kfd_device_set map_on, void **address);

/* For the program and the owner alone: a buffer of its own, with the end of the bytes up against
 * the guard page. */
hsa_status_t memory_allocate_guarded(const struct pool *pool, size_t size, void **address);

/* Takes NULL too. */
hsa_status_t memory_free(void *address);

/* How each side reaches some bytes. */
struct location {
	char *on_host;		  /* NULL for VRAM */
	char *on_gpus;		  /* NULL for ordinary host memory, which no GPU can reach */
	kfd_device_set mapped_on; /* the GPUs for which on_gpus holds */
	struct agent *vram_of;	  /* or, for memory that the CPU cannot reach, a GPU that can */
	bool is_borrowed;	  /* a lock was found from the host's address */
};

/* Fails if the bytes begin in an allocation and run past its last page, or no agent has that use of
 * them. */
hsa_status_t memory_locate(const void *address, size_t size, hsa_access_permission_t use,
			   struct location *location);

static inline bool can_reach(const struct agent *gpu, const struct location *location)
{
	return location->mapped_on & gpu->device->bit;
}

/* The allocations that have to do with a page. Where there is none, the size is 0. */
struct neighbours {
	struct range holder; /* has some of the page; if so, the others mean nothing */
	bool is_virtual;     /* that is a mapping of virtual memory */
	struct range below, above;
	struct range freed; /* the last that had some of it, among those freed lately */
};

struct neighbours memory_neighbours(uintptr_t page);

#endif
