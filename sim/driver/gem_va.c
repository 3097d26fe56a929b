/* Maps GEM handles into their file's page table (Linux, amdgpu/amdgpu_gem.c and amdgpu_vm.c). */
#include "driver/gem.h"
#include "driver/memory.h"

#define HOLE_END (-GPU_ADDRESS_END)
#define RESERVED_IN_LINUX_6_1 (2ULL << 20)		/* at either end */
#define RESERVED_TOP ((4ULL << 20) + FIRST_GPU_ADDRESS) /* later */
#define NOALLOC (1U << 9)				/* AMDGPU_VM_PAGE_NOALLOC */
#define NEVER UINT64_MAX				/* as a job */

static struct ranges *table_of(struct client *client)
{
	return client_is_acquired(client) ? &client->device->page_table : &client->page_table;
}

int gem_hand_table_to_kfd(const struct file *file)
{
	struct client *client = client_of(file);

	if (client->page_table.root && is_linux_6_1())
		return refuse(EINVAL, RULE_SETUP_ORDER, "the render node has mappings already");
	table_lock();
	client->device->page_table = client->page_table;
	table_unlock();
	client->page_table = (struct ranges){ 0 };
	return 0;
}

static int check_arguments(const struct gem_va_args *args)
{
	const uint32_t known = AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE |
			       AMDGPU_VM_PAGE_WRITEABLE | AMDGPU_VM_PAGE_EXECUTABLE |
			       AMDGPU_VM_MTYPE_MASK | NOALLOC;
	uint64_t bottom = is_linux_6_1() ? RESERVED_IN_LINUX_6_1 : FIRST_GPU_ADDRESS;
	uint64_t top = args->address < HOLE_END
			       ? GPU_ADDRESS_END
			       : -(is_linux_6_1() ? RESERVED_IN_LINUX_6_1 : RESERVED_TOP);

	if (args->address < bottom || args->address >= top || args->size > top - args->address)
		return refuse(EINVAL, NO_RULE,
			      "%" PRIu64 " bytes at " HEX " are not in a GPU's address space",
			      args->size, args->address);
	if (args->flags & ~known)
		return refuse(EINVAL, NO_RULE, "the flags 0x%x are unknown, or not modelled",
			      args->flags & ~known);
	if (args->operation != AMDGPU_VA_OP_MAP && args->operation != AMDGPU_VA_OP_UNMAP)
		return refuse(EINVAL, NO_RULE, "operation %u is unknown, or not modelled",
			      args->operation);
	if ((args->flags & AMDGPU_VM_DELAY_UPDATE) && args->syncobj)
		return refuse(EINVAL, NO_RULE, "a delayed update has no timeline point");
	return 0;
}

static uint32_t rights_of(uint32_t flags)
{
	return (flags & AMDGPU_VM_PAGE_WRITEABLE ? ALLOC_WRITABLE : 0) |
	       (flags & AMDGPU_VM_PAGE_EXECUTABLE ? ALLOC_EXECUTABLE : 0) |
	       ((flags & AMDGPU_VM_MTYPE_MASK) == AMDGPU_VM_MTYPE_UC ? ALLOC_UNCACHED : 0);
}

/* An update of a buffer writes all of its entries, also those that were put off. */
static void write_delayed_entries(const struct handle *handle, uint64_t job)
{
	table_lock();
	for (const struct range *range = ranges_find(&handle->mappings, 0, UINT64_MAX); range;
	     range = ranges_next(range, 0, UINT64_MAX))
		if (((struct mapping *)range->item)->job == NEVER)
			((struct mapping *)range->item)->job = job;
	table_unlock();
}

static int handle_map(struct client *client, struct handle *handle, const struct gem_va_args *args,
		      uint64_t job)
{
	uint64_t address = args->address, size = args->size, whole = handle->object->own.size;
	const struct range *other = ranges_find(table_of(client), address, address + size);
	const struct mapping mapping = { .object = handle->object,
					 .offset = args->offset,
					 .flags = rights_of(args->flags),
					 .unreadable = !(args->flags & AMDGPU_VM_PAGE_READABLE),
					 .by_gem = true,
					 .job = NEVER };

	if (!size || (address | args->offset | size) % PAGE || args->offset > whole ||
	    size > whole - args->offset)
		return refuse(EINVAL, NO_RULE,
			      "%" PRIu64 " bytes from offset " HEX " at " HEX
			      " are not whole pages of a buffer of %" PRIu64 " bytes",
			      size, args->offset, address, whole);
	if (other)
		return refuse(EINVAL, RULE_TEARDOWN,
			      "the mapping at " HEX " overlaps the one at " HEX, address,
			      other->start);
	if (client_is_acquired(client))
		check_reservation(client->device, address, size);
	else
		explain(RULE_GEM_VA,
			"the mapping at " HEX " goes to a file that KFD did not acquire", address);
	ranges_insert(&handle->mappings, address, address + size,
		      mapping_add(table_of(client), address, size, mapping));
	if (!(args->flags & AMDGPU_VM_DELAY_UPDATE))
		write_delayed_entries(handle, job);
	return 0;
}

static void unmap_entry(struct client *client, struct handle *handle, struct range *entry)
{
	mapping_remove(client_is_acquired(client) ? client->device : NULL, table_of(client),
		       ranges_find(table_of(client), entry->start, entry->end));
	ranges_remove(&handle->mappings, entry);
}

/* The size plays no part: a mapping goes as a whole. */
static int handle_unmap(struct client *client, struct handle *handle, uint64_t address)
{
	struct range *entry = ranges_find(&handle->mappings, address, address + 1);

	if (!entry || address - entry->start >= PAGE)
		return refuse(ENOENT, RULE_GEM_HANDLE, "no mapping of GEM handle %u starts at " HEX,
			      handle->number, address);
	unmap_entry(client, handle, entry);
	return 0;
}

void gem_unmap_all(struct client *client, struct handle *handle)
{
	while (handle->mappings.root) {
		explain(RULE_GEM_HANDLE, "closing GEM handle %u ends its mapping at " HEX,
			handle->number, handle->mappings.root->start);
		unmap_entry(client, handle, handle->mappings.root);
	}
}

int gem_va(struct client *client, struct gem_va_args *args)
{
	struct syncobj *syncobj = NULL;
	struct handle *handle;
	uint64_t job = 0;
	int error;

	if (!is_linux_7_3()) {
		if (args->syncobj)
			EXPLAIN_ONCE(RULE_GEM_VA, "this kernel ignores GEM_VA's timeline point");
		args->syncobj = args->input_count = 0;
	}
	error = check_arguments(args);
	if (error)
		return error;
	handle = handle_of(client, args->handle);
	error = handle ? syncobj_await_inputs(client, args->inputs, args->input_count) : -ENOENT;
	if (error)
		return error;
	if (args->syncobj) {
		syncobj = syncobj_of(client, args->syncobj);
		if (!syncobj)
			return -ENOENT;
		/* AMD's runtime up to 7.2 asks for no point, so it has nothing to wait for. */
		if (varies(VARY_LATE_TABLES))
			job = ++client->device->table_jobs;
	}
	if (args->operation == AMDGPU_VA_OP_MAP)
		error = handle_map(client, handle, args, job);
	else
		error = handle_unmap(client, handle, args->address);
	if (!error && syncobj)
		syncobj_submit(syncobj, args->point, job);
	return error;
}
