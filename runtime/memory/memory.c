/* Allocates, locks and frees memory for the program, and knows where each allocation is. */
#include "runtime/memory/memory.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/memory/allocation.h"
#include "runtime/memory/buffer_cache.h"

#define GUARDED_ALIGNMENT 4 /* what a scalar load needs */
#define FREED_HISTORY 256

struct lock memory_lock = LOCK_INIT(LOCK_MEMORY);
static struct registry allocations = REGISTRY_INIT;
static struct allocation *locked;
static struct range freed[FREED_HISTORY]; /* a ring, for fault reports */
static size_t freed_count;

/*
 * A buffer from the cache is still mapped on the GPUs of its last life. The program's next call is
 * most often to ask for just those, so they are taken away only before a GPU gets new work.
 */
struct allocation *_Atomic over_mapped;

static void unmap_excess(void)
{
	if (over_mapped)
		kfd_buffer_map_on(&over_mapped->buffer, over_mapped->allowed);
	over_mapped = NULL;
}

void memory_enforce_access_now(void)
{
	lock_acquire(&memory_lock);
	unmap_excess();
	lock_release(&memory_lock);
}

static void forget_excess(const struct allocation *allocation)
{
	if (over_mapped == allocation)
		atomic_store_explicit(&over_mapped, NULL, memory_order_relaxed);
}

static void allocation_retire(struct allocation *allocation)
{
	log_step("freeing %p", (void *)allocation->range.start);
	freed[freed_count++ % FREED_HISTORY] = bytes_asked_for(allocation);
	registry_remove(&allocations, &allocation->range);
	forget_excess(allocation);
}

static kfd_device_set owner_bit(const struct pool *pool)
{
	return pool->owner->device ? pool->owner->device->bit : 0;
}

static void allocation_destroy(struct allocation *allocation)
{
	if (allocation->reusable_flags)
		buffer_cache_put(allocation->pool, allocation->reusable_flags, &allocation->buffer);
	else
		kfd_buffer_destroy(&allocation->buffer);
	free(allocation);
}

static int get_buffer(struct allocation *allocation, const struct kfd_buffer_request *request)
{
	struct kfd_buffer *buffer = &allocation->buffer;

	if (allocation->reusable_flags &&
	    buffer_cache_take(allocation->pool, request->flags, request->size, buffer)) {
		if (kfd_buffer_map_on(buffer, buffer->mapped_on | request->map_on) == 0)
			return 0;
		kfd_buffer_destroy(buffer);
	}

	int error = kfd_buffer_create(buffer, request);

	return error == -ENOMEM && buffer_cache_empty() ? kfd_buffer_create(buffer, request)
							: error;
}

/*
 * The model gives the members that the caller chooses. The range begins `offset` into the buffer.
 */
static hsa_status_t allocation_create(const struct allocation *model,
				      struct kfd_buffer_request *request, size_t offset,
				      struct allocation **result)
{
	const struct agent *owner = model->pool->owner;
	struct allocation *allocation = malloc(sizeof(*allocation));
	size_t size = request->size - offset;

	if (!allocation)
		return fail_for_memory("allocate memory");
	*allocation = *model;
	allocation->allowed = request->map_on;
	request->device = owner->device ? owner->device : any_device();
	if (get_buffer(allocation, request)) {
		free(allocation);
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot %s %zu bytes on %s: %s\n%s",
			    request->host_pages ? "lock" : "allocate", size, owner->label,
			    kfd_error(),
			    request->host_pages ? "The range must be mapped and writable"
						: "Free some memory, or ask for less");
	}
	if (!registry_add(&allocations, &allocation->range,
			  (char *)allocation->buffer.address + offset, size)) {
		allocation_destroy(allocation);
		return fail_for_memory("allocate memory");
	}
	log_step("%s %zu bytes on %s, at %p", request->host_pages ? "locked" : "allocated", size,
		 owner->label, (void *)allocation->range.start);
	*result = allocation;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t allocate_in_pool(const struct allocation *model, size_t size, uint32_t flags,
				     kfd_device_set map_on, void **address)
{
	const struct pool *pool = model->pool;
	bool has_several_cpus = agent_count() > 1 && !agent_at(1)->device;
	struct kfd_buffer_request request = {
		.size = size,
		.flags = flags,
		.map_on = map_on | owner_bit(pool),
		.near = has_several_cpus ? pool->owner->node : NULL,
		.is_inherited = true,
	};
	struct allocation *allocation;

	if (size > pool_largest_allocation(pool))
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "cannot allocate %zu bytes on %s: the pool allows at most %zu", size,
			    pool->owner->label, pool_largest_allocation(pool));
	TRY(allocation_create(model, &request, 0, &allocation));
	if (allocation->buffer.mapped_on != allocation->allowed) {
		lock_acquire(&memory_lock);
		unmap_excess();
		over_mapped = allocation;
		lock_release(&memory_lock);
	}
	*address = (char *)allocation->buffer.address + model->padding;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t memory_allocate(const struct pool *pool, size_t size, uint32_t more_driver_flags,
			     kfd_device_set map_on, void **address)
{
	struct allocation model = { .pool = pool,
				    .reusable_flags = pool->driver_flags | more_driver_flags };

	return allocate_in_pool(&model, size, model.reusable_flags, map_on, address);
}

