/* The life of buffer objects (Linux, amdgpu/amdgpu_amdkfd_gpuvm.c). */
#include "driver/objects.h"

#include "driver/budget.h"
#include "driver/dmabuf.h"
#include "driver/memory.h"
#include "gpu/code.h"

#include <stdlib.h>

#define JUNK_BYTES (256 * 1024ULL)     /* more would undo the sparseness */
#define FIRST_MMAP_OFFSET (1ULL << 32) /* DRM_FILE_PAGE_OFFSET_START */

static struct range *entry_of(const struct ranges *set, uint64_t serial)
{
	return ranges_find(set, serial, serial + 1);
}

static void object_destroy(struct object *object)
{
	if (object->is_counted)
		budget_account(object, -1);
	host_untrack(&object->own);
	if (object->own.view)
		backing_release(&object->own);
	if (object->share)
		share_destroy(object);
	hdp_forget(object);
	ranges_remove(&process->objects, entry_of(&process->objects, object->serial));
	free(object);
}

/* Nothing tells when the last descriptor or mapping of an object goes, so it is asked in turn. */
static void collect_next_orphan(void)
{
	struct range *orphan = ranges_find(&process->orphans, process->next_orphan, UINT64_MAX);

	process->next_orphan = orphan ? orphan->end : 0;
	if (orphan && !share_is_in_use(orphan->item)) {
		object_destroy(orphan->item);
		ranges_remove(&process->orphans, orphan);
	}
}

static void collect_all_orphans(void)
{
	process->next_orphan = 0;
	do
		collect_next_orphan();
	while (process->next_orphan);
}

struct object *object_create(struct device *owner, uint32_t kind, uint32_t gem_flags)
{
	struct object *object = must(malloc(sizeof(*object)));

	/* Two for each new object, so that orphans cannot pile up. */
	collect_next_orphan();
	collect_next_orphan();
	*object = (struct object){ .serial = process->objects.insertions,
				   .owner = owner,
				   .kind = kind,
				   .gem_flags = gem_flags,
				   .memory = &object->own,
				   .holders = 1 };
	ranges_insert(&process->objects, object->serial, object->serial + 1, object);
	return object;
}

void object_hold(struct object *object)
{
	if (object->holders++ == 0)
		ranges_remove(&process->orphans, entry_of(&process->orphans, object->serial));
}

void object_release(struct object *object)
{
	if (--object->holders)
		return;
	if (!object->share || !share_is_in_use(object)) {
		object_destroy(object);
		return;
	}
	LOG("a buffer of %" PRIu64 " bytes lives on in a dmabuf, a mapping or another process",
	    object->own.size);
	ranges_insert(&process->orphans, object->serial, object->serial + 1, object);
}

static int find_room(const struct object *object, uint64_t size)
{
	if (size == 0)
		return refuse(EINVAL, NO_RULE, "a buffer cannot be empty");
	if (size > budget_room(object))
		collect_all_orphans();
	return size > budget_room(object) ? budget_refuse(object) : 0;
}

int object_take_pages(struct object *object, uint64_t size)
{
	int error = find_room(object, size);

	if (error)
		return error;
	if (!backing_allocate(&object->own, size))
		return -ENOMEM;
	if (object->kind == ALLOC_VRAM && varies(VARY_JUNK))
		fill_with_junk(object->own.view, smaller(size, JUNK_BYTES));
	if (object->is_counted)
		budget_account(object, 1);
	return 0;
}

int object_take_user_pages(struct object *object, uint64_t address, uint64_t size)
{
	int error = find_room(object, size);

	if (error)
		return error;
	if (!address || address % host_page())
		return refuse(EINVAL, NO_RULE, "user memory at " HEX " starts no page", address);
	if (svm_overlaps(address, size))
		return refuse(EADDRINUSE, RULE_LOCKING, "user memory at " HEX " is an SVM range",
			      address);
	error = host_pin_error(address, size);
	if (error)
		return refuse(error, RULE_LOCKING,
			      "user memory at " HEX " is not mapped and writable", address);
	object->own = (struct memory){ .size = size, .host = (uint8_t *)address };
	host_track(&object->own);
	evictions_log_numa(address, size);
	budget_account(object, 1);
	return 0;
}

int object_take_registers(struct object *object, uint64_t size)
{
	bool doorbells = object->kind == ALLOC_DOORBELL;

	object->memory = (doorbells ? device_doorbells : device_registers)(object->owner);
	if (!object->memory)
		return -ENOMEM;
	if (size != object->memory->size)
		return refuse(EINVAL, doorbells ? RULE_DOORBELL : NO_RULE,
			      "these registers take %" PRIu64 " bytes", object->memory->size);
	if (!doorbells && host_page() > PAGE)
		return refuse(ENOMEM, NO_RULE, "the HDP's registers cannot be had in large pages");
	return 0;
}

/* Where KFD's MAP would fail, a dmabuf leaves the VRAM (Linux, amdgpu_dma_buf_map). */
void object_attach(struct object *object, const struct device *device)
{
	if (object_is_in_system(object) || (device->gpu->peers & device_bit(object->owner)))
		return;
	LOG("GPU %u has no link to the memory of GPU %u, so the buffer moves to system memory",
	    device->index, object->owner->index);
	table_lock();
	object->moved_to_system = true;
	table_unlock();
}

uint64_t object_offset(const struct object *object)
{
	if (object->kind == ALLOC_MMIO)
		return (uint64_t)object->owner->gpu->gpu_id << MMAP_GPU_SHIFT;
	return FIRST_MMAP_OFFSET + object->serial * host_page();
}

struct object *object_at_offset(uint64_t mmap_offset)
{
	const struct range *entry =
		entry_of(&process->objects, (mmap_offset - FIRST_MMAP_OFFSET) / host_page());

	return entry ? entry->item : NULL;
}

void lose_vram(const struct device *device)
{
	for (const struct range *entry = ranges_find(&process->objects, 0, UINT64_MAX); entry;
	     entry = ranges_next(entry, 0, UINT64_MAX)) {
		const struct object *object = entry->item;

		if (object->owner == device && object->kind == ALLOC_VRAM &&
		    !object->moved_to_system)
			backing_discard(object->memory);
	}
}

int available_memory(struct gpu_value_args *args)
{
	const struct device *device = device_of(args->gpu_id);

	if (!device)
		return -EINVAL;
	collect_all_orphans();
	args->value = budget_available_vram(device);
	return 0;
}
