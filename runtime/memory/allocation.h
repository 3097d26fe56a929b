/* What memory.c and pointer_info.c share. Nothing else looks into an allocation. */
#ifndef HSALITE_RUNTIME_MEMORY_ALLOCATION_H
#define HSALITE_RUNTIME_MEMORY_ALLOCATION_H

#include "runtime/memory/memory.h"

struct allocation {
	struct range range; /* the bytes asked for, as GPUs address them */
	size_t padding;	    /* but for so many at its start, which a guarded one has */
	struct kfd_buffer buffer;
	const struct pool *pool;
	uint32_t reusable_flags; /* those of the buffer; 0 to keep it out of the cache */
	kfd_device_set allowed;	 /* a buffer from the cache may be mapped on more */
	void *user_data;

	/* Locked memory has a second address, the program's own. Such ranges may overlap. */
	char *locked_address;
	unsigned lock_count; /* of that address, and so the same in each of its allocations */
	struct allocation *next_locked;
};

/* Guards the contents of every allocation, and is held for the rest of this file. */
extern struct lock memory_lock;

/* Finds what holds so many bytes at an address of either kind, and how far into it that is. */
struct allocation *allocation_find(const void *address, size_t size, size_t *offset);

static inline struct range bytes_asked_for(const struct allocation *allocation)
{
	return (struct range){ allocation->range.start + allocation->padding,
			       allocation->range.size - allocation->padding };
}

static inline char *host_address(const struct allocation *allocation)
{
	return allocation->locked_address ? allocation->locked_address : allocation->buffer.address;
}

#endif
