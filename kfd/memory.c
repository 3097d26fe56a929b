/* Creates driver buffers: reserve an address, allocate, map for the CPU, map on GPUs. */
#include "kfd/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kfd/host_limits.h"

#define MAX_BUFFER_SIZE ((size_t)1 << 47)

static const struct kfd_node *nearest_cpus[KFD_MAX_DEVICES];
static bool (*reclaimer)(const struct kfd_device *device);

void kfd_set_nearest_cpu(const struct kfd_device *device, const struct kfd_node *cpu)
{
	nearest_cpus[__builtin_ctzll(device->bit)] = cpu;
}

void kfd_set_reclaimer(bool (*reclaim)(const struct kfd_device *device))
{
	reclaimer = reclaim;
}

bool kfd_reclaim(const struct kfd_device *device)
{
	return reclaimer && reclaimer(device);
}

static size_t alignment_for(size_t size)
{
	size_t alignment = kfd_page_size();

	while (alignment < KFD_LARGE_PAGE_SIZE && alignment * 2 <= size)
		alignment *= 2;
	return alignment;
}

static bool makes_host_pages(const struct kfd_buffer_request *request)
{
	return (request->flags & KFD_ALLOC_USERPTR) && !request->host_pages;
}

static bool is_registers(const struct kfd_buffer_request *request)
{
	return request->flags & (KFD_ALLOC_DOORBELL | KFD_ALLOC_REGISTERS);
}

