/* GEM handles, with the checks of Linux's drm_gem.c, drm_prime.c and amdgpu/amdgpu_gem.c. */
#include "driver/gem.h"

#include "driver/dmabuf.h"
#include "driver/files.h"
#include "driver/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

static_assert(sizeof(struct metadata) == sizeof(((struct drm_amdgpu_gem_metadata *)0)->data),
	      "drm_amdgpu_gem_metadata");

struct client *client_of(const struct file *file)
{
	struct client *client = process->clients;

	while (client && client->file != file)
		client = client->next;
	if (client)
		return client;
	client = must(calloc(1, sizeof(*client)));
	client->file = file;
	client->device = &process->devices[file->gpu - run_machine()->gpus];
	client->next = process->clients;
	process->clients = client;
	return client;
}

struct handle *handle_of(const struct client *client, uint32_t number)
{
	struct handle *handle = numbers_find(&client->handles, number - FIRST_HANDLE);

	if (!handle)
		explain(RULE_GEM_HANDLE, "this open file of GPU %u has no GEM handle %u",
			client->device->index, number);
	return handle;
}

static struct range *entry_for(const struct client *client, const struct object *object)
{
	return ranges_find(&client->by_serial, object->serial, object->serial + 1);
}

struct handle *handle_for(const struct client *client, const struct object *object)
{
	const struct range *entry = entry_for(client, object);

	return entry ? entry->item : NULL;
}

/* Takes over the caller's hold on the object. */
static uint32_t handle_create(struct client *client, struct object *object)
{
	struct handle *handle = must(calloc(1, sizeof(*handle)));

	handle->object = object;
	handle->is_proxy = object->owner != client->device;
	handle->number = FIRST_HANDLE + numbers_add(&client->handles, handle);
	ranges_insert(&client->by_serial, object->serial, object->serial + 1, handle);
	return handle->number;
}

static uint64_t settable_flags(void)
{
	uint64_t flags = GEM_CPU_ACCESS | GEM_NO_CPU_ACCESS | GEM_WRITE_COMBINED | GEM_CLEARED |
			 GEM_ONE_VM | GEM_EXPLICIT_SYNC | GEM_DISCARDABLE;

	return is_linux_7_3() ? flags | GEM_WIPED | GEM_ANY_COHERENCE : flags;
}

int gem_create(struct client *client, union drm_amdgpu_gem_create *args)
{
	uint64_t domains = args->in.domains;
	struct object *object;
	int error;

	if (args->in.domain_flags & ~settable_flags())
		return refuse(EINVAL, NO_RULE, "a program cannot set the buffer flags " HEX,
			      (uint64_t)args->in.domain_flags & ~settable_flags());
	if (!domains || (domains & ~(AMDGPU_GEM_DOMAIN_VRAM | AMDGPU_GEM_DOMAIN_GTT)))
		return refuse(EINVAL, NO_RULE, "domains other than VRAM and GTT are not modelled");
	object = object_create(client->device,
			       domains & AMDGPU_GEM_DOMAIN_VRAM ? ALLOC_VRAM : ALLOC_GTT,
			       args->in.domain_flags);
	error = object_take_pages(object, whole_pages(args->in.bo_size));
	if (error) {
		object_release(object);
		return error;
	}
	memset(args, 0, sizeof(*args));
	args->out.handle = handle_create(client, object);
	return 0;
}

int gem_close(struct client *client, struct drm_gem_close *args)
{
	struct handle *handle = handle_of(client, args->handle);

	if (!handle)
		return -EINVAL;
	gem_unmap_all(client, handle);
	ranges_remove(&client->by_serial, entry_for(client, handle->object));
	numbers_remove(&client->handles, handle->number - FIRST_HANDLE);
	object_release(handle->object);
	free(handle->proxy_metadata);
	free(handle);
	return 0;
}

