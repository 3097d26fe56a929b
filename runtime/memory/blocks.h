/*
 * Blocks: driver buffers of one large page, which small allocations share. A buffer for each would
 * cost two ioctls and two of the process's mappings, and count as 2 MiB in the driver's free VRAM.
 *
 * A block is mapped on every GPU that any of its allocations is open to, and VRAM always on its
 * owner. Any thread may call anything, under any lock above LOCK_BLOCKS; block_take() with none
 * from LOCK_SERVICE_THREAD on.
 */
#ifndef HSALITE_RUNTIME_MEMORY_BLOCKS_H
#define HSALITE_RUNTIME_MEMORY_BLOCKS_H

#include "runtime/agent/agent.h"

/* An allocation that is larger has no neighbours. It may still take a whole block. */
#define MAX_SHARED_SIZE (KFD_LARGE_PAGE_SIZE / 2)

/* Some whole pages of a block. */
struct share {
	struct block *block;
	char *address;
	size_t size;
	kfd_device_set open_to;
	bool is_exported; /* others may go on using its pages, so they never get a new owner */
};

/* Blocks with the same pool and flags serve each other's requests. Gives 0 or a negative errno. */
int block_take(struct share *share, const struct pool *pool,
	       const struct kfd_buffer_request *request);

/* Changes nothing if it fails. */
int block_open_to(struct share *share, kfd_device_set devices);

const struct kfd_buffer *block_buffer(const struct share *share);

void block_give_back(struct share *share);

/* Each kind of block keeps some that are empty. This frees those, and tells if there were any. */
bool blocks_trim(void);

/* Once every share has been given back. */
void blocks_stop(void);

#endif
