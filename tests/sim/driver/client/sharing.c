/* dmabufs, GEM handles and second processes, by the book. */
#include "sharing.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

int try_drm(int fd, unsigned long request, void *args)
{
	return ioctl(fd, request, args) == 0 ? 0 : errno;
}

int export_buffer(struct buffer buffer)
{
	struct export_args args = { buffer.handle, O_CLOEXEC, 0 };

	require(try_call(EXPORT_DMABUF, &args), "EXPORT_DMABUF");
	return (int)args.fd;
}

int new_dmabuf(const struct gpu *gpu, size_t size, uint32_t flags)
{
	struct buffer buffer = allocate_at(gpu, NULL, size, flags);
	int dmabuf = export_buffer(buffer);

	free_buffer(buffer);
	return dmabuf;
}

struct buffer import_buffer(const struct gpu *gpu, int dmabuf, size_t size)
{
	struct kfd_ioctl_import_dmabuf_args args = { (uintptr_t)reserve(size), 0, gpu->id, dmabuf };
	struct buffer buffer;

	CALL(IMPORT_DMABUF, &args);
	buffer = (struct buffer){ (void *)args.va_addr, size, args.handle, 0 };
	map_on(buffer, gpu);
	return buffer;
}

uint32_t *map_dmabuf(int dmabuf, size_t size)
{
	void *at = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, dmabuf, 0);

	require(at == MAP_FAILED ? errno : 0, "mmap");
	return at;
}

uint32_t gem_import(int render, int dmabuf)
{
	struct drm_prime_handle args = { .fd = dmabuf };

	DRM(render, PRIME_FD_TO_HANDLE, &args);
	return args.handle;
}

void gem_close(int render, uint32_t handle)
{
	DRM(render, GEM_CLOSE, &(struct drm_gem_close){ .handle = handle });
}

uint64_t gem_offset(int render, uint32_t handle)
{
	union drm_amdgpu_gem_mmap args = { .in.handle = handle };

	DRM(render, AMDGPU_GEM_MMAP, &args);
	return args.out.addr_ptr;
}

int try_gem_map(int render, uint32_t handle, void *address, uint64_t offset, uint64_t size,
		uint32_t flags)
{
	struct drm_amdgpu_gem_va args = { .handle = handle,
					  .operation = AMDGPU_VA_OP_MAP,
					  .flags = flags,
					  .va_address = (uintptr_t)address,
					  .offset_in_bo = offset,
					  .map_size = size };

	return try_drm(render, DRM_IOCTL_AMDGPU_GEM_VA, &args);
}

void *gem_map(int render, uint32_t handle, size_t size, uint32_t flags)
{
	void *address = reserve(size);

	require(try_gem_map(render, handle, address, 0, size, flags), "GEM_VA");
	return address;
}

void gem_unmap(int render, uint32_t handle, void *address)
{
	struct drm_amdgpu_gem_va args = { .handle = handle,
					  .operation = AMDGPU_VA_OP_UNMAP,
					  .va_address = (uintptr_t)address };

	DRM(render, AMDGPU_GEM_VA, &args);
}

uint32_t new_syncobj(int render)
{
	struct drm_syncobj_create args = { 0 };

	DRM(render, SYNCOBJ_CREATE, &args);
	return args.handle;
}

int try_timeline_wait(int render, uint32_t syncobj, uint64_t point, uint32_t flags,
		      int64_t deadline)
{
	struct drm_syncobj_timeline_wait args = { .handles = (uintptr_t)&syncobj,
						  .points = (uintptr_t)&point,
						  .timeout_nsec = deadline,
						  .count_handles = 1,
						  .flags = flags };

	return try_drm(render, DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT, &args);
}

int start_peer(void (*work)(int socket))
{
	int ends[2];
	pid_t child;

	require(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) ? errno : 0, "socketpair");
	child = fork();
	require(child < 0 ? errno : 0, "fork");
	close(ends[child != 0]);
	if (child)
		return ends[0];
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	open_driver();
	work(ends[1]);
	_exit(0);
}

void await_peer(void)
{
	int status = -1;

	wait(&status);
	expect(status, 0, "the other process's status");
}

union control {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

void send_message(int socket, int fd)
{
	union control control = { .header = { .cmsg_len = CMSG_LEN(sizeof(fd)),
					      .cmsg_level = SOL_SOCKET,
					      .cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &(struct iovec){ (char[]){ 0 }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = fd < 0 ? 0 : sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	require(sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? errno : 0, "sendmsg");
}

int receive_message(int socket)
{
	union control control;
	struct msghdr message = { .msg_iov = &(struct iovec){ (char[]){ 0 }, 1 },
				  .msg_iovlen = 1,
				  .msg_control = &control,
				  .msg_controllen = sizeof(control) };
	int fd = -1;

	if (recvmsg(socket, &message, 0) != 1)
		give_up("the other process has gone");
	if (message.msg_controllen)
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

void store_into(struct queue *queue, void *word, uint32_t value)
{
	hsa_kernel_dispatch_packet_t packet = dispatch_of(queue, "store.kd", word, value);

	run(queue, &packet);
}

uint64_t free_vram(void)
{
	struct kfd_ioctl_get_available_memory_args args = { .gpu_id = GPU0->id };

	CALL(AVAILABLE_MEMORY, &args);
	return args.available;
}
