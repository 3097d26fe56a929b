/*
 * Maps dmabufs on a GPU through its render node, whose address space is the one that KFD uses.
 * Unlike KFD's own calls, these map any part of a buffer, at any address, and read-only too.
 *
 * Any thread may call anything. It needs KFD_MINOR_GEM_VA.
 */
#ifndef HSALITE_KFD_GEM_H
#define HSALITE_KFD_GEM_H

#include "kfd/device.h"

struct kfd_gem_mapping {
	const struct kfd_device *device;
	uint32_t handle;
	uintptr_t address;
	size_t offset, size;
};

/* A buffer has one handle on a device, however often it is opened. The first close ends all its
 * mappings. */
int kfd_gem_open(const struct kfd_device *device, int dmabuf, uint32_t *handle);
void kfd_gem_close(const struct kfd_device *device, uint32_t handle);

/* These return once the GPU sees the change. */
int kfd_gem_map(const struct kfd_gem_mapping *mapping, bool is_readable, bool is_writable);
int kfd_gem_unmap(const struct kfd_gem_mapping *mapping);

#endif
