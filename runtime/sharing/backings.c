/* Backings: memory that has no address until a view gives it one. The API calls them handles. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/sharing/dmabuf.h"
#include "runtime/sharing/virtual.h"

static struct registry backings = REGISTRY_INIT;

static bool has_virtual_memory(void)
{
	return kfd_minor_version() >= KFD_MINOR_GEM_VA;
}

static void offer_virtual_memory(struct features *features)
{
	features->has_virtual_memory = has_virtual_memory();
}

SUBSCRIBE(.features_asked = offer_virtual_memory)

/* hipMallocAsync comes here even if it was told that there is none, and reports a lack of memory.
 */
static hsa_status_t check_driver(void)
{
	if (has_virtual_memory())
		return HSA_STATUS_SUCCESS;

	hsa_status_t status = fail(
		HSA_STATUS_ERROR_NOT_SUPPORTED,
		"cannot make virtual memory: the driver has interface 1.%u, and that needs 1.%d\nUse "
		"Linux 6.9 or newer. With DEBUG_HIP_MEM_POOL_VMHEAP=0, hipMallocAsync does without",
		kfd_minor_version(), KFD_MINOR_GEM_VA);

	if (FIRST_TIME())
		log_failure(HSALITE_LEVEL_WARNING, last_failure());
	return status;
}

struct backing *backing_from_handle(hsa_amd_vmem_alloc_handle_t handle)
{
	return registry_find(&backings, handle.handle);
}

static void release_memory(const struct backing *backing)
{
	if (backing->driver_handle)
		kfd_memory_destroy(backing->driver_handle);
	else
		close(backing->dmabuf);
}

static void backing_destroy(struct backing *backing)
{
	registry_remove(&backings, &backing->handle);
	release_memory(backing);
	free(backing);
}

void backing_destroy_if_unused(struct backing *backing)
{
	if (!backing->references && !backing->views)
		backing_destroy(backing);
}

void backings_destroy_all(void)
{
	for (struct backing *backing; (backing = registry_any(&backings));)
		backing_destroy(backing);
}

static int duplicate(int dmabuf)
{
	int fd = fcntl(dmabuf, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (fd >= 0)
		return fd;
	return kfd_fail(EMFILE, "its descriptor cannot be duplicated (%s)\nRaise `ulimit -n`",
			strerror(errno));
}

int backing_open(const struct backing *backing)
{
	return backing->driver_handle ? kfd_dmabuf_export(backing->driver_handle)
				      : duplicate(backing->dmabuf);
}

/* Takes over the model's memory, also if it fails. */
static hsa_status_t hand_out(const struct backing *model, hsa_amd_vmem_alloc_handle_t *handle)
{
	struct backing *backing = malloc(sizeof(*backing));

	if (backing) {
		*backing = *model;
		backing->references = 1;
	}
	if (!backing || !registry_add(&backings, &backing->handle, backing, 1)) {
		release_memory(model);
		free(backing);
		return fail_for_memory("make a handle of virtual memory");
	}
	handle->handle = (uintptr_t)backing;
	return HSA_STATUS_SUCCESS;
}

/* The driver exports only host pages that are its own. */
static uint32_t exportable_flags(const struct pool *pool)
{
	return pool->owner->device ? pool->driver_flags
				   : (pool->driver_flags & ~KFD_ALLOC_USERPTR) | KFD_ALLOC_GTT;
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size,
					hsa_amd_memory_type_t type, uint64_t flags,
					hsa_amd_vmem_alloc_handle_t *memory_handle)
{
	struct backing model = { .size = size,
				 .pool = pool_from_handle(pool.handle),
				 .type = type };

	(void)flags; /* none is defined */
	REQUIRE_INIT();
	REQUIRE(model.pool && model.pool->driver_flags, "pool",
		"be a pool of VRAM or of host memory");
	REQUIRE(size > 0 && size % kfd_page_size() == 0, "size", "be some whole pages");
	REQUIRE(type <= MEMORY_TYPE_PINNED, "type", "be one of the two types of memory");
	REQUIRE_POINTER(memory_handle);
	TRY(check_driver());

	const struct agent *owner = model.pool->owner;
	struct kfd_buffer_request request = { .device =
						      owner->device ? owner->device : any_device(),
					      .size = size,
					      .flags = exportable_flags(model.pool) };

	if (size > pool_largest_allocation(model.pool))
		return fail(
			HSA_STATUS_ERROR_INVALID_ALLOCATION,
			"cannot create %zu bytes of virtual memory on %s: the pool allows at most %zu",
			size, owner->label, pool_largest_allocation(model.pool));
	if (kfd_memory_create(&request, &model.driver_handle))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot create %zu bytes of virtual memory on %s: %s", size,
			    owner->label, kfd_error_or_else("Free some memory, or ask for less"));
	log_step("created %zu bytes of virtual memory on %s", size, owner->label);
	return hand_out(&model, memory_handle);
}

