/*
 * An agent's caches. A GPU's take a sysfs file each, hundreds in all, so they are read on demand.
 */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/system/system.h"

hsa_status_t agent_read_caches(struct agent *agent)
{
	struct kfd_cache *caches = NULL;
	size_t count;
	int error = 0;

	lock_acquire(&agent->lock);
	if (!agent->caches)
		error = agent->device ? kfd_read_gpu_caches(agent->node, &caches, &count)
				      : kfd_read_cpu_caches(agent->node, &caches, &count);
	if (caches && !error) {
		agent->caches = caches;
		agent->cache_count = count;
	}
	lock_release(&agent->lock);
	if (!error)
		return HSA_STATUS_SUCCESS;
	free(caches);
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", kfd_error());
}

static struct agent *owner_of(hsa_cache_t cache)
{
	struct agent *owner = NULL;

	for (size_t i = 0; runtime_is_open() && i < agent_count() && !owner; i++) {
		struct agent *agent = agent_at(i);

		lock_acquire(&agent->lock);
		uint64_t offset = cache.handle - (uintptr_t)agent->caches;

		if (offset % sizeof(struct kfd_cache) == 0 &&
		    offset / sizeof(struct kfd_cache) < agent->cache_count)
			owner = agent;
		lock_release(&agent->lock);
	}
	return owner;
}

hsa_status_t hsa_agent_iterate_caches(hsa_agent_t handle,
				      hsa_status_t (*callback)(hsa_cache_t cache, void *data),
				      void *data)
{
	struct agent *agent = agent_from_handle(handle);

	REQUIRE_HANDLE(agent, AGENT, "agent");
	REQUIRE_POINTER(callback);
	TRY(agent_read_caches(agent));
	for (size_t i = 0; i < agent->cache_count; i++)
		VISIT(callback((hsa_cache_t){ (uintptr_t)&agent->caches[i] }, data),
		      agent_from_handle(handle));
	return HSA_STATUS_SUCCESS;
}

/* "gfx906 L2". The text has to outlive the call. */
static hsa_status_t find_name(struct agent *owner, const struct kfd_cache *cache, const char **name)
{
	char *text = owner->cache_names[cache->level % ARRAY_SIZE(owner->cache_names)];
	char owner_name[64];

	TRY(hsa_agent_get_info(agent_handle(owner), HSA_AGENT_INFO_NAME, owner_name));
	lock_acquire(&owner->lock);
	if (!text[0])
		snprintf(text, sizeof(owner->cache_names[0]), "%s L%u", owner_name, cache->level);
	lock_release(&owner->lock);
	*name = text;
	return HSA_STATUS_SUCCESS;
}

/*
 * The specification has characters and bytes where ROCr, and so its users, have a pointer and KiB.
 */
hsa_status_t hsa_cache_get_info(hsa_cache_t handle, hsa_cache_info_t attribute, void *value)
{
	const struct kfd_cache *cache = (const struct kfd_cache *)handle.handle;
	struct agent *owner = owner_of(handle);
	const char *name;

	REQUIRE_HANDLE(owner, CACHE, "cache");
	REQUIRE_POINTER(value);
	TRY(find_name(owner, cache, &name));
	switch (attribute) {
	case HSA_CACHE_INFO_NAME_LENGTH:
		return ANSWER(value, uint32_t, (uint32_t)strlen(name));
	case HSA_CACHE_INFO_NAME:
		return ANSWER(value, const char *, name);
	case HSA_CACHE_INFO_LEVEL:
		return ANSWER(value, uint8_t, (uint8_t)cache->level);
	case HSA_CACHE_INFO_SIZE:
		return ANSWER(value, uint32_t, cache->size_kib);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}
