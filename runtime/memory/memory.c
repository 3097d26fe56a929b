/* Allocates and frees memory for the program, and opens it to GPUs. */
#include "runtime/memory/memory.h"

#include <errno.h>
#include <stdlib.h>

#include "kfd/svm.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/memory/locked_ranges.h"

#define GUARDED_ALIGNMENT 4 /* what a scalar load needs */

static bool reclaim_memory(const struct kfd_device *device)
{
	const struct agent *gpu = device ? gpu_of_driver_id(device->node->gpu_id) : NULL;
	bool was_freed = blocks_trim();

	if (gpu)
		ANNOUNCE(vram_running_out, gpu, &was_freed);
	return was_freed;
}

void memory_start(void)
{
	kfd_choose_svm(settings.use_svm);
	kfd_set_reclaimer(reclaim_memory);
	for (size_t i = 0; gpu_at(i); i++)
		kfd_set_nearest_cpu(gpu_at(i)->device, gpu_at(i)->nearest_cpu->node);
}

void allocation_destroy(struct allocation *allocation)
{
	for (struct farewell *farewell; (farewell = allocation->farewells); free(farewell))
		allocation->farewells = farewell->next;
	if (allocation->kind == ALLOCATION_SHARE)
		block_give_back(&allocation->share);
	else if (allocation->kind != ALLOCATION_MIRROR)
		kfd_buffer_destroy(&allocation->buffer);
	free(allocation);
}

void memory_stop(void)
{
	ANNOUNCE(memory_stopping);
	memory_unlock_all();
	for (struct allocation *allocation; (allocation = registry_any(&allocations));) {
		registry_remove(&allocations, &allocation->range);
		allocation_destroy(allocation);
	}
	blocks_stop();
	memory_forget_freed();
}

static kfd_device_set owner_bit(const struct pool *pool)
{
	return pool->owner->device ? pool->owner->device->bit : 0;
}

/*
 * Host memory has to be cleared for its next owner, which the CPU cannot do for lines that a GPU
 * may still hold in its cache. So the coarse kind is never shared.
 */
static bool suits_block(const struct kfd_buffer_request *request)
{
	size_t most = request->flags & KFD_ALLOC_VRAM ? KFD_LARGE_PAGE_SIZE : MAX_SHARED_SIZE;

	return request->size <= most && !(request->flags & KFD_ALLOC_CONTIGUOUS) &&
	       request->flags & (KFD_ALLOC_VRAM | KFD_ALLOC_COHERENT);
}

/*
 * VRAM comes in whole large pages if it can: the driver then finds it in large runs, each of which
 * takes one TLB entry. When no large page is left, there may still be room for the bytes
 * themselves.
 */
static int find_backing(struct allocation *allocation, struct kfd_buffer_request request,
			bool is_exact)
{
	size_t size = request.size;
	int error = -ENOMEM;

	allocation->kind = ALLOCATION_SHARE;
	if (!is_exact && suits_block(&request)) {
		request.size = size <= MAX_SHARED_SIZE ? size : KFD_LARGE_PAGE_SIZE;
		error = block_take(&allocation->share, allocation->pool, &request);
	} else if (!is_exact && request.flags & KFD_ALLOC_VRAM && size % KFD_LARGE_PAGE_SIZE) {
		allocation->kind = ALLOCATION_WHOLE;
		request.size = round_up(size, KFD_LARGE_PAGE_SIZE);
		error = kfd_buffer_create(&allocation->buffer, &request);
	}
	if (error != -ENOMEM)
		return error;
	allocation->kind = ALLOCATION_WHOLE;
	request.size = size;
	return kfd_buffer_create(&allocation->buffer, &request);
}

struct order {
	const struct pool *pool;
	size_t size, padding; /* the size includes it */
	uint32_t more_flags;
	kfd_device_set map_on;
	bool is_exact; /* it must have a buffer to itself, of no more pages than it needs */
	bool is_own;
};

