/*
 * Driver buffers. Each is three things: a reservation of addresses, the memory that backs it, and
 * its mappings on GPUs. It has one address, the same on the CPU and on every GPU, and a GPU can use
 * it only once it is mapped there. At least one page that nothing can reach follows each.
 *
 * A buffer belongs to its caller, who serialises the calls on it.
 */
#ifndef HSALITE_KFD_MEMORY_H
#define HSALITE_KFD_MEMORY_H

#include "kfd/device.h"

/* The largest run of pages that one GPU page-table entry covers, given an aligned address. */
#define KFD_LARGE_PAGE_SIZE ((size_t)2 << 20)

/* Host memory that a GPU never caches: for whatever both sides watch, such as signals and rings. */
#define KFD_SHARED_MEMORY (KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT | KFD_ALLOC_UNCACHED)
/* The same, where the driver must be able to pin the pages. */
#define KFD_PINNED_MEMORY (KFD_ALLOC_GTT | KFD_ALLOC_COHERENT | KFD_ALLOC_UNCACHED)

struct kfd_buffer_request {
	const struct kfd_device *device; /* whose VRAM; for host memory, any device */
	size_t size;
	uint32_t flags; /* KFD_ALLOC_ bits; every buffer is writable and executable, as in ROCr */
	kfd_device_set map_on;
	bool reclaims_nothing; /* for a caller that holds the locks which reclaiming takes */

	/* For KFD_ALLOC_USERPTR. */
	void *host_pages; /* existing ones, to get a second address for GPUs; or NULL */
	const struct kfd_node
		*near;	   /* the CPU node whose memory to prefer; NULL for the device's */
	bool is_inherited; /* a forked child shares it; it gets blank pages otherwise */

	uint64_t doorbell_offset; /* for KFD_ALLOC_DOORBELL */
};

struct kfd_reservation {
	void *start;
	size_t size; /* with the guard */
};

/* All zeros is "no buffer". */
struct kfd_buffer {
	void *address;
	size_t size; /* whole pages */
	struct kfd_reservation reservation;
	uint64_t handle; /* of its backing; 0 while it has none */
	kfd_device_set mapped_on;
};

/* Host memory for a device's own use comes from this CPU node. Serialised. */
void kfd_set_nearest_cpu(const struct kfd_device *device, const struct kfd_node *cpu);

/*
 * Names the function that frees what can be done without, once the driver is out of memory. It is
 * given the device whose VRAM is short, or NULL for host memory, and tells whether it freed any.
 * Serialised.
 */
void kfd_set_reclaimer(bool (*reclaim)(const struct kfd_device *device));
bool kfd_reclaim(const struct kfd_device *device);

/*
 * The first step. The address is aligned to the size, up to a large page. Host pages of our own are
 * there from now on.
 */
int kfd_buffer_reserve(struct kfd_buffer *buffer, const struct kfd_buffer_request *request);

/* The second step: the driver gives it memory, and the CPU a mapping. */
int kfd_buffer_back(struct kfd_buffer *buffer, const struct kfd_buffer_request *request);

/* The third step. Maps and unmaps until exactly these devices can use the buffer. */
int kfd_buffer_map_on(struct kfd_buffer *buffer, kfd_device_set devices);

/* All three. New host memory is zeroed; VRAM holds anything. Leaves no buffer on failure. */
int kfd_buffer_create(struct kfd_buffer *buffer, const struct kfd_buffer_request *request);

/* The usual case: a buffer for one GPU alone. */
int kfd_buffer_create_on(struct kfd_buffer *buffer, const struct kfd_device *device, size_t size,
			 uint32_t flags);

/* Takes "no buffer" too. Destroy a queue before its buffers. */
void kfd_buffer_destroy(struct kfd_buffer *buffer);

/*
 * Reads a buffer as a debugger would. It is slow, but reaches VRAM on any BAR and needs no queue.
 * Returns false if the system forbids it.
 */
bool kfd_peek(void *copy, const void *address, size_t size);

#endif
