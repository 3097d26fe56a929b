/*
 * Locks the program's own memory for GPUs: as a mirror where the driver has SVM, else as an alias.
 *
 * An unlock has only an address, so it cannot tell whose lock ends, and all of that address's locks
 * stay until the last one. The driver cannot end a mirror at all, so GPUs reach it until it is
 * unmapped, as on ROCr. That is also why no order of unlocks can take pages from another lock.
 */
#include <errno.h>
#include <stdlib.h>

#include "kfd/svm.h"
#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/memory/locked_ranges.h"

struct locked_address {
	struct range handle;
	size_t count; /* of the locks that have not been undone */
	struct allocation *locks;
};

/* Guards these. It is not memory_lock, so that a large lock holds up no allocation or copy. */
static struct lock pinning_lock = LOCK_INIT(LOCK_PINNING);
static struct registry addresses = REGISTRY_INIT;
static size_t coherent_mirrors;

static bool is_coherent_mirror(const struct allocation *lock, const void *unused)
{
	(void)unused;
	return lock->kind == ALLOCATION_MIRROR && lock->driver_flags & KFD_ALLOC_COHERENT;
}

/* Coherence belongs to the pages, so a coarse lock must not take it from a fine one. */
static uint32_t coherence_for(const struct allocation *lock, uintptr_t first, uintptr_t last)
{
	if (lock->driver_flags & KFD_ALLOC_COHERENT)
		return lock->driver_flags;
	lock_acquire(&memory_lock);
	bool is_needed = coherent_mirrors && locked_find(last, first, is_coherent_mirror, NULL);

	lock_release(&memory_lock);
	return is_needed ? KFD_ALLOC_COHERENT : 0;
}

static int mirror_pages(struct allocation *lock, const struct kfd_buffer_request *request)
{
	uintptr_t first = (uintptr_t)request->host_pages;

	lock->kind = ALLOCATION_MIRROR;
	lock->range.start = (uintptr_t)lock->locked_address;
	return kfd_svm_share(request->host_pages, request->size, lock->allowed,
			     coherence_for(lock, first, first + request->size - 1));
}

/* The driver refuses to mirror our own buffers, so those get an alias too. */
static int pin_pages(struct allocation *lock)
{
	size_t offset = (uintptr_t)lock->locked_address % kfd_page_size();
	struct kfd_buffer_request request = {
		.device = any_device(),
		.size = round_up(offset + lock->range.size, kfd_page_size()),
		.flags = lock->driver_flags,
		.map_on = lock->allowed,
		.host_pages = lock->locked_address - offset,
	};
	int error = kfd_has_svm() ? mirror_pages(lock, &request) : -EADDRINUSE;

	if (error != -EADDRINUSE)
		return error;
	error = kfd_buffer_create(&lock->buffer, &request);
	lock->kind = ALLOCATION_ALIAS;
	lock->range.start = (uintptr_t)lock->buffer.address + offset;
	return error;
}

/* An earlier lock of the address serves again if it can be made to do all that this one does. */
static bool can_serve(struct allocation *earlier, const struct allocation *lock)
{
	if (earlier->kind != lock->kind || earlier->pool != lock->pool ||
	    earlier->driver_flags != lock->driver_flags || earlier->range.size < lock->range.size)
		return false;
	if (lock->kind == ALLOCATION_ALIAS) {
		kfd_buffer_map_on(&earlier->buffer, earlier->allowed | lock->allowed);
		earlier->allowed = earlier->buffer.mapped_on;
	} else if (earlier->range.size == lock->range.size) {
		earlier->allowed |= lock->allowed;
	}
	return !(lock->allowed & ~earlier->allowed);
}

static bool enter_lock(struct locked_address *entry, struct allocation *lock)
{
	bool is_alias = lock->kind == ALLOCATION_ALIAS;

	if (is_alias &&
	    !registry_add(&allocations, &lock->range, (void *)lock->range.start, lock->range.size))
		return false;
	if (!locked_add(lock)) {
		if (is_alias)
			registry_remove(&allocations, &lock->range);
		return false;
	}
	coherent_mirrors += is_coherent_mirror(lock, NULL);
	lock->next_lock = entry->locks;
	entry->locks = lock;
	return true;
}

/* The pages are always pinned anew, since the program may have mapped others there meanwhile. */
static hsa_status_t add_lock(struct locked_address *entry, const struct allocation *wanted,
			     void **gpu_address)
{
	struct allocation *lock = malloc(sizeof(*lock));

	if (!lock)
		return fail_for_memory("lock memory");
	*lock = *wanted;
	if (pin_pages(lock)) {
		free(lock);
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot lock %zu bytes at %p: %s",
			wanted->range.size, (void *)wanted->locked_address,
			kfd_error_or_else(
				kfd_has_svm()
					? "The range must be mapped"
					: "The range must be mapped, and without SVM also writable"));
	}

	lock_acquire(&memory_lock);
	struct allocation *serving = entry->locks;

	while (serving && !can_serve(serving, lock))
		serving = serving->next_lock;
	if (!serving && enter_lock(entry, lock))
		serving = lock;
	lock_release(&memory_lock);
	if (serving != lock)
		allocation_destroy(lock);
	if (!serving)
		return fail_for_memory("lock memory");
	entry->count++;
	*gpu_address = (void *)serving->range.start;
	log_step("locked %zu bytes on %s, at %p", wanted->range.size, wanted->pool->owner->label,
		 *gpu_address);
	return HSA_STATUS_SUCCESS;
}

