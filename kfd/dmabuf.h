/*
 * dmabufs: file descriptors that stand for a whole driver buffer, and keep it alive in any process.
 * Any thread may call anything.
 */
#ifndef HSALITE_KFD_DMABUF_H
#define HSALITE_KFD_DMABUF_H

#include "kfd/memory.h"

#define KFD_MAX_METADATA 256 /* Linux, struct drm_amdgpu_gem_metadata */

struct kfd_dmabuf {
	int fd;
	const struct kfd_device *device; /* that made it */
	size_t size;
	uint32_t flags; /* KFD_ALLOC_VRAM or _GTT, and _PUBLIC. The driver tells no more. */
	uint32_t metadata_size;
	uint8_t metadata[KFD_MAX_METADATA]; /* a graphics driver's notes on the layout */
};

/* Memory with no address, which can only be exported. */
int kfd_memory_create(const struct kfd_buffer_request *request, uint64_t *handle);
int kfd_memory_destroy(uint64_t handle);

/* Returns a new descriptor, or a negative errno. A USERPTR buffer has none. */
int kfd_dmabuf_export(uint64_t handle);

/* The descriptor stays the caller's. */
int kfd_dmabuf_describe(int fd, struct kfd_dmabuf *dmabuf);

/* In place of kfd_buffer_back(), but with no mapping for the CPU. */
int kfd_dmabuf_import(struct kfd_buffer *buffer, const struct kfd_dmabuf *dmabuf);

/* Replaces what the CPU has at these addresses. A failure leaves them reserved and closed. */
int kfd_dmabuf_map_for_cpu(void *address, size_t size, int protection, int fd, size_t offset);

/* Replaces it by blank pages. To unmap it would let other mappings take the addresses. */
int kfd_blank_out(void *address, size_t size, int protection);

#endif
