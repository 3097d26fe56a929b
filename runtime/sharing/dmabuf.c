/* Exports allocations for other drivers, and maps their buffers. */
#include "runtime/sharing/dmabuf.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"

static void offer_dmabuf(struct features *features)
{
	features->has_dmabuf = kfd_minor_version() >= KFD_MINOR_DMABUF;
}

SUBSCRIBE(.features_asked = offer_dmabuf)

hsa_status_t allocation_export(struct allocation *allocation, struct place_in_buffer *place,
			       int *fd)
{
	void *start = (void *)bytes_asked_for(allocation).start;
	bool is_share = allocation->kind == ALLOCATION_SHARE;

	if (allocation->kind == ALLOCATION_VIEW)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
			    "cannot export %p: it is virtual memory\nExport its handle, with "
			    "hsa_amd_vmem_export_shareable_handle",
			    start);
	if (allocation->driver_flags & KFD_ALLOC_USERPTR)
		return fail(
			HSA_STATUS_ERROR_INVALID_AGENT,
			"cannot export %p: the driver does not export the host's own pages\nMake "
			"the memory with hsa_amd_vmem_handle_create, and export that handle",
			start);

	const struct kfd_buffer *buffer =
		is_share ? block_buffer(&allocation->share) : &allocation->buffer;
	int exported = kfd_dmabuf_export(buffer->handle);

	if (exported < 0)
		return fail(HSA_STATUS_ERROR, "cannot export %p: %s", start, kfd_error());
	if (is_share)
		allocation->share.is_exported = true;
	*place = (struct place_in_buffer){ buffer->handle,
					   (size_t)((char *)start - (char *)buffer->address) };
	*fd = exported;
	log_step("exported %p", start);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t export_bytes(const void *start, size_t size, uint64_t flags, int *fd,
				 uint64_t *offset)
{
	struct allocation *allocation = registry_find(&allocations, (uintptr_t)start);
	struct range bytes = allocation ? bytes_asked_for(allocation) : (struct range){ 0 };
	size_t skipped = (uintptr_t)start - bytes.start;
	struct place_in_buffer place;

	if (skipped >= bytes.size ||
	    size > round_up(bytes.start + bytes.size, kfd_page_size()) - (uintptr_t)start)
		return fail(
			HSA_STATUS_ERROR_INVALID_ALLOCATION,
			"cannot export %zu bytes at %p: they are not within one allocation of VRAM",
			size, start);

	const struct agent *owner = allocation->pool->owner;

	if (flags & HSA_AMD_DMABUF_MAPPING_TYPE_PCIE && owner->device &&
	    !owner->node->has_large_bar && owner->host_link.type != KFD_LINK_XGMI)
		return fail(
			HSA_STATUS_ERROR_NOT_SUPPORTED,
			"cannot export %p for other PCIe devices: the BAR of %s does not cover its "
			"VRAM\nTurn on Resizable BAR in the firmware's setup",
			start, owner->label);
	TRY(allocation_export(allocation, &place, fd));
	*offset = place.offset + skipped;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t export_for_program(const char *caller, const void *ptr, size_t size,
				       int *dmabuf, uint64_t *offset, uint64_t flags)
{
	REQUIRE_INIT_FOR(caller);
	REQUIRE_FOR(caller, ptr, "ptr", NOT_NULL);
	REQUIRE_FOR(caller, size > 0, "size", NOT_ZERO);
	REQUIRE_FOR(caller, dmabuf, "dmabuf", NOT_NULL);
	REQUIRE_FOR(caller, offset, "offset", NOT_NULL);
	lock_acquire(&memory_lock);
	hsa_status_t status = export_bytes(ptr, size, flags, dmabuf, offset);

	lock_release(&memory_lock);
	return status;
}

hsa_status_t hsa_amd_portable_export_dmabuf(const void *ptr, size_t size, int *dmabuf,
					    uint64_t *offset)
{
	return export_for_program(__func__, ptr, size, dmabuf, offset,
				  HSA_AMD_DMABUF_MAPPING_TYPE_NONE);
}

hsa_status_t hsa_amd_portable_export_dmabuf_v2(const void *ptr, size_t size, int *dmabuf,
					       uint64_t *offset, uint64_t flags)
{
	return export_for_program(__func__, ptr, size, dmabuf, offset, flags);
}

hsa_status_t hsa_amd_portable_close_dmabuf(int dmabuf)
{
	if (close(dmabuf) != 0)
		return fail(HSA_STATUS_ERROR_RESOURCE_FREE, "cannot close descriptor %d: %s",
			    dmabuf, strerror(errno));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t dmabuf_describe(int fd, struct kfd_dmabuf *dmabuf)
{
	if (!gpu_at(0))
		return fail(
			HSA_STATUS_ERROR_INVALID_AGENT,
			"cannot import descriptor %d: no GPU is visible\nCheck ROCR_VISIBLE_DEVICES",
			fd);
	if (kfd_dmabuf_describe(fd, dmabuf))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "cannot import descriptor %d: %s",
			    fd, kfd_error());
	return HSA_STATUS_SUCCESS;
}

const struct pool *dmabuf_pool(const struct kfd_dmabuf *dmabuf, kfd_device_set users,
			       bool *has_hidden_owner)
{
	bool is_vram = dmabuf->flags & KFD_ALLOC_VRAM;

	*has_hidden_owner = is_vram && !(visible_devices() & dmabuf->device->bit);
	if (!is_vram)
		return &agent_at(0)->pools[POOL_HOST_COARSE];

	const struct kfd_device *owner =
		!*has_hidden_owner ? dmabuf->device
				   : kfd_first_device(users ? users : visible_devices());

	return &gpu_of_driver_id(owner->node->gpu_id)->pools[POOL_VRAM];
}

static const struct pool *sibling_with_grain(const struct pool *pool, uint32_t grain)
{
	for (size_t i = 0; grain && i < pool->owner->pool_count; i++)
		if (pool->owner->pools[i].grain == grain)
			return &pool->owner->pools[i];
	return pool;
}

/*
 * VRAM that the CPU cannot reach is mapped without access, for a debugger. A buffer's maker may
 * forbid either mapping, and GPUs can use it all the same.
 */
static int map_import_for_cpu(struct allocation *allocation, const struct kfd_dmabuf *dmabuf)
{
	const struct kfd_buffer *buffer = &allocation->buffer;
	bool is_open = !(dmabuf->flags & KFD_ALLOC_VRAM) ||
		       (dmabuf->flags & KFD_ALLOC_PUBLIC && dmabuf->device->node->has_large_bar);
	int error =
		kfd_dmabuf_map_for_cpu(buffer->address, buffer->size,
				       is_open ? PROT_READ | PROT_WRITE : PROT_NONE, dmabuf->fd, 0);

	if (error || !is_open)
		allocation->cpu_lacks = HSA_ACCESS_PERMISSION_RW;
	return error == -ENOMEM ? error : 0;
}

/* Only the driver knows who reaches a hidden GPU. It says EINVAL of one that does not. */
static int map_where_possible(struct kfd_buffer *buffer)
{
	int error = 0;

	for (size_t i = 0; gpu_at(i) && (!error || error == -EINVAL); i++)
		error = kfd_buffer_map_on(buffer, buffer->mapped_on | gpu_at(i)->device->bit);
	return error == -EINVAL && buffer->mapped_on ? 0 : error;
}

static int map_import(struct allocation *allocation, const struct import_order *order)
{
	const struct kfd_dmabuf *dmabuf = &order->dmabuf;
	struct kfd_buffer *buffer = &allocation->buffer;
	bool is_vram = dmabuf->flags & KFD_ALLOC_VRAM;
	/* Copies of VRAM need some GPU, and its owner is the best. */
	kfd_device_set devices =
		order->map_on | (is_vram ? dmabuf->device->bit & visible_devices() : 0);
	int error =
		kfd_buffer_reserve(buffer, &(struct kfd_buffer_request){ .size = dmabuf->size });

	if (!error)
		error = kfd_dmabuf_import(buffer, dmabuf);
	if (!error)
		error = map_import_for_cpu(allocation, dmabuf);
	if (!error)
		error = order->is_for_all || (is_vram && !devices)
				? map_where_possible(buffer)
				: kfd_buffer_map_on(buffer, devices);
	allocation->allowed = buffer->mapped_on;
	return error;
}

hsa_status_t import_create(const struct import_order *order, struct import **result)
{
	const struct kfd_dmabuf *dmabuf = &order->dmabuf;
	struct import *import = malloc(sizeof(*import) + dmabuf->metadata_size);

	if (!import)
		return fail_for_memory("import memory");

	struct allocation *allocation = &import->allocation;

	*allocation = (struct allocation){ .kind = ALLOCATION_IMPORT,
					   .driver_flags = dmabuf->flags,
					   .type = order->type };
	memcpy(import->metadata, dmabuf->metadata, dmabuf->metadata_size);

	int error = map_import(allocation, order);

	if (error) {
		hsa_status_t status =
			fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot import %zu bytes: %s",
			     order->size,
			     kfd_error_or_else(
				     error == -ENOMEM
					     ? "Free some memory"
					     : "Use only GPUs that can reach the exporting one"));

		allocation_destroy(allocation);
		return status;
	}
	allocation->pool = sibling_with_grain(
		dmabuf_pool(dmabuf, allocation->allowed, &allocation->has_hidden_owner),
		order->grain);

	char *start = (char *)allocation->buffer.address + order->offset;

	if (!registry_add(&allocations, &allocation->range, start, order->size)) {
		allocation_destroy(allocation);
		return fail_for_memory("import memory");
	}
	log_step("imported %zu bytes, at %p", order->size, (void *)start);
	*result = import;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t map_for_program(const char *caller, uint32_t num_agents,
				    const hsa_agent_t *agents, int fd, uint32_t flags, size_t *size,
				    void **ptr, size_t *metadata_size, const void **metadata)
{
	struct import_order order = { .type = HSA_EXT_POINTER_TYPE_GRAPHICS };
	struct import *import;

	REQUIRE_INIT_FOR(caller);
	REQUIRE_FOR(caller, num_agents > 0, "num_agents", NOT_ZERO);
	REQUIRE_FOR(caller, agents, "agents", NOT_NULL);
	REQUIRE_FOR(caller, flags == 0, "flags", "be 0");
	REQUIRE_FOR(caller, size, "size", NOT_NULL);
	REQUIRE_FOR(caller, ptr, "ptr", NOT_NULL);
	TRY(devices_of(caller, agents, num_agents, &order.map_on));
	TRY(dmabuf_describe(fd, &order.dmabuf));
	order.size = order.dmabuf.size;
	TRY(import_create(&order, &import));
	*size = order.size;
	*ptr = import->allocation.buffer.address;
	if (metadata_size)
		*metadata_size = order.dmabuf.metadata_size;
	if (metadata)
		*metadata = import->metadata;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_interop_map_buffer(uint32_t num_agents, hsa_agent_t *agents,
					int interop_handle, uint32_t flags, size_t *size,
					void **ptr, size_t *metadata_size, const void **metadata)
{
	return map_for_program(__func__, num_agents, agents, interop_handle, flags, size, ptr,
			       metadata_size, metadata);
}

hsa_status_t hsa_amd_interop_map_buffer_with_size(uint32_t num_agents, hsa_agent_t *agents,
						  int interop_handle, uint32_t flags,
						  size_t size_hint, size_t *size, void **ptr,
						  size_t *metadata_size, const void **metadata)
{
	(void)size_hint; /* a dmabuf knows its size */
	return map_for_program(__func__, num_agents, agents, interop_handle, flags, size, ptr,
			       metadata_size, metadata);
}

hsa_status_t hsa_amd_interop_unmap_buffer(void *ptr)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(ptr);
	return allocation_free(ptr, HSA_EXT_POINTER_TYPE_GRAPHICS, "unmap");
}
