/* Which pools an agent has, who can reach them, and the answers about both. */
#include "runtime/agent/pool.h"

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/base/settings.h"

enum {
	KERNARG = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT,
	FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
	COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
	EXTENDED_FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED,
};

static void add_pool(struct agent *agent, uint32_t grain, uint32_t driver_flags)
{
	agent->pools[agent->pool_count++] = (struct pool){ agent, grain, driver_flags };
}

/*
 * HIP 7 aborts unless the CPU has an extended-fine pool, and HIP 5.2 if it has one that is neither
 * fine nor coarse, as ROCr's is. So ours has both flags.
 */
void pools_create(struct agent *agent)
{
	uint32_t vram = KFD_ALLOC_VRAM | (agent->node->has_large_bar ? KFD_ALLOC_PUBLIC : 0);

	if (!agent->device) {
		add_pool(agent, FINE, KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT);
		add_pool(agent, FINE | EXTENDED_FINE,
			 KFD_ALLOC_USERPTR | KFD_ALLOC_COHERENT | KFD_ALLOC_EXT_COHERENT);
		add_pool(agent, FINE | KERNARG, KFD_SHARED_MEMORY);
		add_pool(agent, COARSE, KFD_ALLOC_USERPTR);
		return;
	}
	add_pool(agent, COARSE, vram);
	if (family_of(agent)->has_extended_fine_vram)
		add_pool(agent, EXTENDED_FINE, vram | KFD_ALLOC_COHERENT | KFD_ALLOC_EXT_COHERENT);
	if (agent->node->hive_id || settings.show_fine_vram)
		add_pool(agent, FINE, vram | KFD_ALLOC_COHERENT);
	add_pool(agent, 0, 0);
}

const struct pool *pool_from_handle(uint64_t handle)
{
	for (size_t i = 0; i < agent_count(); i++)
		for (size_t j = 0; j < agent_at(i)->pool_count; j++)
			if (handle == (uintptr_t)&agent_at(i)->pools[j])
				return &agent_at(i)->pools[j];
	return NULL;
}

static bool is_lds(const struct pool *pool)
{
	return !pool->driver_flags;
}

static bool is_on_host(const struct pool *pool)
{
	return !pool->owner->device;
}

/* Host memory spills from one socket to the others. */
size_t pool_largest_allocation(const struct pool *pool)
{
	size_t total = 0;

	for (size_t i = 0; i < agent_count() && !is_lds(pool); i++) {
		const struct agent *agent = agent_at(i);

		if (agent == pool->owner || (is_on_host(pool) && !agent->device))
			total += agent->node->memory_size / kfd_page_size() * kfd_page_size();
	}
	return total;
}

static hsa_amd_memory_pool_access_t access_of(const struct pool *pool, const struct agent *agent,
					      const struct kfd_link *link)
{
	bool needs_same_hive = !is_on_host(pool) && pool->grain == FINE;

	if (agent == pool->owner || (is_on_host(pool) && !agent->device))
		return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
	if (is_lds(pool) || !link ||
	    (needs_same_hive && agent->node->hive_id != pool->owner->node->hive_id))
		return HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
	return HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t handle,
						hsa_status_t (*callback)(hsa_amd_memory_pool_t pool,
									 void *data),
						void *data)
{
	const struct agent *agent = agent_from_handle(handle);

	REQUIRE_HANDLE(agent, AGENT, "agent");
	REQUIRE_POINTER(callback);
	for (size_t i = 0; i < agent->pool_count; i++)
		VISIT(callback((hsa_amd_memory_pool_t){ (uintptr_t)&agent->pools[i] }, data),
		      agent_from_handle(handle));
	return HSA_STATUS_SUCCESS;
}