static hsa_status_t allocate_in_pool(const struct order *order, void **address)
{
	const struct pool *pool = order->pool;
	const struct agent *owner = pool->owner;
	struct kfd_buffer_request request = {
		.device = owner->device ? owner->device : any_device(),
		.size = order->size,
		.flags = pool->driver_flags | order->more_flags,
		.map_on = order->map_on | owner_bit(pool),
		.near = owner->node,
		.is_inherited = true,
	};

	if (order->size > pool_largest_allocation(pool))
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "cannot allocate %zu bytes on %s: the pool allows at most %zu",
			    order->size, owner->label, pool_largest_allocation(pool));

	struct allocation *allocation = malloc(sizeof(*allocation));

	if (!allocation)
		return fail_for_memory("allocate memory");
	*allocation = (struct allocation){ .padding = order->padding,
					   .pool = pool,
					   .driver_flags = request.flags,
					   .type = HSA_EXT_POINTER_TYPE_HSA,
					   .is_own = order->is_own,
					   .allowed = request.map_on };
	if (find_backing(allocation, request, order->is_exact || !settings.share_buffers)) {
		free(allocation);
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot allocate %zu bytes on %s: %s", order->size, owner->label,
			    kfd_error_or_else("Free some memory, or ask for less"));
	}

	char *start = allocation->kind == ALLOCATION_SHARE ? allocation->share.address
							   : allocation->buffer.address;

	if (!registry_add(&allocations, &allocation->range, start, order->size)) {
		allocation_destroy(allocation);
		return fail_for_memory("allocate memory");
	}
	log_step("allocated %zu bytes on %s, at %p", order->size, owner->label, (void *)start);
	*address = start + order->padding;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t memory_allocate(const struct pool *pool, size_t size, uint32_t more_flags,
			     kfd_device_set map_on, void **address)
{
	struct order order = { pool, size, .more_flags = more_flags, .map_on = map_on };

	return allocate_in_pool(&order, address);
}

/* A buffer is aligned to its size. */
hsa_status_t memory_allocate_own(const struct pool *pool, size_t size, size_t alignment,
				 kfd_device_set map_on, void **address)
{
	struct order order = { pool, max(size, alignment), .map_on = map_on,
			       .is_exact = alignment > kfd_page_size(), .is_own = true };

	return allocate_in_pool(&order, address);
}

hsa_status_t memory_allocate_guarded(const struct pool *pool, size_t size, void **address)
{
	size_t padding = -round_up(size, GUARDED_ALIGNMENT) % kfd_page_size();
	struct order order = { pool, max(size, size + padding), padding, .is_exact = true };

	return allocate_in_pool(&order, address);
}

/* A region's host memory is open to every GPU at once; a pool's waits for allow_access. */
hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void **ptr)
{
	const struct pool *pool = pool_from_handle(region.handle);

	REQUIRE_HANDLE(pool, REGION, "region");
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE_POINTER(ptr);
	return memory_allocate(pool, size, 0, pool->owner->device ? 0 : visible_devices(), ptr);
}

uint32_t more_driver_flags(const struct pool *pool, uint64_t flags)
{
	uint32_t more = 0;

	if (flags & HSA_AMD_MEMORY_POOL_PCIE_FLAG)
		more |= KFD_ALLOC_COHERENT;
	if (flags & HSA_AMD_MEMORY_POOL_UNCACHED_FLAG)
		more |= KFD_ALLOC_UNCACHED;
	if ((flags & HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG) && pool->owner->device &&
	    kfd_minor_version() >= KFD_MINOR_CONTIGUOUS)
		more |= KFD_ALLOC_CONTIGUOUS;
	return more;
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
					  uint32_t flags, void **ptr)
{
	const struct pool *pool = pool_from_handle(memory_pool.handle);

	REQUIRE_HANDLE(pool, MEMORY_POOL, "memory_pool");
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE_POINTER(ptr);
	return memory_allocate(pool, size, more_driver_flags(pool, flags), 0, ptr);
}

static hsa_status_t fail_as_unknown(const char *action, const void *address)
{
	return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
		    "cannot %s %p: it is not the start of a live allocation of this runtime",
		    action, address);
}

