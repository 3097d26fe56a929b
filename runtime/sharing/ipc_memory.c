/* IPC handles of VRAM. */
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/sharing/dmabuf.h"
#include "runtime/sharing/exports.h"

static void withdraw_allocation(void *address, void *unused)
{
	(void)unused;
	export_withdraw(address);
}

static hsa_status_t offer_allocation(void *start, size_t size, hsa_amd_ipc_memory_t *handle)
{
	struct allocation *allocation = registry_find(&allocations, (uintptr_t)start);
	struct place_in_buffer place;
	bool is_new;
	int dmabuf;

	if (!allocation || allocation->is_own ||
	    bytes_asked_for(allocation).start != (uintptr_t)start ||
	    bytes_asked_for(allocation).size != size)
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot make an IPC handle of %zu bytes at %p: they are not one whole "
			"allocation of the program\nAsk hsa_amd_pointer_info for its start and size",
			size, start);
	/* Importers get dmabufs of their own. This one shows now whether they can. */
	if (allocation_export(allocation, &place, &dmabuf) != HSA_STATUS_SUCCESS)
		return fail_while(HSA_STATUS_ERROR_INVALID_ARGUMENT, "cannot make an IPC handle: ");
	close(dmabuf);

	struct offer offer = { .offset = place.offset,
			       .size = size,
			       .grain = allocation->pool->grain,
			       .is_vram = allocation->pool->owner->device != NULL };

	TRY(export_offer(start, place.driver_handle, &offer, handle, &is_new));
	if (!is_new)
		return HSA_STATUS_SUCCESS;

	hsa_status_t status = farewell_add(
		allocation, (struct farewell){ .address = start, .callback = withdraw_allocation });

	if (status != HSA_STATUS_SUCCESS)
		export_withdraw(start);
	return status;
}

hsa_status_t hsa_amd_ipc_memory_create(void *ptr, size_t len, hsa_amd_ipc_memory_t *handle)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(ptr);
	REQUIRE_POINTER(handle);
	lock_acquire(&memory_lock);
	hsa_status_t status = offer_allocation(ptr, len, handle);

	lock_release(&memory_lock);
	return status;
}

static hsa_status_t attach_offer(int dmabuf, const struct offer *offer, size_t size,
				 kfd_device_set devices, bool is_for_all, void **start)
{
	struct import_order order = { .offset = offer->offset,
				      .size = offer->size,
				      .grain = offer->grain,
				      .map_on = devices,
				      .is_for_all = is_for_all,
				      .type = HSA_EXT_POINTER_TYPE_IPC };
	struct import *import;

	TRY(dmabuf_describe(dmabuf, &order.dmabuf));
	if (offer->is_vram && !(order.dmabuf.flags & KFD_ALLOC_VRAM))
		order.dmabuf.flags = KFD_ALLOC_VRAM | KFD_ALLOC_PUBLIC;
	if (!order.size || order.offset > order.dmabuf.size ||
	    order.size > order.dmabuf.size - order.offset)
		return fail(
			HSA_STATUS_ERROR,
			"cannot attach an IPC handle: its exporter has offered bytes that its buffer lacks");
	if (size > round_up(order.size, kfd_page_size()))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot attach %zu bytes of an IPC handle: it has %zu", size,
			    order.size);
	TRY(import_create(&order, &import));
	*start = (void *)import->allocation.range.start;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t len,
				       uint32_t num_agents, const hsa_agent_t *mapping_agents,
				       void **mapped_ptr)
{
	kfd_device_set devices;
	struct offer offer;
	int dmabuf;

	REQUIRE_INIT();
	REQUIRE_POINTER(handle);
	REQUIRE(mapping_agents || num_agents == 0, "mapping_agents",
		"not be NULL if there are any");
	REQUIRE_POINTER(mapped_ptr);
	TRY(devices_of(__func__, mapping_agents, num_agents, &devices));
	TRY(export_fetch(handle, false, &offer, &dmabuf));

	hsa_status_t status =
		attach_offer(dmabuf, &offer, len, devices, num_agents == 0, mapped_ptr);

	close(dmabuf);
	return status;
}

hsa_status_t hsa_amd_ipc_memory_detach(void *mapped_ptr)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(mapped_ptr);
	if (allocation_free(mapped_ptr, HSA_EXT_POINTER_TYPE_IPC, "detach") == HSA_STATUS_SUCCESS)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		    "cannot detach %p: it is not the start of attached memory", mapped_ptr);
}
