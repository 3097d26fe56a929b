/* Tells those who have asked that an allocation is about to be freed. */
#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/memory/allocation.h"

static hsa_status_t farewell_insert(struct farewell **link, struct farewell farewell)
{
	struct farewell *added = malloc(sizeof(*added));

	if (!added)
		return fail_for_memory("watch an allocation");
	*added = farewell;
	added->next = *link;
	*link = added;
	return HSA_STATUS_SUCCESS;
}

/* The runtime's own come first, since one of the program's may leave by an exception. */
hsa_status_t farewell_add(struct allocation *allocation, struct farewell farewell)
{
	return farewell_insert(&allocation->farewells, farewell);
}

/* As in ROCr, the program's are called in the order in which they were registered. */
static hsa_status_t farewell_append(struct allocation *allocation, struct farewell farewell)
{
	struct farewell **link = &allocation->farewells;

	while (*link)
		link = &(*link)->next;
	return farewell_insert(link, farewell);
}

struct parting {
	struct allocation *allocation;
	bool holds_runtime; /* or a callback could shut it down under the allocation */
};

static void end_parting(const struct parting *parting)
{
	allocation_destroy(parting->allocation);
	if (parting->holds_runtime)
		runtime_release();
}

void allocation_destroy_after_farewells(struct allocation *allocation)
{
	CLEANUP(end_parting)
	const struct parting parting = { allocation, runtime_retain("hsa_amd_memory_pool_free") ==
							     HSA_STATUS_SUCCESS };

	for (const struct farewell *each = allocation->farewells; each; each = each->next)
		each->callback(each->address, each->data);
}

static hsa_status_t find_in_pool(const void *address, struct allocation **allocation)
{
	*allocation = registry_find(&allocations, (uintptr_t)address);
	if (*allocation && (*allocation)->type == HSA_EXT_POINTER_TYPE_HSA &&
	    !(*allocation)->is_own)
		return HSA_STATUS_SUCCESS;
	return fail(
		HSA_STATUS_ERROR_INVALID_ALLOCATION,
		"no deallocation callback can be at %p: it is not in memory that the program has allocated from a pool",
		address);
}

hsa_status_t hsa_amd_register_deallocation_callback(void *ptr,
						    hsa_amd_deallocation_callback_t callback,
						    void *user_data)
{
	struct allocation *allocation;

	REQUIRE_INIT();
	REQUIRE_POINTER(ptr);
	REQUIRE_POINTER(callback);
	lock_acquire(&memory_lock);
	hsa_status_t status = find_in_pool(ptr, &allocation);

	if (status == HSA_STATUS_SUCCESS)
		status = farewell_append(allocation,
					 (struct farewell){ NULL, ptr, callback, user_data });
	lock_release(&memory_lock);
	return status;
}

/* Tells whether there were any. */
static bool drop_farewells(struct allocation *allocation, const void *address,
			   hsa_amd_deallocation_callback_t callback)
{
	bool had_any = false;

	for (struct farewell **link = &allocation->farewells, *farewell; (farewell = *link);) {
		if (farewell->address != address || farewell->callback != callback) {
			link = &farewell->next;
			continue;
		}
		*link = farewell->next;
		free(farewell);
		had_any = true;
	}
	return had_any;
}

hsa_status_t hsa_amd_deregister_deallocation_callback(void *ptr,
						      hsa_amd_deallocation_callback_t callback)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(ptr);
	REQUIRE_POINTER(callback);
	lock_acquire(&memory_lock);
	struct allocation *allocation = registry_find(&allocations, (uintptr_t)ptr);
	bool had_any = allocation && drop_farewells(allocation, ptr, callback);

	lock_release(&memory_lock);
	REQUIRE(had_any, "callback", "have been registered at `ptr`");
	return HSA_STATUS_SUCCESS;
}
