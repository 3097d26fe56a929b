/* The DRM ioctls behind virtual memory. */
#include "kfd/gem.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <stdio.h>

#include "kfd/memory.h"

#define FIRST_POINT 1

/* Linux 6.16, amdgpu_drm.h. Older headers lack the last members, and older kernels ignore them. */
struct gem_va_args {
	uint32_t handle, pad, operation, flags;
	uint64_t va_address, offset_in_bo, map_size;
	uint64_t vm_timeline_point;
	uint32_t vm_timeline_syncobj_out, num_syncobj_handles;
	uint64_t input_fence_syncobj_handles;
};

static_assert(sizeof(struct gem_va_args) == 64, "DRM ABI");

#define DRM_IOCTL_GEM_VA DRM_IOW(DRM_COMMAND_BASE + DRM_AMDGPU_GEM_VA, struct gem_va_args)

#define drm_call(device, name, args) kfd_ioctl((device)->render_fd, DRM_IOCTL_##name, #name, args)

int kfd_gem_open(const struct kfd_device *device, int dmabuf, uint32_t *handle)
{
	struct drm_prime_handle args = { .fd = dmabuf };
	int error = drm_call(device, PRIME_FD_TO_HANDLE, &args);

	*handle = args.handle;
	return error;
}

void kfd_gem_close(const struct kfd_device *device, uint32_t handle)
{
	drm_call(device, GEM_CLOSE, &(struct drm_gem_close){ .handle = handle });
}

/*
 * Page tables are written in order, and KFD's MAP waits for its own and then flushes the TLB
 * (Linux, kfd_ioctl_map_memory_to_gpu). So mapping any buffer waits for all earlier changes.
 */
static int wait_through_kfd(const struct kfd_device *device)
{
	struct kfd_buffer any;
	int error = kfd_buffer_create_on(&any, device, kfd_page_size(), KFD_PINNED_MEMORY);

	kfd_buffer_destroy(&any);
	return error;
}

/*
 * GEM_VA has attached the point when it returns, if the kernel knows of points at all. So EINVAL
 * means that it does not, where a wait for the point's submission would never end.
 */
static int wait_for_tables(const struct kfd_device *device, uint32_t syncobj)
{
	uint64_t point = FIRST_POINT;
	struct drm_syncobj_timeline_wait args = { .handles = (uintptr_t)&syncobj,
						  .points = (uintptr_t)&point,
						  .timeout_nsec = INT64_MAX,
						  .count_handles = 1 };
	int error = drm_call(device, SYNCOBJ_TIMELINE_WAIT, &args);

	return error == -EINVAL ? wait_through_kfd(device) : error;
}

static int change_tables(const struct kfd_gem_mapping *mapping, uint32_t operation, uint32_t flags,
			 bool *is_changed)
{
	const struct kfd_device *device = mapping->device;
	struct drm_syncobj_create syncobj = { 0 };
	int error = drm_call(device, SYNCOBJ_CREATE, &syncobj);

	if (error)
		return error;

	struct gem_va_args args = {
		.handle = mapping->handle,
		.operation = operation,
		.flags = flags,
		.va_address = mapping->address,
		.offset_in_bo = mapping->offset,
		.map_size = mapping->size,
		.vm_timeline_point = FIRST_POINT,
		.vm_timeline_syncobj_out = syncobj.handle,
	};

	error = drm_call(device, GEM_VA, &args);
	*is_changed = !error;
	if (!error)
		error = wait_for_tables(device, syncobj.handle);
	drm_call(device, SYNCOBJ_DESTROY,
		 &(struct drm_syncobj_destroy){ .handle = syncobj.handle });
	return error;
}

int kfd_gem_map(const struct kfd_gem_mapping *mapping, bool is_readable, bool is_writable)
{
	uint32_t flags = (is_readable ? AMDGPU_VM_PAGE_READABLE : 0) |
			 (is_writable ? AMDGPU_VM_PAGE_WRITEABLE : 0);
	bool is_mapped = false;
	int error = change_tables(mapping, AMDGPU_VA_OP_MAP, flags, &is_mapped);

	if (!error || !is_mapped)
		return error;

	char reason[256]; /* which the unmap's calls would replace */

	snprintf(reason, sizeof(reason), "%s", kfd_error());
	kfd_gem_unmap(mapping);
	return kfd_fail(-error, "%s", reason);
}

/* Once the mapping is gone, a caller could do nothing about a wait that has failed. */
int kfd_gem_unmap(const struct kfd_gem_mapping *mapping)
{
	bool is_unmapped = false;
	int error = change_tables(mapping, AMDGPU_VA_OP_UNMAP, 0, &is_unmapped);

	return is_unmapped ? 0 : error;
}