/* A shared mapping never merges with another, so even the smallest needs an entry of its own. */
static bool has_too_many_mappings(void)
{
	void *probe = mmap(NULL, 1, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return probe == MAP_FAILED || munmap(probe, 1);
}

static int fail_to_mmap(size_t size)
{
	int error = errno;
	const char *remedy =
		has_too_many_mappings()
			? "Raise the sysctl vm.max_map_count; a buffer takes two mappings"
			: "Free some of the host's memory";

	return kfd_fail(ENOMEM, "mmap of %zu bytes failed (%s)\n%s", size, strerror(error),
			remedy_for_memory(size + KFD_LARGE_PAGE_SIZE, remedy));
}

/*
 * NUMA balancing unmaps pages that have no policy, to see who uses them, and each time that stops
 * all our queues. Any policy will prevent it, so this is done even where we have no preference.
 */
static void bind_to_cpu(const struct kfd_buffer *buffer, const struct kfd_node *cpu)
{
	unsigned long nodes = cpu && cpu->number < 8 * sizeof(nodes) ? 1UL << cpu->number : 0;

	if (!nodes || syscall(SYS_mbind, buffer->address, buffer->size, MPOL_PREFERRED, &nodes,
			      8 * sizeof(nodes) + 1, 0))
		syscall(SYS_mbind, buffer->address, buffer->size, MPOL_LOCAL, NULL, 0, 0);
}

/*
 * A fork makes private pages copy-on-write, and that too stops all our queues. So a child either
 * shares the pages, or gets blank ones, on which calls that cannot fail do no harm.
 */
static int make_host_pages(struct kfd_buffer *buffer, const struct kfd_buffer_request *request)
{
	int sharing = request->is_inherited ? MAP_SHARED : MAP_PRIVATE;

	if (mmap(buffer->address, buffer->size, PROT_READ | PROT_WRITE,
		 sharing | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		return fail_to_mmap(buffer->size);

	/* The rest are hints, and a sandbox may forbid them. They must precede the first touch. */
	if (!request->is_inherited)
		madvise(buffer->address, buffer->size, MADV_WIPEONFORK);
	if (buffer->size >= KFD_LARGE_PAGE_SIZE)
		madvise(buffer->address, buffer->size, MADV_HUGEPAGE);
	bind_to_cpu(buffer, request->near ? request->near
					  : nearest_cpus[__builtin_ctzll(request->device->bit)]);
	return 0;
}

/*
 * The runtime picks a buffer's GPU address. Taking it from mmap keeps it clear of every host
 * address, and of every other buffer. The slack for alignment leaves at least a page at the end.
 */
int kfd_buffer_reserve(struct kfd_buffer *buffer, const struct kfd_buffer_request *request)
{
	*buffer = (struct kfd_buffer){ 0 };
	if (request->size == 0 || request->size > MAX_BUFFER_SIZE)
		return kfd_fail(EINVAL, "no buffer can have that size");

	size_t size = round_up(request->size, kfd_page_size());
	size_t alignment = alignment_for(size);
	void *start = mmap(NULL, size + alignment, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (start == MAP_FAILED)
		return fail_to_mmap(size);
	*buffer = (struct kfd_buffer){
		.address = (void *)round_up((uintptr_t)start, alignment),
		.size = size,
		.reservation = { start, size + alignment },
	};
	return makes_host_pages(request) ? make_host_pages(buffer, request) : 0;
}

/* VRAM that the CPU cannot reach is still mapped, without access: a debugger reads it that way. */
static int map_for_cpu(struct kfd_buffer *buffer, const struct kfd_buffer_request *request,
		       uint64_t offset)
{
	bool is_private = (request->flags & KFD_ALLOC_VRAM) && !(request->flags & KFD_ALLOC_PUBLIC);
	int fd = is_registers(request) ? kfd_descriptor() : request->device->render_fd;

	if (request->flags & KFD_ALLOC_DOORBELL)
		offset = request->doorbell_offset;
	if (mmap(buffer->address, buffer->size, is_private ? PROT_NONE : PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, fd, (off_t)offset) == MAP_FAILED)
		return fail_to_mmap(buffer->size);
	madvise(buffer->address, buffer->size, MADV_DONTFORK);
	return 0;
}

int kfd_buffer_back(struct kfd_buffer *buffer, const struct kfd_buffer_request *request)
{
	bool is_userptr = request->flags & KFD_ALLOC_USERPTR;
	struct kfd_alloc_args args = {
		.va_addr = (uintptr_t)buffer->address,
		.size = buffer->size,
		.gpu_id = request->device->node->gpu_id,
		.flags = request->flags | KFD_ALLOC_WRITABLE,
	};

	if (!is_registers(request))
		args.flags |= KFD_ALLOC_EXECUTABLE;
	if (is_userptr)
		args.mmap_offset =
			request->host_pages ? (uintptr_t)request->host_pages : args.va_addr;

	int error = kfd_call(ALLOC_MEMORY_OF_GPU, &args);

	if (error)
		return error;
	buffer->handle = args.handle;
	return is_userptr ? 0 : map_for_cpu(buffer, request, args.mmap_offset);
}

static int try_to_create(struct kfd_buffer *buffer, const struct kfd_buffer_request *request)
{
	int error = kfd_buffer_reserve(buffer, request);

	if (!error)
		error = kfd_buffer_back(buffer, request);
	if (!error)
		error = kfd_buffer_map_on(buffer, request->map_on);
	if (error)
		kfd_buffer_destroy(buffer);
	return error;
}

int kfd_buffer_create(struct kfd_buffer *buffer, const struct kfd_buffer_request *request)
{
	int error = try_to_create(buffer, request);

	if (error == -ENOMEM && !request->reclaims_nothing &&
	    kfd_reclaim(request->flags & KFD_ALLOC_VRAM ? request->device : NULL))
		error = try_to_create(buffer, request);
	return error;
}

int kfd_buffer_create_on(struct kfd_buffer *buffer, const struct kfd_device *device, size_t size,
			 uint32_t flags)
{
	struct kfd_buffer_request request = { device, size, flags, .map_on = device->bit };

	return kfd_buffer_create(buffer, &request);
}

/*
 * Maps the buffer on some devices, or unmaps it. The driver counts its progress in `n_success`,
 * which lets it resume after EINTR and tells us how far it got before a real failure.
 */
static int change_mapping(struct kfd_buffer *buffer, kfd_device_set devices, bool map)
{
	uint32_t ids[KFD_MAX_DEVICES];
	struct kfd_map_args args = { .handle = buffer->handle,
				     .device_ids_array_ptr = (uintptr_t)ids };

	if (!devices)
		return 0;
	for (kfd_device_set rest = devices; rest; rest &= rest - 1)
		ids[args.n_devices++] = kfd_first_device(rest)->node->gpu_id;

	int error =
		map ? kfd_call(MAP_MEMORY_TO_GPU, &args) : kfd_call(UNMAP_MEMORY_FROM_GPU, &args);

	for (uint32_t i = 0; i < args.n_success && devices; i++, devices &= devices - 1)
		buffer->mapped_on ^= kfd_first_device(devices)->bit;
	return error;
}

int kfd_buffer_map_on(struct kfd_buffer *buffer, kfd_device_set devices)
{
	int error = change_mapping(buffer, devices & ~buffer->mapped_on, true);

	return error ? error : change_mapping(buffer, buffer->mapped_on & ~devices, false);
}

void kfd_buffer_destroy(struct kfd_buffer *buffer)
{
	struct kfd_free_args args = { buffer->handle };

	/*
	 * If the driver keeps the buffer, its address must stay taken, or the next one would clash.
	 */
	bool is_released = !buffer->handle || (kfd_buffer_map_on(buffer, 0) == 0 &&
					       kfd_call(FREE_MEMORY_OF_GPU, &args) == 0);

	if (buffer->reservation.start && is_released)
		munmap(buffer->reservation.start, buffer->reservation.size);
	*buffer = (struct kfd_buffer){ 0 };
}

/* For VRAM the kernel ends up in amdgpu_ttm_access_memory (Linux, amdgpu/amdgpu_ttm.c). */
bool kfd_peek(void *copy, const void *address, size_t size)
{
	int fd = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	ssize_t done = TEMP_FAILURE_RETRY(pread(fd, copy, size, (off_t)(uintptr_t)address));

	close(fd);
	return done == (ssize_t)size;
}
