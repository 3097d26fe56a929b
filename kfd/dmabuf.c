/* Turns driver buffers into dmabufs, and back. */
#include "kfd/dmabuf.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

int kfd_memory_create(const struct kfd_buffer_request *request, uint64_t *handle)
{
	struct kfd_alloc_args args = {
		.size = request->size,
		.gpu_id = request->device->node->gpu_id,
		.flags = request->flags | KFD_ALLOC_WRITABLE,
	};
	int error = kfd_call(ALLOC_MEMORY_OF_GPU, &args);

	if (error == -ENOMEM &&
	    kfd_reclaim(request->flags & KFD_ALLOC_VRAM ? request->device : NULL))
		error = kfd_call(ALLOC_MEMORY_OF_GPU, &args);
	*handle = error ? 0 : args.handle;
	return error;
}

int kfd_memory_destroy(uint64_t handle)
{
	return kfd_call(FREE_MEMORY_OF_GPU, &(struct kfd_free_args){ handle });
}

int kfd_dmabuf_export(uint64_t handle)
{
	struct kfd_export_args args = { .handle = handle, .flags = O_CLOEXEC };

	if (kfd_minor_version() < KFD_MINOR_DMABUF)
		return kfd_fail(ENOTSUP, "this driver exports no buffers\nUse Linux 6.4 or newer");

	int error = kfd_call(EXPORT_DMABUF, &args);

	if (error == -EMFILE)
		kfd_error_or_else("Close some files, or raise `ulimit -n`");
	return error ? error : (int)args.dmabuf_fd;
}

int kfd_dmabuf_describe(int fd, struct kfd_dmabuf *dmabuf)
{
	struct kfd_dmabuf_info_args args = { .metadata_ptr = (uintptr_t)dmabuf->metadata,
					     .metadata_size = sizeof(dmabuf->metadata),
					     .dmabuf_fd = (uint32_t)fd };

	*dmabuf = (struct kfd_dmabuf){ .fd = fd };

	int error = kfd_call(GET_DMABUF_INFO, &args);

	if (error)
		return kfd_fail(-error, "%s\nPass an open dmabuf that an AMD GPU has exported",
				kfd_error());
	dmabuf->size = args.size;
	dmabuf->flags = args.flags;
	dmabuf->metadata_size = args.metadata_size;
	for (kfd_device_set rest = kfd_all_devices(); rest; rest &= rest - 1)
		if (kfd_first_device(rest)->node->gpu_id == args.gpu_id)
			dmabuf->device = kfd_first_device(rest);
	if (!dmabuf->device)
		return kfd_fail(ENODEV, "it belongs to a GPU that this process cannot use\nGive "
					"both processes the same /dev/dri/renderD* files");
	return 0;
}

int kfd_dmabuf_import(struct kfd_buffer *buffer, const struct kfd_dmabuf *dmabuf)
{
	struct kfd_import_args args = { .va_addr = (uintptr_t)buffer->address,
					.gpu_id = dmabuf->device->node->gpu_id,
					.dmabuf_fd = (uint32_t)dmabuf->fd };
	int error = kfd_call(IMPORT_DMABUF, &args);

	if (!error)
		buffer->handle = args.handle;
	return error;
}

static int map_over(void *address, size_t size, int protection, int flags, int fd, size_t offset)
{
	if (mmap(address, size, protection, flags | MAP_FIXED, fd, (off_t)offset) != MAP_FAILED)
		return 0;

	int error = errno;

	return kfd_fail(error, "mmap of %zu bytes failed (%s)", size, strerror(error));
}

int kfd_blank_out(void *address, size_t size, int protection)
{
	return map_over(address, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
			0);
}

/* An mmap that fails may have unmapped what was there. */
int kfd_dmabuf_map_for_cpu(void *address, size_t size, int protection, int fd, size_t offset)
{
	int error = map_over(address, size, protection, MAP_SHARED, fd, offset);

	if (error)
		kfd_blank_out(address, size, PROT_NONE);
	else
		madvise(address, size, MADV_DONTFORK);
	return error;
}
