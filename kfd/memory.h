/*
 * Driver buffers. A buffer has one address, the same on the CPU and on every GPU; a GPU can use it
 * only once it is mapped there. At least one page that no GPU can reach follows each.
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

	/* For KFD_ALLOC_USERPTR. */
	void *host_pages;	     /* existing ones, to get a second address for GPUs; or NULL */
	const struct kfd_node *near; /* the CPU node whose memory to prefer, or NULL */
	bool is_inherited;	     /* a forked child inherits it, and it gets large pages */

	uint64_t doorbell_offset; /* for KFD_ALLOC_DOORBELL */
};

/* All zeros is "no buffer". */
struct kfd_buffer {
	void *address;
	size_t size; /* whole pages */
	uint64_t handle;
	kfd_device_set mapped_on;
	void *reservation; /* the addresses that we keep for it, guard included */
	size_t reservation_size;
};

/* New host memory is zeroed; VRAM holds anything. Leaves no buffer on failure. */
int kfd_buffer_create(struct kfd_buffer *buffer, const struct kfd_buffer_request *request);

/* The usual case: a buffer for one GPU alone. */
int kfd_buffer_create_on(struct kfd_buffer *buffer, const struct kfd_device *device, size_t size,
			 uint32_t flags);

/* Maps and unmaps until exactly these devices can use the buffer. */
int kfd_buffer_map_on(struct kfd_buffer *buffer, kfd_device_set devices);

/* Takes "no buffer" too. Destroy a queue before its buffers. */
void kfd_buffer_destroy(struct kfd_buffer *buffer);

/*
 * Reads a buffer as a debugger would. It is slow, but reaches VRAM on any BAR and needs no queue.
 * Returns false if the system forbids it.
 */
bool kfd_peek(void *copy, const void *address, size_t size);

#endif