int gem_mmap(struct client *client, union drm_amdgpu_gem_mmap *args)
{
	const struct handle *handle = handle_of(client, args->in.handle);

	args->out.addr_ptr = 0;
	if (!handle)
		return -ENOENT;
	if (!handle->is_proxy && (handle->object->gem_flags & GEM_NO_CPU_ACCESS))
		return refuse(EPERM, RULE_MMAP_FILE, "the buffer was created with NO_CPU_ACCESS");
	args->out.addr_ptr = object_offset(handle->object);
	return 0;
}

/* Only command submission, which is not modelled, would keep a buffer busy. */
int gem_wait_idle(struct client *client, union drm_amdgpu_gem_wait_idle *args)
{
	if (!handle_of(client, args->in.handle))
		return -ENOENT;
	memset(args, 0, sizeof(*args));
	return 0;
}

int gem_metadata(struct client *client, struct drm_amdgpu_gem_metadata *args)
{
	struct handle *handle = handle_of(client, args->handle);
	struct metadata metadata;

	if (!handle)
		return -ENOENT;
	if (handle->is_proxy && !handle->proxy_metadata)
		handle->proxy_metadata = must(calloc(1, sizeof(metadata)));
	if (handle->is_proxy)
		metadata = *handle->proxy_metadata;
	else
		metadata_read(handle->object, &metadata);
	if (args->op == AMDGPU_GEM_METADATA_OP_GET_METADATA)
		memcpy(&args->data, &metadata, offsetof(struct metadata, words) + metadata.size);
	if (args->op != AMDGPU_GEM_METADATA_OP_SET_METADATA)
		return 0;
	if (args->data.data_size_bytes > sizeof(metadata.words))
		return refuse(EINVAL, NO_RULE, "a buffer has at most %zu bytes of metadata",
			      sizeof(metadata.words));
	memcpy(&metadata, &args->data, sizeof(metadata));
	if (!handle->is_proxy)
		return metadata_write(handle->object, &metadata);
	*handle->proxy_metadata = metadata;
	return 0;
}

int gem_op(struct client *client, struct drm_amdgpu_gem_op *args)
{
	const struct handle *handle = handle_of(client, args->handle);
	struct drm_amdgpu_gem_create_in info = { .alignment = host_page(),
						 .domains = AMDGPU_GEM_DOMAIN_GTT };

	if (!handle)
		return -ENOENT;
	if (args->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
		return refuse(EINVAL, NO_RULE, "GEM_OP %u is not modelled", args->op);
	info.bo_size = handle->object->own.size;
	info.domain_flags = handle->object->gem_flags;
	if (handle->is_proxy)
		info.domain_flags &= GEM_WRITE_COMBINED | GEM_ANY_COHERENCE;
	else if (handle->object->kind == ALLOC_VRAM)
		info.domains = AMDGPU_GEM_DOMAIN_VRAM;
	return copy_to_user(args->value, &info, sizeof(info));
}

int prime_handle_to_fd(struct client *client, struct drm_prime_handle *args)
{
	const struct handle *handle;
	int fd;

	if (args->flags & ~(O_CLOEXEC | O_RDWR))
		return refuse(EINVAL, NO_RULE, "an export takes only DRM_CLOEXEC and DRM_RDWR");
	handle = handle_of(client, args->handle);
	fd = handle ? dmabuf_export(handle->object, (int)args->flags) : -ENOENT;
	if (fd < 0)
		return fd;
	args->fd = fd;
	return 0;
}

/* The kernel does not count imports: one close ends the handle for all of them. */
int prime_fd_to_handle(struct client *client, struct drm_prime_handle *args)
{
	const struct handle *handle;
	struct object *object;
	int error = dmabuf_import(args->fd, &object);

	if (error)
		return error;
	handle = handle_for(client, object);
	if (handle) {
		LOG("the buffer has GEM handle %u already", handle->number);
		args->handle = handle->number;
		object_release(object);
		return 0;
	}
	object_attach(object, client->device);
	args->handle = handle_create(client, object);
	return 0;
}
