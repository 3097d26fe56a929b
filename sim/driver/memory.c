/*
 * Allocates, shares and maps KFD's buffers, with the checks of Linux's amdkfd/kfd_chardev.c and
 * amdgpu/amdgpu_amdkfd_gpuvm.c.
 */
#include "driver/memory.h"

#include "driver/dmabuf.h"

#include <fcntl.h>
#include <stdlib.h>

#define KINDS (ALLOC_VRAM | ALLOC_GTT | ALLOC_USERPTR | ALLOC_DOORBELL | ALLOC_MMIO)

struct buffer *buffer_of(uint64_t handle)
{
	const struct device *device = device_of(handle >> 32);

	return device ? numbers_find(&device->buffers, (uint32_t)handle) : NULL;
}

/* Takes over the caller's hold on the object, and returns the handle. */
static uint64_t buffer_create(struct device *device, struct object *object, uint64_t address,
			      uint32_t flags)
{
	struct buffer *buffer = must(malloc(sizeof(*buffer)));

	*buffer = (struct buffer){
		.device = device, .object = object, .flags = flags, .address = address
	};
	buffer->handle =
		(uint64_t)device->gpu->gpu_id << 32 | numbers_add(&device->buffers, buffer);
	object->kfd_handles += device == object->owner;
	return buffer->handle;
}

static uint32_t gem_flags_of(uint32_t flags)
{
	uint32_t coherence = (flags & ALLOC_COHERENT ? GEM_COHERENT : 0) |
			     (flags & ALLOC_EXT_COHERENT ? GEM_EXT_COHERENT : 0) |
			     (flags & ALLOC_UNCACHED ? GEM_UNCACHED : 0);

	if (!(flags & ALLOC_VRAM))
		return coherence;
	return coherence | GEM_WIPED | (flags & ALLOC_PUBLIC ? GEM_CPU_ACCESS : 0);
}

static int take_pages(struct object *object, const struct alloc_args *args)
{
	uint64_t size = whole_pages(args->flags & ALLOC_AQL_QUEUE ? args->size / 2 : args->size);

	if (object->kind & (ALLOC_DOORBELL | ALLOC_MMIO))
		return object_take_registers(object, args->size);
	if (object->kind == ALLOC_USERPTR)
		return object_take_user_pages(object, args->mmap_offset, size);
	return object_take_pages(object, size);
}

int alloc_memory(struct alloc_args *args)
{
	uint32_t kinds = args->flags & KINDS;
	struct device *device;
	struct object *object;
	int error = device_acquired(args->gpu_id, ENODEV, &device);

	if (error)
		return error;
	if (!kinds)
		return refuse(EINVAL, NO_RULE, "the flags name no kind of memory");
	if (args->address && svm_overlaps(args->address, args->size))
		return refuse(EADDRINUSE, RULE_LOCKING, HEX " is in an SVM range", args->address);
	if ((kinds & ALLOC_VRAM) && (args->flags & ALLOC_PUBLIC) && !device->gpu->large_bar)
		return refuse(EINVAL, RULE_SMALL_BAR, "PUBLIC VRAM is asked of GPU %u",
			      device->index);
	if ((kinds & ALLOC_VRAM) && device->gpu->vram_is_gtt) {
		object = object_create(device, ALLOC_GTT, gem_flags_of(args->flags & ~ALLOC_VRAM));
		object->stands_for_vram = true;
	} else {
		object = object_create(device, kinds & -kinds, gem_flags_of(args->flags));
	}
	object->is_counted = true;
	object->holds_code = args->flags & ALLOC_EXECUTABLE;
	error = take_pages(object, args);
	if (error) {
		object_release(object);
		return error;
	}
	args->handle = buffer_create(device, object, args->address, args->flags);
	args->mmap_offset = object_offset(object);
	return 0;
}

int free_memory(struct free_args *args)
{
	struct buffer *buffer = buffer_of(args->handle);

	if (!buffer)
		return refuse(EINVAL, RULE_TEARDOWN, "no buffer has the handle " HEX, args->handle);
	if (buffer->is_event_page)
		return refuse(EPERM, RULE_REINIT, "the event page cannot be freed");
	if (buffer->mapped_on)
		return refuse(EBUSY, RULE_TEARDOWN,
			      "the buffer at " HEX " is still mapped on GPU %d", buffer->address,
			      __builtin_ctzll(buffer->mapped_on));
	numbers_remove(&buffer->device->buffers, (uint32_t)args->handle);
	buffer->object->kfd_handles -= buffer->device == buffer->object->owner;
	object_release(buffer->object);
	free(buffer);
	return 0;
}

/*
 * With AQL_QUEUE_MEM the pages appear twice in a row, for the packet processors of gfx7 and gfx8.
 */
static uint64_t end_of(const struct buffer *buffer)
{
	return buffer->address +
	       buffer->object->memory->size * (buffer->flags & ALLOC_AQL_QUEUE ? 2 : 1);
}

