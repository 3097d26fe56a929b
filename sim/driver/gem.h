/*
 * What an open render node holds: GEM handles, a page table and sync objects. The handlers take the
 * arguments of the ioctl that they are named after. Locking is as driver/process.h says.
 */
#ifndef SIM_DRIVER_GEM_H
#define SIM_DRIVER_GEM_H

#include "driver/objects.h"

#include <amdgpu_drm.h>

/* Handles count from 1, and the tables of numbers from 0. */
#define FIRST_HANDLE 1

struct client {
	struct client *next;
	const struct file *file;
	struct device *device;
	struct numbers handles;	 /* of struct handle */
	struct ranges by_serial; /* the same, by their objects */
	struct numbers syncobjs;
	struct ranges page_table; /* unless KFD has acquired the file, which makes it the GPU's */
};

struct handle {
	uint32_t number;
	struct object *object;
	struct ranges mappings; /* of struct mapping, as in the page table */

	/* On another GPU than its owner, a dmabuf is a new buffer that has the same pages. */
	bool is_proxy;
	struct metadata *proxy_metadata;
};

static inline bool client_is_acquired(const struct client *client)
{
	return client->device->render == client->file;
}

/* gem.c. The first makes a client if the file has none. */
struct client *client_of(const struct file *file);
struct handle *handle_of(const struct client *client, uint32_t number); /* logs a miss */
struct handle *handle_for(const struct client *client, const struct object *object);
int gem_create(struct client *client, union drm_amdgpu_gem_create *args);
int gem_close(struct client *client, struct drm_gem_close *args);
int gem_mmap(struct client *client, union drm_amdgpu_gem_mmap *args);
int gem_wait_idle(struct client *client, union drm_amdgpu_gem_wait_idle *args);
int gem_metadata(struct client *client, struct drm_amdgpu_gem_metadata *args);
int gem_op(struct client *client, struct drm_amdgpu_gem_op *args);
int prime_handle_to_fd(struct client *client, struct drm_prime_handle *args);
int prime_fd_to_handle(struct client *client, struct drm_prime_handle *args);

/* Linux 7.3, uapi amdgpu_drm.h. Earlier kernels and headers end before the point. */
struct gem_va_args {
	uint32_t handle, pad, operation, flags;
	uint64_t address, offset, size;
	uint64_t point;
	uint32_t syncobj, input_count;
	uint64_t inputs;
};
static_assert(sizeof(struct gem_va_args) == 64, "drm_amdgpu_gem_va");

/* gem_va.c */
int gem_va(struct client *client, struct gem_va_args *args);
void gem_unmap_all(struct client *client, struct handle *handle);
int gem_hand_table_to_kfd(const struct file *file);

/* syncobj.c. A job is an update of the page table, and job 0 is done. Waits drop the lock. */
struct syncobj *syncobj_of(const struct client *client, uint32_t number); /* logs a miss */
void syncobj_submit(struct syncobj *syncobj, uint64_t point, uint64_t job);
int syncobj_await_inputs(struct client *client, uint64_t numbers, uint32_t count);
int syncobj_create(struct client *client, struct drm_syncobj_create *args);
int syncobj_destroy(struct client *client, struct drm_syncobj_destroy *args);
int syncobj_wait(struct client *client, struct drm_syncobj_wait *args);
int syncobj_reset(struct client *client, struct drm_syncobj_array *args);
int syncobj_signal(struct client *client, struct drm_syncobj_array *args);
int syncobj_timeline_wait(struct client *client, struct drm_syncobj_timeline_wait *args);
int syncobj_timeline_signal(struct client *client, struct drm_syncobj_timeline_array *args);
int syncobj_query(struct client *client, struct drm_syncobj_timeline_array *args);

#endif
