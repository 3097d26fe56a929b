/* Maps backings into reservations, and unmaps them. */
#include <stdlib.h>
#include <sys/mman.h>

#include "kfd/dmabuf.h"
#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/sharing/virtual.h"

struct view *view_at(const void *address)
{
	lock_acquire(&memory_lock);
	struct allocation *found = registry_find(&allocations, (uintptr_t)address);
	bool is_view = found && found->kind == ALLOCATION_VIEW;

	lock_release(&memory_lock);
	return is_view ? (struct view *)found : NULL;
}

hsa_status_t views_check_run(const char *action, const char *start, size_t size,
			     bool must_end_with_one)
{
	const char *next = start;

	while ((size_t)(next - start) < size) {
		const struct view *view = view_at(next);

		if (!view || view->allocation.range.start != (uintptr_t)next)
			return fail(
				HSA_STATUS_ERROR_INVALID_ALLOCATION,
				"cannot %s %zu bytes at %p: no mapping starts at %p\nGive whole "
				"mappings with no gap between them",
				action, size, (const void *)start, (const void *)next);
		next = view_end(view);
	}
	if (must_end_with_one && next != start + size)
		return fail(
			HSA_STATUS_ERROR_INVALID_ALLOCATION,
			"cannot %s %zu bytes at %p: the last mapping goes on to %p\nGive whole mappings",
			action, size, (const void *)start, (const void *)next);
	return HSA_STATUS_SUCCESS;
}

static bool is_vacant(uintptr_t start, size_t size)
{
	struct range below, above;

	registry_find_around(&allocations, start + size - 1, &below, &above);
	return below.start + below.size <= start;
}

static size_t count_gpus(void)
{
	return (size_t)__builtin_popcountll(visible_devices());
}

static hsa_status_t view_create(struct reservation *reservation, void *start, size_t size,
				struct backing *backing, size_t offset)
{
	struct view *view = calloc(1, sizeof(*view) + count_gpus() * sizeof(*view->grants));

	if (!view)
		return fail_for_memory("map virtual memory");
	view->allocation = (struct allocation){ .kind = ALLOCATION_VIEW,
						.pool = backing->pool,
						.type = HSA_EXT_POINTER_TYPE_HSA_VMEM,
						.cpu_lacks = HSA_ACCESS_PERMISSION_RW,
						.has_hidden_owner = backing->has_hidden_owner };
	view->backing = backing;
	view->offset = offset;
	if (!registry_add(&allocations, &view->allocation.range, start, size)) {
		free(view);
		return fail_for_memory("map virtual memory");
	}
	LIST_INSERT_HEAD(&reservation->views, view, siblings);
	backing->views++;
	/* A debugger reads through a mapping that has no rights. Some imports allow not even that.
	 */
	view_set_rights(view, agent_at(0), HSA_ACCESS_PERMISSION_NONE);
	log_step("mapped %zu bytes of virtual memory, at %p", size, start);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t map_backing(void *start, size_t size, size_t offset,
				hsa_amd_vmem_alloc_handle_t handle)
{
	struct reservation *reservation = reservation_holding(start, size);
	struct backing *backing = backing_from_handle(handle);
	const char *problem = NULL;

	if (!reservation)
		problem =
			"they are not within one reservation\nCall hsa_amd_vmem_address_reserve first";
	else if (!is_vacant((uintptr_t)start, size))
		problem = "some of them are mapped already\nUnmap those first";
	else if (!backing)
		problem = "the handle is not one of live virtual memory";
	else if (offset > backing->size || size > backing->size - offset)
		problem = "the handle's memory ends before that\nMap less of it";
	if (problem)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "cannot map %zu bytes at %p: %s",
			    size, start, problem);
	return view_create(reservation, start, size, backing, offset);
}

hsa_status_t hsa_amd_vmem_map(void *va, size_t size, size_t in_offset,
			      hsa_amd_vmem_alloc_handle_t memory_handle, uint64_t flags)
{
	(void)flags; /* none is defined */
	REQUIRE_INIT();
	REQUIRE(va && (uintptr_t)va % kfd_page_size() == 0, "va", "be the start of a page");
	REQUIRE(size > 0 && size % kfd_page_size() == 0, "size", "be some whole pages");
	REQUIRE(in_offset % kfd_page_size() == 0, "in_offset", "be 0 or some whole pages");
	lock_acquire(&virtual_lock);
	hsa_status_t status = map_backing(va, size, in_offset, memory_handle);

	lock_release(&virtual_lock);
	return status;
}

void view_forget(struct view *view)
{
	lock_acquire(&memory_lock);
	allocation_retire(&view->allocation);
	lock_release(&memory_lock);
	LIST_REMOVE(view, siblings);
	view->backing->views--;
	backing_destroy_if_unused(view->backing);
	free(view);
}

int view_destroy(struct view *view)
{
	struct range range = view->allocation.range;
	bool is_host_memory = reservation_holding((void *)range.start, range.size)->is_host_memory;
	int error = 0;

	for (size_t i = 0; gpu_at(i) && !error; i++)
		error = view_set_rights(view, gpu_at(i), HSA_ACCESS_PERMISSION_NONE);
	if (!error)
		error = kfd_blank_out((void *)range.start, range.size,
				      is_host_memory ? PROT_READ | PROT_WRITE : PROT_NONE);
	if (!error)
		view_forget(view);
	return error;
}

static hsa_status_t unmap_views(char *start, size_t size)
{
	TRY(views_check_run("unmap", start, size, true));
	for (char *next = start; next != start + size;) {
		struct view *view = view_at(next);

		next = view_end(view);
		if (view_destroy(view))
			return fail(HSA_STATUS_ERROR, "cannot unmap the memory at %p: %s",
				    (void *)view->allocation.range.start, kfd_error());
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_unmap(void *va, size_t size)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(va);
	REQUIRE(size > 0, "size", NOT_ZERO);
	lock_acquire(&virtual_lock);
	hsa_status_t status = unmap_views(va, size);

	lock_release(&virtual_lock);
	return status;
}

hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *memory_handle,
					      void *addr)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(memory_handle);
	REQUIRE_POINTER(addr);
	lock_acquire(&virtual_lock);
	const struct view *view = view_at(addr);

	if (view) {
		view->backing->references++;
		memory_handle->handle = (uintptr_t)view->backing;
	}
	lock_release(&virtual_lock);
	if (!view)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "cannot retain the handle at %p: no virtual memory is mapped there",
			    addr);
	return HSA_STATUS_SUCCESS;
}