static int map_on(struct device *device, struct buffer *buffer)
{
	struct object *object = buffer->object;
	uint64_t start = buffer->address, end = end_of(buffer), size = object->memory->size;
	const struct range *other = ranges_find(&device->page_table, start, end);

	if (buffer->mapped_on & device_bit(device))
		return 0;
	if (!start || start % host_page() || start >= GPU_ADDRESS_END || end > GPU_ADDRESS_END)
		return refuse(EINVAL, NO_RULE, HEX " starts no page of a GPU's address space",
			      start);
	if (other)
		return refuse(EINVAL, RULE_TEARDOWN,
			      "the buffer at " HEX " overlaps the one at " HEX, start,
			      other->start);
	/* What was imported on another GPU than its owner counts as system memory. */
	if (buffer->device != object->owner)
		object_attach(object, device);
	else if (!(object->kind & (ALLOC_GTT | ALLOC_USERPTR)) &&
		 !(device->gpu->peers & device_bit(object->owner)))
		return refuse(EINVAL, RULE_OTHER_GPU, "GPU %u has no link to the memory of GPU %u",
			      device->index, object->owner->index);
	for (uint64_t at = start; at < end; at += size)
		mapping_add(&device->page_table, at, size,
			    (struct mapping){ .object = object, .flags = buffer->flags });
	buffer->mapped_on |= device_bit(device);
	return 0;
}

static int unmap_from(struct device *device, struct buffer *buffer)
{
	struct range *range = ranges_find(&device->page_table, buffer->address, end_of(buffer));

	if (!(buffer->mapped_on & device_bit(device)))
		return refuse(EINVAL, RULE_TEARDOWN,
			      "the buffer at " HEX " is not mapped on GPU %u", buffer->address,
			      device->index);
	for (const struct range *r = range; r; r = ranges_next(r, buffer->address, end_of(buffer)))
		if (((struct mapping *)r->item)->queue_count)
			return refuse(EBUSY, RULE_TEARDOWN, "a queue still uses the buffer at " HEX,
				      buffer->address);
	for (; range; range = ranges_find(&device->page_table, buffer->address, end_of(buffer)))
		mapping_remove(device, &device->page_table, range);
	buffer->mapped_on &= ~device_bit(device);
	return 0;
}

/* The GPUs before args->done were dealt with by an earlier, interrupted call. */
static int for_each_gpu(struct map_args *args, int (*change)(struct device *, struct buffer *))
{
	struct buffer *buffer = buffer_of(args->handle);
	uint32_t first = args->done;

	if (args->count == 0 || args->done > args->count)
		return refuse(EINVAL, RULE_EINTR, "n_success is %u of %u", args->done, args->count);
	if (!buffer)
		return refuse(device_of(args->handle >> 32) ? ENOMEM : EINVAL, RULE_TEARDOWN,
			      "no buffer has the handle " HEX, args->handle);
	if (first)
		explain(RULE_EINTR, "n_success skips %u GPUs for the buffer at " HEX, first,
			buffer->address);
	for (; args->done < args->count; args->done++) {
		struct device *device;
		uint32_t gpu_id = 0;
		int error;

		if (args->done > first && varies(VARY_EINTR) && random_below(2))
			return refuse(EINTR, RULE_EINTR, "interrupted after %u GPUs", args->done);
		error = copy_from_user(&gpu_id, args->gpu_ids + args->done * sizeof(gpu_id),
				       sizeof(gpu_id));
		if (!error)
			error = device_acquired(gpu_id, ENODEV, &device);
		if (!error)
			error = change(device, buffer);
		if (error)
			return error;
	}
	return 0;
}

int map_memory(struct map_args *args)
{
	return for_each_gpu(args, map_on);
}

int unmap_memory(struct map_args *args)
{
	return for_each_gpu(args, unmap_from);
}

int export_dmabuf(struct export_args *args)
{
	const struct buffer *buffer = buffer_of(args->handle);
	int fd;

	if (!buffer)
		return refuse(EINVAL, RULE_TEARDOWN, "no buffer has the handle " HEX, args->handle);
	fd = dmabuf_export(buffer->object, (int)(args->flags & O_CLOEXEC) |
						   (buffer->flags & ALLOC_WRITABLE ? O_RDWR : 0));
	if (fd < 0)
		return fd;
	args->fd = fd;
	return 0;
}

/* On a GPU that can be partitioned, GTT belongs to no partition, and the first GPU is named. */
static const struct gpu *gpu_named_for(const struct record *record)
{
	const struct gpu *owner = &run_machine()->gpus[record->gpu_index];

	if (record->kind == ALLOC_GTT && owner->xccs > 1 && !is_linux_6_1() && device_from(0))
		return device_from(0)->gpu;
	return owner;
}

int get_dmabuf_info(struct dmabuf_info_args *args)
{
	uint32_t room = args->metadata_size;
	struct record record;
	int error = dmabuf_describe((int)args->fd, &record);

	if (error)
		return error;
	args->size = record.size;
	args->metadata_size = record.metadata.size;
	if (record.metadata.size > room)
		return refuse(EINVAL, NO_RULE, "the buffer's metadata needs %u bytes",
			      record.metadata.size);
	args->gpu_id = gpu_named_for(&record)->gpu_id;
	args->flags = record.kind | (record.gem_flags & GEM_CPU_ACCESS ? ALLOC_PUBLIC : 0);
	return args->metadata
		       ? copy_to_user(args->metadata, record.metadata.words, record.metadata.size)
		       : 0;
}

int import_dmabuf(struct import_args *args)
{
	struct device *device;
	struct object *object;
	int error = device_acquired(args->gpu_id, ENODEV, &device);

	if (!error)
		error = dmabuf_import((int)args->fd, &object);
	if (error)
		return error;
	if (device != object->owner && is_linux_6_1()) {
		object_release(object);
		return refuse(EINVAL, RULE_SHARING,
			      "Linux 6.1 imports a buffer only on its own GPU");
	}
	object_attach(object, device);
	args->handle =
		buffer_create(device, object, args->address, ALLOC_WRITABLE | ALLOC_EXECUTABLE);
	return 0;
}