hsa_status_t hsa_amd_vmem_import_shareable_handle(int dmabuf_fd,
						  hsa_amd_vmem_alloc_handle_t *handle)
{
	struct kfd_dmabuf dmabuf;

	REQUIRE_INIT();
	REQUIRE_POINTER(handle);
	TRY(check_driver());
	TRY(dmabuf_describe(dmabuf_fd, &dmabuf));

	struct backing model = { .size = dmabuf.size, .dmabuf = duplicate(dmabuf_fd) };

	if (model.dmabuf < 0)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot import descriptor %d: %s",
			    dmabuf_fd, kfd_error());
	model.pool = dmabuf_pool(&dmabuf, visible_devices(), &model.has_hidden_owner);
	return hand_out(&model, handle);
}

static hsa_status_t find_backing(const char *action, hsa_amd_vmem_alloc_handle_t handle,
				 struct backing **backing)
{
	*backing = backing_from_handle(handle);
	if (*backing)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
		    "cannot %s that handle: it is not one of live virtual memory", action);
}

static hsa_status_t release_backing(hsa_amd_vmem_alloc_handle_t handle)
{
	struct backing *backing;

	TRY(find_backing("release", handle, &backing));
	if (!backing->references)
		return fail(
			HSA_STATUS_ERROR_INVALID_ALLOCATION,
			"cannot release that handle: only its mappings still keep it\nUnmap them");
	backing->references--;
	backing_destroy_if_unused(backing);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t memory_handle)
{
	REQUIRE_INIT();
	lock_acquire(&virtual_lock);
	hsa_status_t status = release_backing(memory_handle);

	lock_release(&virtual_lock);
	return status;
}

static hsa_status_t export_backing(hsa_amd_vmem_alloc_handle_t handle, int *dmabuf)
{
	struct backing *backing;

	TRY(find_backing("export", handle, &backing));
	if (!backing->driver_handle)
		return fail(
			HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
			"cannot export that handle: it was imported\nPass on the descriptor that it came from");

	int fd = backing_open(backing);

	if (fd < 0)
		return fail(HSA_STATUS_ERROR, "cannot export that handle: %s", kfd_error());
	*dmabuf = fd;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_export_shareable_handle(int *dmabuf_fd,
						  hsa_amd_vmem_alloc_handle_t handle,
						  uint64_t flags)
{
	(void)flags; /* none is defined */
	REQUIRE_INIT();
	REQUIRE_POINTER(dmabuf_fd);
	*dmabuf_fd = -1;
	lock_acquire(&virtual_lock);
	hsa_status_t status = export_backing(handle, dmabuf_fd);

	lock_release(&virtual_lock);
	return status;
}

hsa_status_t
hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t memory_handle,
					      hsa_amd_memory_pool_t *pool,
					      hsa_amd_memory_type_t *type)
{
	struct backing *backing;

	REQUIRE_INIT();
	REQUIRE_POINTER(pool);
	REQUIRE_POINTER(type);
	lock_acquire(&virtual_lock);
	hsa_status_t status = find_backing("describe", memory_handle, &backing);

	if (status == HSA_STATUS_SUCCESS) {
		pool->handle = backing->driver_handle ? (uintptr_t)backing->pool : 0;
		*type = backing->type;
	}
	lock_release(&virtual_lock);
	return status;
}
