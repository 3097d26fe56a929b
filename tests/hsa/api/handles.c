/* The callbacks differ only in the types that the API gives them. */
#include "hsa/api/handles.h"

bool has_handle(const struct handles *handles, uint64_t handle)
{
	for (size_t i = 0; i < handles->count; i++) {
		if (handles->items[i] == handle)
			return true;
	}
	return false;
}

static hsa_status_t collect(struct handles *handles, uint64_t handle)
{
	if (handles->count == COUNT_OF(handles->items))
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	handles->items[handles->count++] = handle;
	return handles->result;
}

hsa_status_t collect_agent(hsa_agent_t agent, void *handles)
{
	return collect(handles, agent.handle);
}

hsa_status_t collect_cache(hsa_cache_t cache, void *handles)
{
	return collect(handles, cache.handle);
}

hsa_status_t collect_isa(hsa_isa_t isa, void *handles)
{
	return collect(handles, isa.handle);
}

hsa_status_t collect_wavefront(hsa_wavefront_t wavefront, void *handles)
{
	return collect(handles, wavefront.handle);
}

hsa_status_t collect_region(hsa_region_t region, void *handles)
{
	return collect(handles, region.handle);
}

hsa_status_t collect_pool(hsa_amd_memory_pool_t pool, void *handles)
{
	return collect(handles, pool.handle);
}

hsa_status_t collect_executable(hsa_executable_t executable, void *handles)
{
	return collect(handles, executable.handle);
}

hsa_status_t collect_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol,
			    void *handles)
{
	(void)executable;
	return collect(handles, symbol.handle);
}

hsa_status_t collect_agent_symbol(hsa_executable_t executable, hsa_agent_t agent,
				  hsa_executable_symbol_t symbol, void *handles)
{
	(void)executable;
	(void)agent;
	return collect(handles, symbol.handle);
}

hsa_status_t collect_code_symbol(hsa_code_object_t object, hsa_code_symbol_t symbol, void *handles)
{
	(void)object;
	return collect(handles, symbol.handle);
}

hsa_status_t collect_loaded_object(hsa_executable_t executable, hsa_loaded_code_object_t object,
				   void *handles)
{
	(void)executable;
	return collect(handles, object.handle);
}