static struct allocation *find_start(const void *address)
{
	struct allocation *allocation = registry_find(&allocations, (uintptr_t)address);

	return allocation && bytes_asked_for(allocation).start == (uintptr_t)address ? allocation
										     : NULL;
}

hsa_status_t allocation_free(void *start, hsa_amd_pointer_type_t type, const char *action)
{
	lock_acquire(&memory_lock);
	struct allocation *allocation = find_start(start);

	if (allocation && allocation->type != type)
		allocation = NULL;
	if (allocation)
		allocation_retire(allocation);
	lock_release(&memory_lock);
	if (!allocation)
		return fail_as_unknown(action, start);
	if (allocation->farewells)
		allocation_destroy_after_farewells(allocation);
	else
		allocation_destroy(allocation);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t memory_free(void *ptr)
{
	return ptr ? allocation_free(ptr, HSA_EXT_POINTER_TYPE_HSA, "free") : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_free(void *ptr)
{
	REQUIRE_INIT();
	return memory_free(ptr);
}

hsa_status_t hsa_amd_memory_pool_free(void *ptr)
{
	REQUIRE_INIT();
	return memory_free(ptr);
}

hsa_status_t devices_of(const char *caller, const hsa_agent_t *agents, size_t count,
			kfd_device_set *devices)
{
	*devices = 0;
	for (size_t i = 0; i < count; i++) {
		const struct agent *agent = agent_from_handle(agents[i]);

		REQUIRE_HANDLE_FOR(caller, agent, AGENT, "agents");
		*devices |= agent->device ? agent->device->bit : 0;
	}
	return HSA_STATUS_SUCCESS;
}

static int map_allocation(struct allocation *allocation, kfd_device_set devices)
{
	uintptr_t first = allocation->range.start & -kfd_page_size();
	uintptr_t end = round_up(allocation->range.start + allocation->range.size, kfd_page_size());
	int error;

	switch (allocation->kind) {
	case ALLOCATION_SHARE:
		error = block_open_to(&allocation->share, devices);
		allocation->allowed = allocation->share.open_to;
		return error;
	case ALLOCATION_MIRROR:
		error = kfd_svm_share((void *)first, end - first, devices, KFD_ALLOC_COHERENT);
		allocation->allowed |= error ? 0 : devices;
		return error;
	default:
		error = kfd_buffer_map_on(&allocation->buffer, devices);
		allocation->allowed = allocation->buffer.mapped_on;
		return error;
	}
}

static bool starts_at(const struct allocation *lock, const void *address)
{
	return lock->range.start == (uintptr_t)address;
}

static hsa_status_t open_allocation(const void *start, kfd_device_set devices)
{
	struct allocation *allocation = find_start(start);

	if (!allocation)
		allocation = locked_find((uintptr_t)start, (uintptr_t)start, starts_at, start);
	if (!allocation)
		return fail_as_unknown("allow access to", start);
	if (map_allocation(allocation, devices | owner_bit(allocation->pool)))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot open %p on %s to the GPUs listed: %s\nAsk "
			    "HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS which can reach it",
			    start, allocation->pool->owner->label, kfd_error());
	return HSA_STATUS_SUCCESS;
}

/* The list replaces the earlier one. */
hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents,
					 const uint32_t *flags, const void *ptr)
{
	kfd_device_set devices;

	REQUIRE_INIT();
	REQUIRE(num_agents > 0, "num_agents", NOT_ZERO);
	REQUIRE_POINTER(agents);
	REQUIRE(flags == NULL, "flags", "be NULL");
	REQUIRE_POINTER(ptr);
	TRY(devices_of(__func__, agents, num_agents, &devices));

	lock_acquire(&memory_lock);
	const struct allocation *holder = registry_find(&allocations, (uintptr_t)ptr);
	bool is_view = holder && holder->kind == ALLOCATION_VIEW;
	hsa_status_t status = is_view ? HSA_STATUS_SUCCESS : open_allocation(ptr, devices);

	lock_release(&memory_lock);
	if (is_view)
		TRY_ANNOUNCE(view_opening, ptr, num_agents, agents);
	return status;
}
