/*
 * Buffer objects, which are pages with an owner, and the entries of page tables that lead to them.
 * KFD's handles, GEM handles and dmabufs are all names for an object. Locking is as
 * driver/process.h says.
 */
#ifndef SIM_DRIVER_OBJECTS_H
#define SIM_DRIVER_OBJECTS_H

#include "driver/process.h"

/* AMDGPU_GEM_CREATE_* (Linux 7.3, uapi amdgpu_drm.h). Older headers lack some. */
enum {
	GEM_CPU_ACCESS = 1 << 0,
	GEM_NO_CPU_ACCESS = 1 << 1,
	GEM_WRITE_COMBINED = 1 << 2,
	GEM_CLEARED = 1 << 3,
	GEM_ONE_VM = 1 << 6,
	GEM_EXPLICIT_SYNC = 1 << 7,
	GEM_WIPED = 1 << 9,
	GEM_DISCARDABLE = 1 << 12,
	GEM_COHERENT = 1 << 13,
	GEM_UNCACHED = 1 << 14,
	GEM_EXT_COHERENT = 1 << 15,
	GEM_ANY_COHERENCE = GEM_COHERENT | GEM_UNCACHED | GEM_EXT_COHERENT,
};

struct object {
	uint64_t serial; /* never used again in this process */
	struct device *owner;
	uint32_t kind; /* one of ALLOC_VRAM to ALLOC_MMIO */
	uint32_t gem_flags;
	struct memory *memory; /* own, or one of the device's register pages */
	struct memory own;

	unsigned holders;     /* the handles of this process */
	unsigned kfd_handles; /* those on the owner, which let its acquired file map the object */
	bool is_counted;      /* against KFD's limits */
	bool stands_for_vram; /* GTT that an APU gave for a request of VRAM */
	bool moved_to_system; /* for a GPU that cannot reach the owner's VRAM */
	struct share *share;  /* NULL until it is exported or has metadata */

	bool holds_code;   /* it was allocated as executable */
	bool gpu_wrote;	   /* under the table lock */
	uint8_t *past_hdp; /* its contents at the last HDP flush, if the CPU alone writes it */
};

static inline bool object_is_in_system(const struct object *object)
{
	return (object->kind & (ALLOC_GTT | ALLOC_USERPTR)) || object->moved_to_system;
}

/* objects.c. A new object has one holder and no pages. */
struct object *object_create(struct device *owner, uint32_t kind, uint32_t gem_flags);
int object_take_pages(struct object *object, uint64_t size);
int object_take_user_pages(struct object *object, uint64_t address, uint64_t size);
int object_take_registers(struct object *object, uint64_t size);
void object_hold(struct object *object);
void object_release(struct object *object);

/* For a GPU that imports a dmabuf of the object. */
void object_attach(struct object *object, const struct device *device);

/* An mmap offset is a name, as in DRM. The second gives NULL if nothing has it. */
uint64_t object_offset(const struct object *object);
struct object *object_at_offset(uint64_t mmap_offset);

void lose_vram(const struct device *device);
int available_memory(struct gpu_value_args *args);

/* An entry of a page table. */
struct mapping {
	struct object *object;
	uint64_t offset; /* in the object */
	uint32_t flags;	 /* ALLOC_WRITABLE, ALLOC_EXECUTABLE, ALLOC_UNCACHED, ALLOC_AQL_QUEUE */
	bool unreadable;
	bool by_gem;  /* made by GEM_VA, and not by KFD */
	uint64_t job; /* not in force until the GPU's table_jobs_done gets here; table lock */

	unsigned queue_count; /* of the queues that hold it in place */
	struct shadow *shadow;
};

/* mappings.c. The device is NULL if no GPU uses the table. */
struct mapping *mapping_add(struct ranges *table, uint64_t address, uint64_t size,
			    struct mapping like);
void mapping_remove(struct device *device, struct ranges *table, struct range *range);
void mapping_release_for_queue(struct mapping *mapping);

#endif
