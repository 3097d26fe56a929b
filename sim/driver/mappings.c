/* Adds entries to a page table and takes them out, for KFD's ioctls and for GEM_VA. */
#include "driver/objects.h"
#include "gpu/aql.h"
#include "gpu/caches.h"
#include "gpu/cores.h"

#include <stdlib.h>

struct mapping *mapping_add(struct ranges *table, uint64_t address, uint64_t size,
			    struct mapping like)
{
	struct mapping *mapping = must(malloc(sizeof(*mapping)));

	*mapping = like;
	table_lock();
	ranges_insert(table, address, address + size, mapping);
	table_unlock();
	return mapping;
}

void mapping_remove(struct device *device, struct ranges *table, struct range *range)
{
	struct mapping *mapping = range->item;

	if (device)
		scratch_unmapped(device, range->start, range->end);
	table_lock();
	ranges_remove(table, range);
	table_unlock();
	if (device) {
		cores_forget_translations();
		cache_drop(device, mapping);
	}
	/* GEM_VA, unlike KFD, unmaps what a queue holds. The last such queue frees the entry. */
	mapping->object = NULL;
	if (!mapping->queue_count)
		free(mapping);
}

void mapping_release_for_queue(struct mapping *mapping)
{
	if (mapping && --mapping->queue_count == 0 && !mapping->object)
		free(mapping);
}
