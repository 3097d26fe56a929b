/* Tells the program what one of its pointers is. */
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/memory/allocation.h"

static hsa_amd_pointer_info_t describe_allocation(const struct allocation *allocation)
{
	uint32_t grain = allocation->pool->grain;

	if (grain & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED)
		grain = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
	return (hsa_amd_pointer_info_t){
		.type = allocation->type,
		.agentBaseAddress = (void *)bytes_asked_for(allocation).start,
		.hostBaseAddress = host_address(allocation) + allocation->padding,
		.sizeInBytes = bytes_asked_for(allocation).size,
		.userData = allocation->user_data,
		.agentOwner =
			agent_handle(allocation->has_hidden_owner ? NULL : allocation->pool->owner),
		.global_flags = grain,
		.registered = true,
	};
}

static hsa_status_t list_gpus(kfd_device_set devices, void *(*alloc)(size_t), uint32_t *count,
			      hsa_agent_t **list)
{
	*count = 0;
	*list = devices ? alloc((size_t)__builtin_popcountll(devices) * sizeof(**list)) : NULL;
	if (devices && !*list)
		return fail_for_memory("list the agents that can use a pointer");
	for (size_t i = 0; gpu_at(i); i++)
		if (devices & gpu_at(i)->device->bit)
			(*list)[(*count)++] = agent_handle(gpu_at(i));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
				  void *(*alloc)(size_t), uint32_t *num_agents_accessible,
				  hsa_agent_t **accessible)
{
	hsa_amd_pointer_info_t answer = { .type = HSA_EXT_POINTER_TYPE_UNKNOWN };
	kfd_device_set devices = 0;
	size_t offset;

	REQUIRE_INIT();
	REQUIRE_POINTER(ptr);
	lock_acquire(&memory_lock);
	const struct allocation *allocation = allocation_find(ptr, 1, &offset);

	if (allocation) {
		answer = describe_allocation(allocation);
		devices = allocation->allowed;
	}
	lock_release(&memory_lock);
	if (!allocation)
		ANNOUNCE(pointer_unknown, ptr, &answer);

	TRY(ANSWER_SIZED(info, answer));
	if (!alloc || !num_agents_accessible || !accessible)
		return HSA_STATUS_SUCCESS;
	return list_gpus(devices, alloc, num_agents_accessible, accessible);
}

hsa_status_t hsa_amd_pointer_info_set_userdata(const void *ptr, void *userdata)
{
	size_t offset;

	REQUIRE_INIT();
	lock_acquire(&memory_lock);
	struct allocation *allocation = allocation_find(ptr, 1, &offset);

	if (allocation)
		allocation->user_data = userdata;
	lock_release(&memory_lock);
	REQUIRE(allocation, "ptr", "point into memory that the runtime has allocated or locked");
	return HSA_STATUS_SUCCESS;
}