static void forget_address(struct locked_address *entry)
{
	lock_acquire(&memory_lock);
	for (struct allocation *lock = entry->locks; lock; lock = lock->next_lock) {
		coherent_mirrors -= is_coherent_mirror(lock, NULL);
		locked_remove(lock);
		allocation_retire(lock);
	}
	lock_release(&memory_lock);
	for (struct allocation *lock; (lock = entry->locks); allocation_destroy(lock))
		entry->locks = lock->next_lock;
	registry_remove(&addresses, &entry->handle);
	free(entry);
}

static hsa_status_t lock_address(const struct allocation *wanted, void **gpu_address)
{
	struct locked_address *entry = registry_find(&addresses, (uintptr_t)wanted->locked_address);

	if (!entry) {
		entry = calloc(1, sizeof(*entry));
		if (!entry ||
		    !registry_add(&addresses, &entry->handle, wanted->locked_address, 1)) {
			free(entry);
			return fail_for_memory("lock memory");
		}
	}

	hsa_status_t status = add_lock(entry, wanted, gpu_address);

	if (entry->count == 0)
		forget_address(entry);
	return status;
}

static hsa_status_t lock_for_program(const char *caller, void *host_ptr, size_t size,
				     const hsa_agent_t *agents, int num_agent,
				     const struct pool *pool, uint32_t more_flags, void **agent_ptr)
{
	kfd_device_set devices = visible_devices();

	REQUIRE_FOR(caller, (uintptr_t)host_ptr >= kfd_page_size(), "host_ptr", NOT_NULL);
	REQUIRE_FOR(caller, agent_ptr, "agent_ptr", NOT_NULL);
	REQUIRE_FOR(caller,
		    size > 0 && size <= UINTPTR_MAX - max((uintptr_t)host_ptr, 2 * kfd_page_size()),
		    "size", "be above 0, and end within the address space");
	REQUIRE_FOR(caller, agents ? num_agent > 0 : num_agent == 0, "num_agent",
		    "be the length of `agents`, or 0 if that is NULL");
	if (agents)
		TRY(devices_of(caller, agents, (size_t)num_agent, &devices));

	struct allocation wanted = {
		.range.size = size,
		.pool = pool,
		.driver_flags = pool->driver_flags | more_flags,
		.type = HSA_EXT_POINTER_TYPE_LOCKED,
		.allowed = devices,
		.locked_address = host_ptr,
	};

	lock_acquire(&pinning_lock);
	hsa_status_t status = lock_address(&wanted, agent_ptr);

	lock_release(&pinning_lock);
	return status;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents,
					 int num_agent, hsa_amd_memory_pool_t pool, uint32_t flags,
					 void **agent_ptr)
{
	const struct pool *host_pool = pool_from_handle(pool.handle);

	REQUIRE_HANDLE(host_pool && !host_pool->owner->device, MEMORY_POOL, "pool");
	REQUIRE(flags == 0 || flags == HSA_AMD_MEMORY_POOL_UNCACHED_FLAG, "flags",
		"be 0 or HSA_AMD_MEMORY_POOL_UNCACHED_FLAG");
	/* A mirror cannot be uncached, and coherent is the nearest that it has. */
	return lock_for_program(__func__, host_ptr, size, agents, num_agent, host_pool,
				flags ? KFD_ALLOC_UNCACHED | KFD_ALLOC_COHERENT : 0, agent_ptr);
}

hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
				 void **agent_ptr)
{
	REQUIRE_INIT();
	return lock_for_program(__func__, host_ptr, size, agents, num_agent,
				&agent_at(0)->pools[POOL_HOST_COARSE], 0, agent_ptr);
}

static const char *locked_address_of(const void *address)
{
	lock_acquire(&memory_lock);
	const struct allocation *alias = registry_find(&allocations, (uintptr_t)address);

	if (alias && alias->kind == ALLOCATION_ALIAS && alias->range.start == (uintptr_t)address)
		address = alias->locked_address;
	lock_release(&memory_lock);
	return address;
}

/* As in ROCr, the GPUs' address will do too, and an address that is not locked is no error. */
hsa_status_t hsa_amd_memory_unlock(void *host_ptr)
{
	REQUIRE_INIT();
	lock_acquire(&pinning_lock);
	struct locked_address *entry =
		registry_find(&addresses, (uintptr_t)locked_address_of(host_ptr));

	if (entry && --entry->count == 0)
		forget_address(entry);
	lock_release(&pinning_lock);
	return HSA_STATUS_SUCCESS;
}

void memory_unlock_all(void)
{
	for (struct locked_address *entry; (entry = registry_any(&addresses));)
		forget_address(entry);
}

/* These three are hints in HSA, and there is nothing for a discrete GPU to do with them. */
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
