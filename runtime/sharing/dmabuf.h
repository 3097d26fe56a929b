/* Allocations as dmabufs, and dmabufs as allocations. Any thread may call anything. */
#ifndef HSALITE_RUNTIME_SHARING_DMABUF_H
#define HSALITE_RUNTIME_SHARING_DMABUF_H

#include "kfd/dmabuf.h"
#include "runtime/memory/allocation.h"

/* Where an allocation lies in its driver buffer. */
struct place_in_buffer {
	uint64_t driver_handle;
	size_t offset;
};

/*
 * With memory_lock held. Gives a new dmabuf of the allocation's buffer, and sees to it that its
 * pages never serve another allocation.
 */
hsa_status_t allocation_export(struct allocation *allocation, struct place_in_buffer *place,
			       int *fd);

hsa_status_t dmabuf_describe(int fd, struct kfd_dmabuf *dmabuf);

/* VRAM of a GPU that is hidden from the program passes for that of one of its users. */
const struct pool *dmabuf_pool(const struct kfd_dmabuf *dmabuf, kfd_device_set users,
			       bool *has_hidden_owner);

struct import {
	struct allocation allocation; /* first, so that freeing it frees all of this */
	uint8_t metadata[];
};

struct import_order {
	struct kfd_dmabuf dmabuf;
	size_t offset, size;
	uint32_t grain; /* of its pool, where the exporter has told; or 0 */
	kfd_device_set map_on;
	bool is_for_all; /* in place of those, every GPU that can reach it */
	hsa_amd_pointer_type_t type;
};

hsa_status_t import_create(const struct import_order *order, struct import **import);

#endif
