/* dmabufs, GEM handles and second processes for the raw client, by the book. */
#ifndef TESTS_SIM_DRIVER_SHARING_H
#define TESTS_SIM_DRIVER_SHARING_H

#include "client.h"

#include <fcntl.h>
#include <libdrm/amdgpu_drm.h>

/* Newer than some distributions' headers (Linux 7.3, uapi kfd_ioctl.h and amdgpu_drm.h). */
struct export_args {
	uint64_t handle;
	uint32_t flags, fd;
};
#define EXPORT_DMABUF _IOWR('K', 0x24, struct export_args)

struct long_va_args {
	uint32_t handle, pad, operation, flags;
	uint64_t address, offset, size, point;
	uint32_t syncobj, input_count;
	uint64_t inputs;
};
#define LONG_GEM_VA DRM_IOWR(DRM_COMMAND_BASE + DRM_AMDGPU_GEM_VA, struct long_va_args)

#define READ_ONLY AMDGPU_VM_PAGE_READABLE
#define READ_WRITE (AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE)

/* Returns the errno. */
int try_drm(int fd, unsigned long request, void *args);
#define DRM(fd, name, args) require(try_drm(fd, DRM_IOCTL_##name, args), #name)

int export_buffer(struct buffer buffer);

/* A dmabuf that is all that is left of its buffer. */
int new_dmabuf(const struct gpu *gpu, size_t size, uint32_t flags);

/* Through KFD, at new addresses, and mapped on that GPU. */
struct buffer import_buffer(const struct gpu *gpu, int dmabuf, size_t size);
uint32_t *map_dmabuf(int dmabuf, size_t size);

uint32_t gem_import(int render, int dmabuf);
void gem_close(int render, uint32_t handle);
uint64_t gem_offset(int render, uint32_t handle);

/* These two ask for no timeline point, like ROCr up to 7.2. The first returns the errno. */
int try_gem_map(int render, uint32_t handle, void *address, uint64_t offset, uint64_t size,
		uint32_t flags);
void *gem_map(int render, uint32_t handle, size_t size, uint32_t flags);
void gem_unmap(int render, uint32_t handle, void *address);

uint32_t new_syncobj(int render);

/* Returns the errno. */
int try_timeline_wait(int render, uint32_t syncobj, uint64_t point, uint32_t flags,
		      int64_t deadline);

/* Starts a child that has opened the driver anew, and returns a socket to it. */
int start_peer(void (*work)(int socket));
void await_peer(void);

/* Each message may carry a descriptor, and -1 is none. */
void send_message(int socket, int fd);
int receive_message(int socket);

void store_into(struct queue *queue, void *word, uint32_t value);
uint64_t free_vram(void);

#endif