/* An agent's regions are all that it can use: a GPU's own pools, then those of every CPU. */
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t handle,
				       hsa_status_t (*callback)(hsa_region_t region, void *data),
				       void *data)
{
	const struct agent *agent = agent_from_handle(handle);

	REQUIRE_HANDLE(agent, AGENT, "agent");
	REQUIRE_POINTER(callback);
	for (size_t i = 0; agent->device && i < agent->pool_count; i++)
		VISIT(callback((hsa_region_t){ (uintptr_t)&agent->pools[i] }, data),
		      agent_from_handle(handle));
	for (size_t i = 0; i < agent_count() && !agent_at(i)->device; i++)
		for (size_t j = 0; j < agent_at(i)->pool_count; j++)
			VISIT(callback((hsa_region_t){ (uintptr_t)&agent_at(i)->pools[j] }, data),
			      agent_from_handle(handle));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value)
{
	const struct pool *pool = pool_from_handle(region.handle);

	REQUIRE_HANDLE(pool, REGION, "region");
	REQUIRE_POINTER(value);

	const struct kfd_node *node = pool->owner->node;

	switch ((unsigned)attribute) {
	case HSA_REGION_INFO_SEGMENT:
		return ANSWER(value, uint32_t,
			      is_lds(pool) ? HSA_REGION_SEGMENT_GROUP : HSA_REGION_SEGMENT_GLOBAL);
	case HSA_REGION_INFO_GLOBAL_FLAGS:
		return ANSWER(value, uint32_t, pool->grain);
	case HSA_REGION_INFO_SIZE:
		return ANSWER(value, size_t, is_lds(pool) ? node->lds_size : node->memory_size);
	case HSA_REGION_INFO_ALLOC_MAX_SIZE:
		return ANSWER(value, size_t, pool_largest_allocation(pool));
	case HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED:
		return ANSWER(value, bool, !is_lds(pool));
	case HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE:
	case HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT:
		return ANSWER(value, size_t, is_lds(pool) ? 0 : kfd_page_size());
	case HSA_AMD_REGION_INFO_HOST_ACCESSIBLE:
		return ANSWER(value, bool, is_on_host(pool));
	case HSA_AMD_REGION_INFO_BASE:
		return ANSWER(value, uint64_t,
			      is_lds(pool) ? pool->owner->device->lds_aperture : 0);
	case HSA_AMD_REGION_INFO_BUS_WIDTH:
		return ANSWER(value, uint32_t, is_lds(pool) ? 0 : node->memory_width);
	case HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY:
		return ANSWER(value, uint32_t, is_lds(pool) ? 0 : node->memory_clock_mhz);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
					  hsa_amd_memory_pool_info_t attribute, void *value)
{
	const struct pool *pool = pool_from_handle(handle.handle);
	hsa_region_t region = { handle.handle };

	REQUIRE_HANDLE(pool, MEMORY_POOL, "memory_pool");
	REQUIRE_POINTER(value);
	switch (attribute) {
	case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
	case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
	case HSA_AMD_MEMORY_POOL_INFO_SIZE:
	case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
	case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
	case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
		return hsa_region_get_info(region, (hsa_region_info_t)attribute, value);
	case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
		if (is_on_host(pool) || is_lds(pool))
			return hsa_region_get_info(region, HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE,
						   value);
		return ANSWER(value, size_t, KFD_LARGE_PAGE_SIZE);
	case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
		return ANSWER(value, size_t, pool_largest_allocation(pool));
	case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
		return ANSWER(value, bool, is_on_host(pool));
	case HSA_AMD_MEMORY_POOL_INFO_LOCATION:
		REQUIRE(!is_lds(pool), "attribute", "not be the location, for a pool of LDS");
		return ANSWER(value, uint32_t,
			      is_on_host(pool) ? HSA_AMD_MEMORY_POOL_LOCATION_CPU
					       : HSA_AMD_MEMORY_POOL_LOCATION_GPU);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

static hsa_amd_link_info_type_t link_type(const struct kfd_link *link)
{
	switch (link->type) {
	case KFD_LINK_PCIE:
		return HSA_AMD_LINK_INFO_TYPE_PCIE;
	case KFD_LINK_QPI:
		return HSA_AMD_LINK_INFO_TYPE_QPI;
	case KFD_LINK_INFINIBAND:
		return HSA_AMD_LINK_INFO_TYPE_INFINBAND;
	case KFD_LINK_XGMI:
		return HSA_AMD_LINK_INFO_TYPE_XGMI;
	default:
		return HSA_AMD_LINK_INFO_TYPE_HYPERTRANSPORT;
	}
}

/* Member by member, since a copy of a whole struct would hand out its padding too. */
static hsa_status_t answer_link(const struct kfd_link *link, hsa_amd_memory_pool_link_info_t *info)
{
	memset(info, 0, sizeof(*info));
	if (!link)
		return HSA_STATUS_SUCCESS;
	info->min_latency = link->min_latency;
	info->max_latency = link->max_latency;
	info->min_bandwidth = link->min_bandwidth;
	info->max_bandwidth = link->max_bandwidth;
	info->atomic_support_32bit = link->has_atomics_32;
	info->atomic_support_64bit = link->has_atomics_64;
	info->coherent_support = link->is_coherent;
	info->link_type = link_type(link);
	info->numa_distance = link->weight;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent_handle,
						hsa_amd_memory_pool_t pool_handle,
						hsa_amd_agent_memory_pool_info_t attribute,
						void *value)
{
	struct agent *agent = agent_from_handle(agent_handle);
	const struct kfd_link *link;
	const struct pool *pool = pool_from_handle(pool_handle.handle);

	REQUIRE_HANDLE(agent, AGENT, "agent");
	REQUIRE_HANDLE(pool, MEMORY_POOL, "memory_pool");
	REQUIRE_POINTER(value);

	TRY(agent_find_link(agent, pool->owner, &link));

	hsa_amd_memory_pool_access_t access = access_of(pool, agent, link);

	if (access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED)
		link = NULL;
	switch (attribute) {
	case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
		return ANSWER(value, uint32_t, access);
	case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
		/* The driver sums up a path as one link. */
		return ANSWER(value, uint32_t, link != NULL);
	case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
		if (is_on_host(pool))
			agent->has_told_of_host_link = true;
		return answer_link(link, value);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}