hsa_status_t memory_allocate_guarded(const struct pool *pool, size_t size, void **address)
{
	struct allocation model = { .pool = pool,
				    .padding =
					    -round_up(size, GUARDED_ALIGNMENT) % kfd_page_size() };

	return allocate_in_pool(&model, max(size, size + model.padding), pool->driver_flags, 0,
				address);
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

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
					  uint32_t flags, void **ptr)
{
	const struct pool *pool = pool_from_handle(memory_pool.handle);
	uint32_t more = 0;

	REQUIRE_HANDLE(pool, MEMORY_POOL, "memory_pool");
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE_POINTER(ptr);
	if (flags & HSA_AMD_MEMORY_POOL_PCIE_FLAG)
		more |= KFD_ALLOC_COHERENT;
	if ((flags & HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG) && pool->owner->device &&
	    kfd_minor_version() >= KFD_MINOR_CONTIGUOUS)
		more |= KFD_ALLOC_CONTIGUOUS;
	return memory_allocate(pool, size, more, 0, ptr);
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

hsa_status_t memory_free(void *ptr)
{
	if (!ptr)
		return HSA_STATUS_SUCCESS;

	lock_acquire(&memory_lock);
	struct allocation *allocation = find_start(ptr);

	if (allocation && allocation->locked_address)
		allocation = NULL;
	if (allocation)
		allocation_retire(allocation);
	lock_release(&memory_lock);
	if (!allocation)
		return fail_as_unknown("free", ptr);
	allocation_destroy(allocation);
	return HSA_STATUS_SUCCESS;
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

void memory_free_all(void)
{
	for (struct allocation *allocation; (allocation = registry_any(&allocations));) {
		registry_remove(&allocations, &allocation->range);
		allocation_destroy(allocation);
	}
	buffer_cache_empty();
	over_mapped = NULL;
	locked = NULL;
	freed_count = 0;
}

static hsa_status_t devices_of(const char *caller, const hsa_agent_t *agents, size_t count,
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

static hsa_status_t allocation_map_on(struct allocation *allocation, kfd_device_set devices)
{
	int error = kfd_buffer_map_on(&allocation->buffer, devices | owner_bit(allocation->pool));

	/* After a failure the program has at most what it had and what it asks for. */
	allocation->allowed = allocation->buffer.mapped_on & (allocation->allowed | devices);
	if (allocation->allowed == allocation->buffer.mapped_on)
		forget_excess(allocation);
	if (!error)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		    "cannot open %p on %s to the GPUs listed: %s\nAsk "
		    "HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS which can reach it",
		    allocation->buffer.address, allocation->pool->owner->label, kfd_error());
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
	struct allocation *allocation = find_start(ptr);
	hsa_status_t status = allocation ? allocation_map_on(allocation, devices)
					 : fail_as_unknown("allow access to", ptr);

	lock_release(&memory_lock);
	return status;
}

/* A lock of the same address that is long enough serves again, so that few pile up. */
static hsa_status_t lock_pages(char *address, size_t size, const struct pool *pool,
			       kfd_device_set devices, void **gpu_address)
{
	size_t offset = (uintptr_t)address % kfd_page_size();
	struct kfd_buffer_request request = {
		.size = offset + size,
		.flags = pool->driver_flags,
		.map_on = devices,
		.host_pages = address - offset,
	};
	struct allocation model = { .pool = pool, .locked_address = address }, *fitting = NULL;

	for (struct allocation *each = locked; each; each = each->next_locked) {
		if (each->locked_address != address)
			continue;
		model.lock_count = each->lock_count;
		if (each->pool == pool && each->range.size >= size)
			fitting = each;
	}
	if (fitting) {
		TRY(allocation_map_on(fitting, fitting->allowed | devices));
	} else {
		TRY(allocation_create(&model, &request, offset, &fitting));
		fitting->next_locked = locked;
		locked = fitting;
	}
	for (struct allocation *each = locked; each; each = each->next_locked)
		each->lock_count += each->locked_address == address;
	*gpu_address = (void *)fitting->range.start;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t lock_for_program(const char *caller, void *host_ptr, size_t size,
				     const hsa_agent_t *agents, int num_agent,
				     const struct pool *pool, void **agent_ptr)
{
	kfd_device_set devices = visible_devices();

	REQUIRE_FOR(caller, (uintptr_t)host_ptr >= kfd_page_size(), "host_ptr", NOT_NULL);
	REQUIRE_FOR(caller, agent_ptr, "agent_ptr", NOT_NULL);
	REQUIRE_FOR(caller, size > 0 && size <= UINTPTR_MAX - (uintptr_t)host_ptr, "size",
		    "be above 0, and end within the address space");
	REQUIRE_FOR(caller, agents ? num_agent > 0 : num_agent == 0, "num_agent",
		    "be the length of `agents`, or 0 if that is NULL");
	if (agents)
		TRY(devices_of(caller, agents, (size_t)num_agent, &devices));

	lock_acquire(&memory_lock);
	hsa_status_t status = lock_pages(host_ptr, size, pool, devices, agent_ptr);

	lock_release(&memory_lock);
	return status;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents,
					 int num_agent, hsa_amd_memory_pool_t pool, uint32_t flags,
					 void **agent_ptr)
{
	const struct pool *host_pool = pool_from_handle(pool.handle);

	REQUIRE_HANDLE(host_pool && !host_pool->owner->device, MEMORY_POOL, "pool");
	REQUIRE(flags == 0, "flags", "be 0");
	return lock_for_program(__func__, host_ptr, size, agents, num_agent, host_pool, agent_ptr);
}

hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
				 void **agent_ptr)
{
	REQUIRE_INIT();
	return lock_for_program(__func__, host_ptr, size, agents, num_agent,
				&agent_at(0)->pools[POOL_HOST_COARSE], agent_ptr);
}

/*
 * The call has only an address, so it cannot tell whose lock ends, and all of that address's locks
 * stay until the last unlock. As in ROCr, the GPUs' address will do too, and an address that is not
 * locked is no error.
 */
hsa_status_t hsa_amd_memory_unlock(void *host_ptr)
{
	struct allocation *unused = NULL;

	REQUIRE_INIT();
	lock_acquire(&memory_lock);
	const struct allocation *alias = find_start(host_ptr);
	const char *address = alias && alias->locked_address ? alias->locked_address : host_ptr;

	for (struct allocation **link = &locked, *each; (each = *link);) {
		if (each->locked_address != address || --each->lock_count > 0) {
			link = &each->next_locked;
			continue;
		}
		*link = each->next_locked;
		allocation_retire(each);
		each->next_locked = unused;
		unused = each;
	}
	lock_release(&memory_lock);
	for (struct allocation *each; (each = unused); allocation_destroy(each))
		unused = each->next_locked;
	return HSA_STATUS_SUCCESS;
}

static bool lock_holds(const struct allocation *lock, const void *address, size_t size)
{
	size_t offset = (uintptr_t)address - (uintptr_t)lock->locked_address;

	return offset < lock->range.size && size <= lock->range.size - offset;
}

struct allocation *allocation_find(const void *address, size_t size, size_t *offset)
{
	struct allocation *allocation = registry_find(&allocations, (uintptr_t)address);

	if (allocation) {
		*offset = (uintptr_t)address - allocation->range.start;
		return allocation;
	}
	for (allocation = locked; allocation && !lock_holds(allocation, address, size);)
		allocation = allocation->next_locked;
	if (allocation)
		*offset = (uintptr_t)address - (uintptr_t)allocation->locked_address;
	return allocation;
}

/* If locks of two addresses hold the bytes, either may be another thread's and end at any time. */
static bool has_rival(const struct allocation *lock, const void *address, size_t size)
{
	for (const struct allocation *each = locked; each; each = each->next_locked)
		if (each->locked_address != lock->locked_address && lock_holds(each, address, size))
			return true;
	return false;
}

hsa_status_t memory_locate(const void *address, size_t size, struct location *location)
{
	size_t offset, room = SIZE_MAX;

	*location = (struct location){ .on_host = (char *)address };
	lock_acquire(&memory_lock);
	const struct allocation *found = allocation_find(address, size, &offset);

	if (found) {
		bool is_vram = found->pool->owner->device;

		*location = (struct location){
			.on_host = is_vram ? NULL : host_address(found) + offset,
			.on_gpus = (char *)found->range.start + offset,
			.mapped_on = found->allowed,
			.vram_of = is_vram ? found->pool->owner : NULL,
		};
		room = (size_t)((char *)found->buffer.address + found->buffer.size -
				location->on_gpus);
		if (location->on_gpus != address && has_rival(found, address, size))
			location->mapped_on = 0;
	}
	lock_release(&memory_lock);
	if (size > room)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot use %zu bytes at %p: the allocation ends after %zu of them",
			    size, address, room);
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
	if (touches_page(near.below, page))
		near.holder = near.below;
	for (size_t i = freed_count - min(freed_count, FREED_HISTORY); i < freed_count; i++)
		if (touches_page(freed[i % FREED_HISTORY], page))
			near.freed = freed[i % FREED_HISTORY];
	lock_release(&memory_lock);
	return near;
}

/* The last three are hints in HSA, and there is nothing for a discrete GPU to do with them. */
hsa_status_t hsa_memory_assign_agent(void *ptr, hsa_agent_t agent, hsa_access_permission_t access)
{
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	REQUIRE_POINTER(ptr);
	REQUIRE(access >= HSA_ACCESS_PERMISSION_RO && access <= HSA_ACCESS_PERMISSION_RW, "access",
		"be read-only, write-only or read-write");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_register(void *ptr, size_t size)
{
	REQUIRE_INIT();
	REQUIRE(size > 0 || ptr == NULL, "size", "not be 0, unless `ptr` is NULL");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_deregister(void *ptr, size_t size)
{
	(void)ptr;
	(void)size;
	REQUIRE_INIT();
	return HSA_STATUS_SUCCESS;
}
