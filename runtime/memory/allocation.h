/* What the files of this folder share. Besides them, only sharing/ looks into an allocation. */
#ifndef HSALITE_RUNTIME_MEMORY_ALLOCATION_H
#define HSALITE_RUNTIME_MEMORY_ALLOCATION_H

#include "runtime/memory/blocks.h"
#include "runtime/memory/memory.h"

/* What reserves an allocation's addresses, backs them, and maps them on GPUs. */
enum allocation_kind {
	ALLOCATION_WHOLE,  /* a driver buffer of its own */
	ALLOCATION_SHARE,  /* pages of a block */
	ALLOCATION_ALIAS,  /* the program's pages, under a buffer at a second address */
	ALLOCATION_MIRROR, /* the program's pages, at their own address through SVM */
	ALLOCATION_IMPORT, /* some of a buffer that a dmabuf has brought */
	ALLOCATION_VIEW, /* a mapping of virtual memory, whose reservation and backing are apart */
};

/* Whom to tell before an allocation is freed. */
struct farewell {
	struct farewell *next;
	void *address;
	hsa_amd_deallocation_callback_t callback;
	void *data;
};

struct allocation {
	struct range range; /* the bytes asked for, as GPUs address them */
	size_t padding;	    /* but for so many at its start, which a guarded one has */
	enum allocation_kind kind;
	union {
		struct kfd_buffer buffer; /* of a whole one, an alias or an import */
		struct share share;
	};
	const struct pool *pool;
	uint32_t driver_flags;
	hsa_amd_pointer_type_t type;
	kfd_device_set allowed;
	void *user_data;
	bool is_own; /* the runtime frees it, perhaps with locks held, so it takes no farewells */
	struct farewell *farewells;

	/* For an import or a view. Another's VRAM may be on a GPU that is hidden from us. */
	bool has_hidden_owner;
	hsa_access_permission_t cpu_lacks;
	kfd_device_set cannot_read, cannot_write; /* of those that are allowed */

	/* For an alias or a mirror. The program's ranges may overlap. */
	char *locked_address;
	struct allocation *next_lock; /* of the same address */
};

static inline struct range bytes_asked_for(const struct allocation *allocation)
{
	return (struct range){ allocation->range.start + allocation->padding,
			       allocation->range.size - allocation->padding };
}

static inline char *host_address(const struct allocation *allocation)
{
	return allocation->locked_address ? allocation->locked_address
					  : (char *)allocation->range.start;
}

hsa_status_t devices_of(const char *caller, const hsa_agent_t *agents, size_t count,
			kfd_device_set *devices);

/* Gives its memory back and frees it. Nothing may be able to find it any more. */
void allocation_destroy(struct allocation *allocation);

/* Frees the allocation of this type that starts there. The action names the call, for a refusal. */
hsa_status_t allocation_free(void *start, hsa_amd_pointer_type_t type, const char *action);

/* With no lock held. */
void allocation_destroy_after_farewells(struct allocation *allocation);

/* The driver's flags that a program's HSA_AMD_MEMORY_POOL_ flags add to a pool's. */
uint32_t more_driver_flags(const struct pool *pool, uint64_t flags);

/* For memory_stop(). */
void memory_unlock_all(void);
void memory_forget_freed(void);

/* Guards the contents of every allocation, and is held for the rest of this file. */
extern struct lock memory_lock;

/* Every allocation by its range, but for the mirrors, whose ranges may overlap. */
extern struct registry allocations;

/* Takes it out of that table, and remembers it for fault reports. */
void allocation_retire(struct allocation *allocation);

hsa_status_t farewell_add(struct allocation *allocation, struct farewell farewell);

/* Finds what holds so many bytes at an address of either kind, and how far into it that is. */
struct allocation *allocation_find(const void *address, size_t size, size_t *offset);

#endif
