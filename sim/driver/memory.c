/*
 * Allocates buffers and maps them on GPUs, with the checks of Linux's amdkfd/kfd_chardev.c and
 * amdgpu/amdgpu_amdkfd_gpuvm.c.
 */
#include "driver/memory.h"

#include "gpu/aql.h"
#include "gpu/caches.h"
#include "gpu/code.h"
#include "gpu/cores.h"

#include <stdlib.h>

#define KINDS (ALLOC_VRAM | ALLOC_GTT | ALLOC_USERPTR | ALLOC_DOORBELL | ALLOC_MMIO)
#define JUNK_BYTES (256 * 1024ULL) /* more would undo the sparseness */
#define PAGE_TABLE_RESERVE (8ULL << 20)
#define VRAM_BLOCK (2ULL << 20) /* VRAM_AVAILABLITY_ALIGN */

/* An mmap offset is a name, as in DRM. This one holds the GPU and the handle. */
#define OFFSET_GPU_SHIFT 40
#define MAX_BUFFERS (1U << 24)

static struct buffer *buffer_in(const struct device *device, uint32_t slot)
{
	return device && slot < device->buffer_slots ? device->buffers[slot] : NULL;
}

struct buffer *buffer_of(uint64_t handle)
{
	return buffer_in(device_of(handle >> 32), (uint32_t)handle);
}

struct buffer *buffer_at_offset(uint64_t mmap_offset)
{
	uint64_t index = (mmap_offset >> OFFSET_GPU_SHIFT) - 1;

	if (index >= process->device_count)
		return NULL;
	return buffer_in(&process->devices[index], mmap_offset / host_page() % MAX_BUFFERS);
}

static uint64_t offset_of(const struct buffer *buffer)
{
	if (buffer->kind == ALLOC_MMIO)
		return (uint64_t)buffer->owner->gpu->gpu_id << MMAP_GPU_SHIFT;
	return (buffer->owner->index + 1ULL) << OFFSET_GPU_SHIFT |
	       (uint32_t)buffer->handle * host_page();
}

/* As the kernel does, this hands out the lowest free number, so stale handles come alive again. */
static void give_handle(struct buffer *buffer)
{
	struct device *device = buffer->owner;
	struct range *freed = ranges_find(&device->free_slots, 0, MAX_BUFFERS);
	uint32_t slot = freed ? freed->start : device->buffer_slots++;

	if (freed)
		ranges_remove(&device->free_slots, freed);
	if (slot == device->buffer_capacity) {
		device->buffer_capacity = 2 * slot + 64;
		device->buffers = must(
			reallocarray(device->buffers, device->buffer_capacity, sizeof(void *)));
	}
	device->buffers[slot] = buffer;
	buffer->handle = (uint64_t)device->gpu->gpu_id << 32 | slot;
}

static uint64_t vram_left(const struct device *device, uint64_t used)
{
	uint64_t taken = used + PAGE_TABLE_RESERVE;

	return device->gpu->vram_bytes > taken ? device->gpu->vram_bytes - taken : 0;
}

static uint64_t reported_size(const struct buffer *buffer)
{
	return buffer->kind == ALLOC_VRAM ? (buffer->own.size + VRAM_BLOCK - 1) & ~(VRAM_BLOCK - 1)
					  : 0;
}

static uint64_t *account_of(const struct buffer *buffer)
{
	return buffer->kind == ALLOC_VRAM ? &buffer->owner->vram_used : &process->system_used;
}

static int take_registers(struct buffer *buffer, uint64_t size)
{
	bool doorbells = buffer->kind == ALLOC_DOORBELL;

	buffer->memory = (doorbells ? device_doorbells : device_registers)(buffer->owner);
	if (!buffer->memory)
		return -ENOMEM;
	if (size != buffer->memory->size)
		return refuse(EINVAL, doorbells ? RULE_DOORBELL : NO_RULE,
			      "these registers take %" PRIu64 " bytes", buffer->memory->size);
	if (!doorbells && host_page() > PAGE)
		return refuse(ENOMEM, NO_RULE, "the HDP's registers cannot be had in large pages");
	return 0;
}

static int take_user_pages(struct memory *memory, uint64_t address, uint64_t size)
{
	int error;

	if (!address || address % host_page())
		return refuse(EINVAL, NO_RULE, "user memory at " HEX " starts no page", address);
	if (svm_overlaps(address, size))
		return refuse(EADDRINUSE, NO_RULE, "user memory at " HEX " is an SVM range",
			      address);
	error = host_pin_error(address, size);
	if (error)
		return refuse(error, NO_RULE, "user memory at " HEX " is not mapped and writable",
			      address);
	*memory = (struct memory){ .size = size, .host = (uint8_t *)address };
	host_track(memory);
	evictions_log_numa(address, size);
	return 0;
}

