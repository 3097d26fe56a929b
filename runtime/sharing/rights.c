/* Gives agents rights to views, and takes them away. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kfd/dmabuf.h"
#include "kfd/gem.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/sharing/virtual.h"

/* The driver does not count these, and even two backings may turn out to be one buffer. */
struct gem_handle {
	struct range key; /* the GPU's index, and the number */
	uint32_t number;
	size_t users;
};

static struct registry gem_handles = REGISTRY_INIT;

static int gem_handle_take(const struct agent *gpu, int dmabuf, struct gem_handle **result)
{
	uint32_t number;
	int error = kfd_gem_open(gpu->device, dmabuf, &number);

	if (error)
		return error;

	uintptr_t key = (uintptr_t)gpu->index << 32 | number;
	struct gem_handle *handle = registry_find(&gem_handles, key);

	if (!handle) {
		handle = calloc(1, sizeof(*handle));
		if (!handle || !registry_add(&gem_handles, &handle->key, (void *)key, 1)) {
			free(handle);
			kfd_gem_close(gpu->device, number);
			return kfd_fail(ENOMEM, "the host is out of memory");
		}
	}
	handle->number = number;
	handle->users++;
	*result = handle;
	return 0;
}

static void gem_handle_give_back(const struct agent *gpu, struct gem_handle *handle)
{
	if (--handle->users > 0)
		return;
	kfd_gem_close(gpu->device, handle->number);
	registry_remove(&gem_handles, &handle->key);
	free(handle);
}

static struct kfd_gem_mapping mapping_of(const struct view *view, const struct agent *gpu,
					 const struct gem_handle *handle)
{
	return (struct kfd_gem_mapping){ gpu->device, handle->number, view->allocation.range.start,
					 view->offset, view->allocation.range.size };
}

static void set_member(kfd_device_set *set, const struct agent *gpu, bool is_member)
{
	*set = is_member ? *set | gpu->device->bit : *set & ~gpu->device->bit;
}

static void record_grant(struct view *view, const struct agent *gpu, struct grant grant)
{
	view->grants[gpu->index] = grant;
	lock_acquire(&memory_lock);
	set_member(&view->allocation.allowed, gpu, grant.handle);
	set_member(&view->allocation.cannot_read, gpu, !(grant.rights & HSA_ACCESS_PERMISSION_RO));
	set_member(&view->allocation.cannot_write, gpu, !(grant.rights & HSA_ACCESS_PERMISSION_WO));
	lock_release(&memory_lock);
}

static int close_to_gpu(struct view *view, const struct agent *gpu)
{
	struct gem_handle *handle = view->grants[gpu->index].handle;

	if (!handle)
		return 0;

	struct kfd_gem_mapping mapping = mapping_of(view, gpu, handle);
	int error = kfd_gem_unmap(&mapping);

	if (error)
		return error;
	record_grant(view, gpu, (struct grant){ HSA_ACCESS_PERMISSION_NONE, NULL });
	gem_handle_give_back(gpu, handle);
	return 0;
}

void view_drop_grants(struct view *view)
{
	for (size_t i = 0; gpu_at(i); i++)
		if (view->grants[i].handle)
			gem_handle_give_back(gpu_at(i), view->grants[i].handle);
}

static int open_to_gpu(struct view *view, const struct agent *gpu, hsa_access_permission_t rights,
		       int dmabuf)
{
	struct gem_handle *handle;
	int error = gem_handle_take(gpu, dmabuf, &handle);

	if (error)
		return error;

	struct kfd_gem_mapping mapping = mapping_of(view, gpu, handle);

	error = kfd_gem_map(&mapping, rights & HSA_ACCESS_PERMISSION_RO,
			    rights & HSA_ACCESS_PERMISSION_WO);
	if (error)
		gem_handle_give_back(gpu, handle);
	else
		record_grant(view, gpu, (struct grant){ rights, handle });
	return error;
}

