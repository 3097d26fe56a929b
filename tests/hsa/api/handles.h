/* Callbacks that turn each of the API's iterations into a list. */
#ifndef TESTS_API_HANDLES_H
#define TESTS_API_HANDLES_H

#include "support/gpu.h"

struct handles {
	hsa_status_t result; /* what the callback returns */
	size_t count;
	uint64_t items[1024];
};

bool has_handle(const struct handles *handles, uint64_t handle);

hsa_status_t collect_agent(hsa_agent_t agent, void *handles);
hsa_status_t collect_cache(hsa_cache_t cache, void *handles);
hsa_status_t collect_isa(hsa_isa_t isa, void *handles);
hsa_status_t collect_wavefront(hsa_wavefront_t wavefront, void *handles);
hsa_status_t collect_region(hsa_region_t region, void *handles);
hsa_status_t collect_pool(hsa_amd_memory_pool_t pool, void *handles);
hsa_status_t collect_executable(hsa_executable_t executable, void *handles);
hsa_status_t collect_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol,
			    void *handles);
hsa_status_t collect_agent_symbol(hsa_executable_t executable, hsa_agent_t agent,
				  hsa_executable_symbol_t symbol, void *handles);
hsa_status_t collect_code_symbol(hsa_code_object_t object, hsa_code_symbol_t symbol, void *handles);
hsa_status_t collect_loaded_object(hsa_executable_t executable, hsa_loaded_code_object_t object,
				   void *handles);

#endif
