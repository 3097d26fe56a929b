/*
 * A few small buffers that the program has freed, kept for its next allocations: a new one takes
 * four ioctls in its life, and three changes of the address space. Any thread may call anything.
 */
#ifndef HSALITE_RUNTIME_MEMORY_BUFFER_CACHE_H
#define HSALITE_RUNTIME_MEMORY_BUFFER_CACHE_H

#include "kfd/memory.h"
#include "runtime/agent/pool.h"

/* Keeps the buffer or destroys it. The flags are those with which it was made. */
void buffer_cache_put(const struct pool *pool, uint32_t flags, struct kfd_buffer *buffer);

/* Finds a buffer that is as good as new, except that it is still mapped where it was. */
bool buffer_cache_take(const struct pool *pool, uint32_t flags, size_t size,
		       struct kfd_buffer *buffer);

/* Returns whether there was anything to give back. */
bool buffer_cache_empty(void);

#endif
