/*
 * Open device files. Each is a memory file, so that dup, close, fork and exec treat it as they
 * treat any other, and it is recognised by its inode.
 */
#include "driver/files.h"

#include "driver/dmabuf.h"
#include "driver/gem.h"
#include "driver/memory.h"
#include "gpu/code.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define PAST_THE_END (1LL << 60) /* of a backing file */

static struct file *_Atomic files;

static const struct gpu *gpu_behind(dev_t device)
{
	const struct machine *machine = run_machine();

	for (unsigned i = 0; i < machine->gpu_count; i++)
		if (device == makedev(DRM_MAJOR, machine->gpus[i].render_minor))
			return &machine->gpus[i];
	return NULL;
}

int file_open_error(dev_t device)
{
	const struct gpu *gpu = gpu_behind(device);

	return gpu ? gpu->render_error : run_machine()->kfd_error;
}

static int remember(const struct stat *status, const struct gpu *gpu)
{
	struct file *file = must(calloc(1, sizeof(*file)));
	int error = 0;

	file->filesystem = status->st_dev;
	file->inode = status->st_ino;
	file->gpu = gpu;
	if (!gpu) {
		driver_lock();
		error = process_open();
		file->process = process;
		driver_unlock();
	}
	file->next = files;
	while (!atomic_compare_exchange_weak(&files, &file->next, file))
		continue;
	return error;
}

int file_open(dev_t device, int flags)
{
	const struct gpu *gpu = gpu_behind(device);
	int error = -file_open_error(device), fd;
	struct stat status;

	LOG("open %s (%u:%u)%s", gpu ? "a render node" : "/dev/kfd", major(device), minor(device),
	    error ? " is denied" : "");
	if (error)
		return error;
	fd = memfd_create(gpu ? "sim-render" : "sim-kfd", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	if (fd < 0)
		return -errno;
	if (ftruncate(fd, (off_t)device) || fchmod(fd, DEVICE_MODE) || fstat(fd, &status))
		error = -errno;
	else
		error = remember(&status, gpu);
	if (error)
		close(fd);
	return error ? error : fd;
}

struct file *file_of(int fd)
{
	struct file *file = files;
	struct stat status;
	int saved = errno;

	if (!file || fstat(fd, &status) != 0 || !S_ISCHR(status.st_mode))
		file = NULL;
	while (file && (file->inode != status.st_ino || file->filesystem != status.st_dev))
		file = file->next;
	errno = saved;
	return file;
}

int file_ioctl(const struct file *file, unsigned long request, void *argument)
{
	int saved = errno;
	int result = (file->gpu ? render_ioctl : kfd_ioctl)(file, request, argument);

	errno = saved;
	return result;
}

static void aim_at(struct mmap_call *call, struct memory *memory)
{
	call->memory = memory;
	call->fd = memory->fd;
	call->offset = (off_t)memory->offset;
}

static int find_kfd_memory(const struct file *file, struct mmap_call *call)
{
	unsigned type = (uint64_t)call->offset >> MMAP_TYPE_SHIFT;
	uint32_t gpu_id = (uint64_t)call->offset >> MMAP_GPU_SHIFT & UINT16_MAX;
	struct device *device;

	if (file->process != process)
		return refuse(EINVAL, RULE_FORK, "the child maps its parent's /dev/kfd");
	if (type != MMAP_DOORBELL && type != MMAP_MMIO)
		return refuse(EINVAL, NO_RULE, "mapping the kernel's own pages is not modelled");
	device = gpu_id ? device_of(gpu_id) : NULL;
	if (!device)
		return refuse(ENODEV, RULE_MMAP_FILE,
			      "offset " HEX " of /dev/kfd names no GPU; buffers are mapped through "
			      "the render node",
			      (uint64_t)call->offset);
	if (type == MMAP_MMIO && host_page() > PAGE)
		return refuse(EINVAL, NO_RULE, "the HDP's registers cannot be had in large pages");
	call->memory = type == MMAP_DOORBELL ? device_doorbells(device) : device_registers(device);
	call->not_inherited = true;
	if (!call->memory)
		return -ENOMEM;
	if (whole_pages(call->size) != call->memory->size)
		return refuse(EINVAL, type == MMAP_DOORBELL ? RULE_DOORBELL : RULE_MMAP_FILE,
			      "%zu bytes of GPU %u's registers are mapped, and not %" PRIu64,
			      call->size, device->index, call->memory->size);
	aim_at(call, call->memory);
	return 0;
}

int check_cpu_mapping(const struct mmap_call *call, unsigned gpu_index, uint32_t gem_flags,
		      bool in_vram)
{
	if (gem_flags & GEM_NO_CPU_ACCESS)
		return refuse(EPERM, RULE_MMAP_FILE, "the buffer was created with NO_CPU_ACCESS");
	if (call->protection == PROT_NONE)
		return 0;
	if (!(call->flags & MAP_SHARED))
		return refuse(EINVAL, RULE_MMAP_FILE, "a buffer's mapping must be shared");
	if (in_vram && !(gem_flags & GEM_CPU_ACCESS) && !run_machine()->gpus[gpu_index].large_bar)
		uphold_rule(RULE_SMALL_BAR,
			    "%zu bytes of GPU %u's VRAM are mapped for the CPU to use", call->size,
			    gpu_index);
	return 0;
}

/* Linux maps what was imported from another GPU, and refuses every access (ttm_bo_vm.c). */
static int find_proxy_memory(const struct object *object, struct mmap_call *call)
{
	explain(RULE_MMAP_FILE,
		"a buffer of GPU %u is mapped through another GPU's file, so an access will end "
		"in SIGBUS",
		object->owner->index);
	call->fd = object->own.fd;
	call->offset = PAST_THE_END;
	return 0;
}

static int find_buffer_memory(const struct file *file, struct mmap_call *call)
{
	struct object *object = object_at_offset(call->offset);
	const struct handle *handle = object ? handle_for(client_of(file), object) : NULL;
	int error;

	if (!object || call->size > object->memory->size)
		return refuse(EINVAL, RULE_MMAP_FILE, "no buffer of %zu bytes has the offset " HEX,
			      call->size, (uint64_t)call->offset);
	if (!handle && !(object->kfd_handles && object->owner->render == file))
		return refuse(EACCES, RULE_MMAP_FILE,
			      "the buffer at offset " HEX " is mapped through a file that has no "
			      "handle for it, or was not acquired for GPU %u",
			      (uint64_t)call->offset, object->owner->index);
	if (object->kind == ALLOC_USERPTR)
		return refuse(EPERM, RULE_MMAP_FILE, "the buffer at %p is user memory",
			      (void *)object->own.host);
	if (handle && handle->is_proxy)
		return find_proxy_memory(object, call);
	error = check_cpu_mapping(call, object->owner->index, object->gem_flags,
				  object->kind == ALLOC_VRAM && !object->moved_to_system);
	if (error)
		return error;
	if (call->protection & PROT_WRITE)
		hdp_watch(object);
	aim_at(call, object->memory);
	if (!object->share)
		return 0;
	call->fd = share_lease(object);
	call->closes_fd = call->fd >= 0;
	return call->closes_fd ? 0
			       : refuse(ENOMEM, NO_RULE, "the simulator has no descriptor left");
}

int file_mmap(const struct file *file, struct mmap_call *call)
{
	if (!process)
		return refuse(EINVAL, RULE_FORK, "this process has not opened /dev/kfd");
	return file->gpu ? find_buffer_memory(file, call) : find_kfd_memory(file, call);
}