static int take_pages(struct buffer *buffer, const struct alloc_args *args)
{
	uint64_t size = whole_pages(args->flags & ALLOC_AQL_QUEUE ? args->size / 2 : args->size);
	uint64_t left = buffer->kind == ALLOC_VRAM
				? vram_left(buffer->owner, buffer->owner->vram_used)
				: run_machine()->system_bytes - process->system_used;
	int error = 0;

	if (buffer->kind & (ALLOC_DOORBELL | ALLOC_MMIO))
		return take_registers(buffer, args->size);
	if (size == 0)
		return refuse(EINVAL, NO_RULE, "a buffer cannot be empty");
	if (size > left)
		return refuse(ENOMEM, NO_RULE, "only %" PRIu64 " bytes are left", left);
	if (buffer->kind == ALLOC_USERPTR)
		error = take_user_pages(&buffer->own, args->mmap_offset, size);
	else if (!backing_allocate(&buffer->own, size))
		error = -ENOMEM;
	if (error)
		return error;
	if (buffer->kind == ALLOC_VRAM && varies(VARY_JUNK))
		fill_with_junk(buffer->own.view, size < JUNK_BYTES ? size : JUNK_BYTES);
	buffer->memory = &buffer->own;
	*account_of(buffer) += size;
	buffer->owner->vram_reported += reported_size(buffer);
	return 0;
}

int alloc_memory(struct alloc_args *args)
{
	uint32_t kinds = args->flags & KINDS;
	struct device *device;
	struct buffer *buffer;
	int error = device_acquired(args->gpu_id, ENODEV, &device);

	if (error)
		return error;
	if (!kinds)
		return refuse(EINVAL, NO_RULE, "the flags name no kind of memory");
	if (args->address && svm_overlaps(args->address, args->size))
		return refuse(EADDRINUSE, NO_RULE, HEX " is in an SVM range", args->address);
	if ((kinds & ALLOC_VRAM) && (args->flags & ALLOC_PUBLIC) && !device->gpu->large_bar)
		return refuse(EINVAL, RULE_SMALL_BAR, "PUBLIC VRAM is asked of GPU %u",
			      device->index);
	buffer = must(calloc(1, sizeof(*buffer)));
	buffer->owner = device;
	buffer->kind = kinds & -kinds;
	buffer->flags = args->flags;
	buffer->address = args->address;
	error = take_pages(buffer, args);
	if (error) {
		free(buffer);
		return error;
	}
	give_handle(buffer);
	args->handle = buffer->handle;
	args->mmap_offset = offset_of(buffer);
	return 0;
}

int free_memory(struct free_args *args)
{
	struct buffer *buffer = buffer_of(args->handle);
	uint32_t slot = (uint32_t)args->handle;

	if (!buffer)
		return refuse(EINVAL, RULE_TEARDOWN, "no buffer has the handle " HEX, args->handle);
	if (buffer->is_event_page)
		return refuse(EPERM, RULE_REINIT, "the event page cannot be freed");
	if (buffer->mapped_on)
		return refuse(EBUSY, RULE_TEARDOWN,
			      "the buffer at " HEX " is still mapped on GPU %d", buffer->address,
			      __builtin_ctzll(buffer->mapped_on));
	*account_of(buffer) -= buffer->own.size;
	buffer->owner->vram_reported -= reported_size(buffer);
	host_untrack(&buffer->own);
	if (buffer->own.view)
		backing_release(&buffer->own);
	buffer->owner->buffers[slot] = NULL;
	ranges_insert(&buffer->owner->free_slots, slot, slot + 1, NULL);
	hdp_forget(buffer);
	free(buffer);
	return 0;
}

void lose_vram(const struct device *device)
{
	for (uint32_t slot = 0; slot < device->buffer_slots; slot++)
		if (device->buffers[slot] && device->buffers[slot]->kind == ALLOC_VRAM)
			backing_discard(device->buffers[slot]->memory);
}

/*
 * With AQL_QUEUE_MEM the pages appear twice in a row, for the packet processors of gfx7 and gfx8.
 */
static uint64_t end_of(const struct buffer *buffer)
{
	return buffer->address + buffer->memory->size * (buffer->flags & ALLOC_AQL_QUEUE ? 2 : 1);
}

static int map_on(struct device *device, struct buffer *buffer)
{
	uint64_t start = buffer->address, end = end_of(buffer), size = buffer->memory->size;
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
	if (!(buffer->kind & (ALLOC_GTT | ALLOC_USERPTR)) &&
	    !(device->gpu->peers & device_bit(buffer->owner)))
		return refuse(EINVAL, RULE_OTHER_GPU, "GPU %u has no link to the memory of GPU %u",
			      device->index, buffer->owner->index);
	table_lock();
	for (uint64_t at = start; at < end; at += size) {
		struct mapping *mapping = must(calloc(1, sizeof(*mapping)));

		mapping->buffer = buffer;
		ranges_insert(&device->page_table, at, at + size, mapping);
	}
	buffer->mapped_on |= device_bit(device);
	table_unlock();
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
	scratch_unmapped(device, buffer->address, end_of(buffer));
	for (; range; range = ranges_find(&device->page_table, buffer->address, end_of(buffer))) {
		struct mapping *mapping = range->item;

		table_lock();
		ranges_remove(&device->page_table, range);
		buffer->mapped_on &= ~device_bit(device);
		table_unlock();
		cores_forget_translations();
		cache_drop(device, mapping);
		free(mapping);
	}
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

int available_memory(struct gpu_value_args *args)
{
	const struct device *device = device_of(args->gpu_id);

	if (!device)
		return -EINVAL;
	args->value = vram_left(device, device->vram_reported) & ~(VRAM_BLOCK - 1);
	return 0;
}
