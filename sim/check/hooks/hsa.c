/* The calls by which a program allocates and copies through the HSA API and hsalite/launch.h. */
#include "check/hooks/hook.h"

#define LAUNCH_HOST_MEMORY 0 /* the one kind of launch.h that is promised to start as zeros */

/* Agents, regions, pools and signals are structs of one 64-bit member, and are passed like one. */
typedef uint64_t handle;

HOOK(hsa_memory_allocate, handle region, size_t size, void **address)
{
	return note_allocation(THIS_CALL, REAL(hsa_memory_allocate)(region, size, address), address,
			       (struct new_buffer){ .size = size });
}

HOOK(hsa_amd_memory_pool_allocate, handle pool, size_t size, uint32_t flags, void **address)
{
	return note_allocation(THIS_CALL,
			       REAL(hsa_amd_memory_pool_allocate)(pool, size, flags, address),
			       address, (struct new_buffer){ .size = size });
}

HOOK(hsalite_allocate, void *gpu, int kind, size_t size, void **address)
{
	const struct new_buffer buffer = { .size = size,
					   .is_on_device = kind != LAUNCH_HOST_MEMORY,
					   .starts_defined = kind == LAUNCH_HOST_MEMORY };

	return note_allocation(THIS_CALL, REAL(hsalite_allocate)(gpu, kind, size, address), address,
			       buffer);
}

HOOK(hsa_memory_free, void *address)
{
	const uint64_t name = begin_release(THIS_CALL, address);

	return note_release(THIS_CALL, REAL(hsa_memory_free)(address), address, name);
}

HOOK(hsa_amd_memory_pool_free, void *address)
{
	const uint64_t name = begin_release(THIS_CALL, address);

	return note_release(THIS_CALL, REAL(hsa_amd_memory_pool_free)(address), address, name);
}

HOOK(hsa_memory_copy, void *to, const void *from, size_t size)
{
	return note_copy(THIS_CALL, REAL(hsa_memory_copy)(to, from, size), to, from, size, true);
}

HOOK(hsa_amd_memory_async_copy, void *to, handle to_agent, const void *from, handle from_agent,
     size_t size, uint32_t dependency_count, const handle *dependencies, handle completion)
{
	const status result = REAL(hsa_amd_memory_async_copy)(
		to, to_agent, from, from_agent, size, dependency_count, dependencies, completion);

	return note_copy(THIS_CALL, result, to, from, size, false);
}