/* All CPUs have one address space, and so the same rights. */
static int open_to_cpus(struct view *view, hsa_access_permission_t rights, int dmabuf)
{
	struct range range = view->allocation.range;
	int protection = (rights & HSA_ACCESS_PERMISSION_RO ? PROT_READ : 0) |
			 (rights & HSA_ACCESS_PERMISSION_WO ? PROT_WRITE : 0);
	int error = kfd_dmabuf_map_for_cpu((void *)range.start, range.size, protection, dmabuf,
					   view->offset);

	view->cpu_rights = error ? HSA_ACCESS_PERMISSION_NONE : rights;
	lock_acquire(&memory_lock);
	view->allocation.cpu_lacks = HSA_ACCESS_PERMISSION_RW & ~view->cpu_rights;
	lock_release(&memory_lock);
	return error;
}

static hsa_access_permission_t rights_of(const struct view *view, const struct agent *agent)
{
	return agent->device ? view->grants[agent->index].rights : view->cpu_rights;
}

int view_set_rights(struct view *view, const struct agent *agent, hsa_access_permission_t rights)
{
	int error = agent->device ? close_to_gpu(view, agent) : 0;

	if (error || (agent->device && rights == HSA_ACCESS_PERMISSION_NONE))
		return error;

	int dmabuf = backing_open(view->backing);

	if (dmabuf < 0)
		return dmabuf;
	error = agent->device ? open_to_gpu(view, agent, rights, dmabuf)
			      : open_to_cpus(view, rights, dmabuf);
	close(dmabuf);
	return error;
}

/* Rights that stay the same are left alone, since a kernel may be using them. */
static hsa_status_t grant_rights(struct view *view, hsa_agent_t handle,
				 hsa_access_permission_t rights)
{
	const struct agent *agent = agent_from_handle(handle);

	if (rights_of(view, agent) == rights || view_set_rights(view, agent, rights) == 0)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR, "cannot set the access of %s to the memory at %p: %s",
		    agent->label, (void *)view->allocation.range.start, kfd_error());
}

static hsa_status_t set_access(char *start, size_t size, const hsa_amd_memory_access_desc_t *wanted,
			       size_t count)
{
	if (!reservation_holding(start, size))
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot set the access to %zu bytes at %p: they are not within one reservation",
			size, (void *)start);
	TRY(views_check_run("set the access to", start, size, false));
	for (char *next = start; next < start + size; next = view_end(view_at(next)))
		for (size_t i = 0; i < count; i++)
			TRY(grant_rights(view_at(next), wanted[i].agent_handle,
					 wanted[i].permissions));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_set_access(void *va, size_t size,
				     const hsa_amd_memory_access_desc_t *desc, size_t desc_cnt)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(va);
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE_POINTER(desc);
	REQUIRE(desc_cnt > 0, "desc_cnt", NOT_ZERO);
	for (size_t i = 0; i < desc_cnt; i++) {
		REQUIRE_HANDLE(agent_from_handle(desc[i].agent_handle), AGENT, "desc");
		REQUIRE(desc[i].permissions <= HSA_ACCESS_PERMISSION_RW, "desc",
			"each have one of the four permissions");
	}
	lock_acquire(&virtual_lock);
	hsa_status_t status = set_access(va, size, desc, desc_cnt);

	lock_release(&virtual_lock);
	return status;
}

hsa_status_t hsa_amd_vmem_get_access(void *va, hsa_access_permission_t *perms,
				     hsa_agent_t agent_handle)
{
	const struct agent *agent = agent_from_handle(agent_handle);

	REQUIRE_HANDLE(agent, AGENT, "agent_handle");
	REQUIRE_POINTER(va);
	REQUIRE_POINTER(perms);
	lock_acquire(&virtual_lock);
	const struct view *view = view_at(va);

	*perms = view ? rights_of(view, agent) : HSA_ACCESS_PERMISSION_NONE;
	lock_release(&virtual_lock);
	if (!view)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "cannot tell the access to %p: no virtual memory is mapped there", va);
	return HSA_STATUS_SUCCESS;
}

/* The call has no size, so as in ROCr it opens the views that follow without a gap too. */
static hsa_status_t open_views(const void *address, uint32_t count, const hsa_agent_t *agents)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	lock_acquire(&virtual_lock);
	const struct reservation *reservation = reservation_holding(address, 1);

	for (struct view *view;
	     reservation_holding(address, 1) == reservation && (view = view_at(address));
	     address = view_end(view))
		for (uint32_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++)
			status = grant_rights(view, agents[i], HSA_ACCESS_PERMISSION_RW);
	lock_release(&virtual_lock);
	return status;
}

SUBSCRIBE(.view_opening = open_views)
