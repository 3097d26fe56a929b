/* Finds the allocation that an address belongs to, for copies and for fault reports. */
#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/memory/locked_ranges.h"

#define FREED_HISTORY 256

struct lock memory_lock = LOCK_INIT(LOCK_MEMORY);
struct registry allocations = REGISTRY_INIT;

static struct range freed[FREED_HISTORY]; /* a ring */
static size_t freed_count;

void allocation_retire(struct allocation *allocation)
{
	log_step("freeing %p", (void *)allocation->range.start);
	freed[freed_count++ % FREED_HISTORY] = bytes_asked_for(allocation);
	if (allocation->kind != ALLOCATION_MIRROR)
		registry_remove(&allocations, &allocation->range);
}

void memory_forget_freed(void)
{
	freed_count = 0;
}

static uintptr_t last_byte(const void *address, size_t size)
{
	return (uintptr_t)address + min(max(size, 1) - 1, UINTPTR_MAX - (uintptr_t)address);
}

struct allocation *allocation_find(const void *address, size_t size, size_t *offset)
{
	struct allocation *found = registry_find(&allocations, (uintptr_t)address);

	if (found) {
		*offset = (uintptr_t)address - found->range.start;
		return found;
	}
	found = locked_find((uintptr_t)address, last_byte(address, size), NULL, NULL);
	if (found)
		*offset = (uintptr_t)address - (uintptr_t)found->locked_address;
	return found;
}

static bool has_other_address(const struct allocation *lock, const void *address)
{
	return lock->locked_address != address;
}

/*
 * If aliases of two addresses hold the bytes, either may be another thread's and end at any time.
 */
static bool has_rival(const struct allocation *lock, const void *address, size_t size)
{
	return locked_find((uintptr_t)address, last_byte(address, size), has_other_address,
			   lock->locked_address);
}

/* Who can use all of some bytes, which in virtual memory may run through several views. */
struct reach {
	size_t room;
	kfd_device_set gpus;
	bool has_vram, is_closed_to_cpu;
};

static struct reach measure_reach(const struct allocation *part, uintptr_t start, size_t size,
				  hsa_access_permission_t use)
{
	struct reach reach = { .gpus = part->allowed };

	for (bool is_view = part->kind == ALLOCATION_VIEW;;) {
		reach.room =
			round_up(part->range.start + part->range.size, kfd_page_size()) - start;
		reach.gpus &= part->allowed;
		if (use & HSA_ACCESS_PERMISSION_RO)
			reach.gpus &= ~part->cannot_read;
		if (use & HSA_ACCESS_PERMISSION_WO)
			reach.gpus &= ~part->cannot_write;
		reach.has_vram |= part->pool->owner->device != NULL;
		reach.is_closed_to_cpu |= (part->cpu_lacks & use) != 0;
		if (!is_view || reach.room >= size)
			return reach;
		part = registry_find(&allocations, start + reach.room);
		if (!part || part->kind != ALLOCATION_VIEW)
			return reach;
	}
}

/* A view may be closed to the owner of its memory. Then another GPU does the work, or the CPU. */
static struct agent *gpu_to_reach(const struct allocation *allocation, const struct reach *reach)
{
	struct agent *owner = allocation->pool->owner;

	if (!reach->gpus || (!reach->has_vram && !reach->is_closed_to_cpu))
		return NULL;
	if (owner->device && reach->gpus & owner->device->bit)
		return owner;
	return gpu_of_driver_id(kfd_first_device(reach->gpus)->node->gpu_id);
}

hsa_status_t memory_locate(const void *address, size_t size, hsa_access_permission_t use,
			   struct location *location)
{
	struct reach reach = { .room = SIZE_MAX };
	size_t offset;

	*location = (struct location){ .on_host = (char *)address };
	lock_acquire(&memory_lock);
	const struct allocation *found = allocation_find(address, size, &offset);

	if (found) {
		reach = measure_reach(found, found->range.start + offset, size, use);

		struct agent *gpu = gpu_to_reach(found, &reach);

		*location = (struct location){
			.on_host = gpu ? NULL : host_address(found) + offset,
			.on_gpus = (char *)found->range.start + offset,
			.mapped_on = reach.gpus,
			.vram_of = gpu,
		};
		location->is_borrowed = found->locked_address && location->on_host == address;
		if (location->on_gpus != address && has_rival(found, address, size))
			location->mapped_on = 0;
	}
	lock_release(&memory_lock);
	if (size > reach.room)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot use %zu bytes at %p: the allocation ends after %zu of them",
			    size, address, reach.room);
	if (reach.is_closed_to_cpu && !reach.gpus)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot use %zu bytes at %p: no agent may %s all of them\nGrant it "
			    "with hsa_amd_vmem_set_access",
			    size, address, use & HSA_ACCESS_PERMISSION_WO ? "write" : "read");
	return HSA_STATUS_SUCCESS;
}

static struct range without_padding(struct range range)
{
	const struct allocation *allocation = registry_find(&allocations, range.start);

	return allocation ? bytes_asked_for(allocation) : range;
}

static bool touches_page(struct range range, uintptr_t page)
{
	return range.start < page + kfd_page_size() && page < range.start + range.size;
}

struct neighbours memory_neighbours(uintptr_t page)
{
	struct neighbours near = { 0 };

	lock_acquire(&memory_lock);
	registry_find_around(&allocations, page + kfd_page_size() - 1, &near.below, &near.above);
	near.below = without_padding(near.below);
	near.above = without_padding(near.above);
	locked_find_around(page + kfd_page_size() - 1, &near.below, &near.above);
	if (touches_page(near.below, page))
		near.holder = near.below;

	const struct allocation *holder = registry_find(&allocations, page);

	near.is_virtual = holder && holder->kind == ALLOCATION_VIEW;
	for (size_t i = freed_count - min(freed_count, FREED_HISTORY); i < freed_count; i++)
		if (touches_page(freed[i % FREED_HISTORY], page))
			near.freed = freed[i % FREED_HISTORY];
	lock_release(&memory_lock);
	return near;
}
