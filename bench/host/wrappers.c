/* Wraps the calls that reach the driver or sysfs, and notices the simulator's threads. */
#include "wrappers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define LONGEST_CLOCK_READ_NS 4000
#define MAX_BUFFERS (1 << 20)
#define MAX_SIMULATOR_THREADS 1024

struct tally tally;
_Thread_local int unmetered;

static struct {
	__typeof__(ioctl) *ioctl;
	__typeof__(mmap) *mmap;
	__typeof__(openat) *openat;
	__typeof__(fopen) *fopen;
	__typeof__(opendir) *opendir;
	__typeof__(pthread_setname_np) *pthread_setname_np;
} next;

/* By the low half of the driver's handle, which counts a GPU's buffers from zero. */
static struct buffer {
	int64_t size;
	bool mapped;
} *buffers;

/* The address of this thread's last allocation, if that was of GTT. */
static _Thread_local uintptr_t newest_gtt;

static _Atomic uintptr_t simulator_stacks[MAX_SIMULATOR_THREADS];
static atomic_size_t simulator_threads;

/* Runs before the constructors of the libraries, which may call a wrapper. */
static void find_next_functions(void)
{
	next.ioctl = dlsym(RTLD_NEXT, "ioctl");
	next.mmap = dlsym(RTLD_NEXT, "mmap");
	next.openat = dlsym(RTLD_NEXT, "openat");
	next.fopen = dlsym(RTLD_NEXT, "fopen");
	next.opendir = dlsym(RTLD_NEXT, "opendir");
	next.pthread_setname_np = dlsym(RTLD_NEXT, "pthread_setname_np");
}
__attribute__((used, section(".preinit_array"))) static void (*preinit)(void) = find_next_functions;

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The driver */

struct moment {
	int64_t wall_ns, cpu_ns;
};

static struct moment enter_driver(void)
{
	struct moment now;

	unmetered++;
	now.wall_ns = read_clock(CLOCK_MONOTONIC);
	now.cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	return now;
}

/*
 * Reading a CPU clock is a system call, which can take longer than the runtime's own work. One
 * read's worth falls between the two readings, and one outside them. The wall clock is cheap, and
 * gives the latter, unless the thread has left the CPU meanwhile. Then the last figure stands in.
 */
static void leave_driver(struct moment entered)
{
	static _Thread_local int64_t one_read_ns;
	int64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - entered.cpu_ns;
	int64_t outside_ns = read_clock(CLOCK_MONOTONIC) - entered.wall_ns - cpu_ns;

	if (outside_ns > 0 && outside_ns < LONGEST_CLOCK_READ_NS)
		one_read_ns = outside_ns;
	tally.driver_ns += cpu_ns - one_read_ns;
	tally.timing_ns += 2 * one_read_ns;
	unmetered--;
}

static struct buffer *buffer_of(uint64_t handle)
{
	/* The first allocation is made by hsa_init, before a runtime has a second thread. */
	if (!buffers)
		buffers = unmetered_allocate(MAX_BUFFERS * sizeof(*buffers));
	return &buffers[handle % MAX_BUFFERS];
}

static void set_mapped(uint64_t handle, bool mapped)
{
	struct buffer *buffer = buffer_of(handle);

	tally.gpu_bytes += (mapped - buffer->mapped) * buffer->size;
	buffer->mapped = mapped;
}

static bool grants_access(const struct kfd_ioctl_svm_args *range)
{
	for (uint32_t i = 0; range->op == KFD_IOCTL_SVM_OP_SET_ATTR && i < range->nattr; i++)
		if (range->attrs[i].type == KFD_IOCTL_SVM_ATTR_ACCESS ||
		    range->attrs[i].type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE)
			return true;
	return false;
}

/* Memory reaches a GPU as a mapped buffer, or as a range of shared virtual memory. */
static void follow_gpu_memory(unsigned int number, const void *argument)
{
	const struct kfd_ioctl_alloc_memory_of_gpu_args *allocation = argument;
	const struct kfd_ioctl_map_memory_to_gpu_args *mapping = argument;
	const struct kfd_ioctl_unmap_memory_from_gpu_args *unmapping = argument;
	const struct kfd_ioctl_svm_args *range = argument;

	if (number == _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU))
		*buffer_of(allocation->handle) =
			(struct buffer){ (int64_t)allocation->size, false };
	else if (number == _IOC_NR(AMDKFD_IOC_MAP_MEMORY_TO_GPU))
		set_mapped(mapping->handle, true);
	else if (number == _IOC_NR(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU))
		set_mapped(unmapping->handle, false);
	else if (number == _IOC_NR(AMDKFD_IOC_SVM) && grants_access(range))
		tally.gpu_bytes += (int64_t)range->size;
}

/*
 * A real driver has to have every page of host memory before a GPU maps it (Linux, init_user_pages
 * in amdgpu_amdkfd_gpuvm.c). The simulator leaves each to its first use, which would hide the cost
 * of large buffers and add to that of launches. GTT has no pages here until it is mapped.
 */
static void fault_in_host_pages(const struct kfd_ioctl_alloc_memory_of_gpu_args *allocation)
{
	if (allocation->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR)
		madvise((void *)allocation->mmap_offset, allocation->size, MADV_POPULATE_WRITE);
	newest_gtt = allocation->flags & KFD_IOC_ALLOC_MEM_FLAGS_GTT ? allocation->va_addr : 0;
}

static int wrap_ioctl(int fd, unsigned long request, ...)
{
	bool is_kfd = _IOC_TYPE(request) == AMDKFD_IOCTL_BASE;
	va_list arguments;

	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	if (unmetered)
		return next.ioctl(fd, request, argument);

	struct moment entered = enter_driver();

	/* Counted on the way in, since a wait may never return. */
	tally.ioctls += is_kfd;
	tally.waits += is_kfd && _IOC_NR(request) == _IOC_NR(AMDKFD_IOC_WAIT_EVENTS);
	tally.drm_ioctls += _IOC_TYPE(request) == DRM_IOCTL_BASE;

	if (is_kfd && _IOC_NR(request) == _IOC_NR(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU))
		fault_in_host_pages(argument);

	int result = next.ioctl(fd, request, argument);

	if (is_kfd && result == 0)
		follow_gpu_memory(_IOC_NR(request), argument);
	leave_driver(entered);
	return result;
}
EXPORT_AS(ioctl, wrap_ioctl);

/* The only files that a runtime maps as shared are the driver's. */
static void *wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (unmetered || (flags & (MAP_SHARED | MAP_ANONYMOUS)) != MAP_SHARED)
		return next.mmap(address, size, protection, flags, fd, offset);
	if (address && (uintptr_t)address == newest_gtt)
		flags |= MAP_POPULATE;

	struct moment entered = enter_driver();
	void *result = next.mmap(address, size, protection, flags, fd, offset);

	leave_driver(entered);
	return result;
}
EXPORT_AS(mmap, wrap_mmap);
EXPORT_AS(mmap64, wrap_mmap);

/* Files */

static void count_path(const char *path)
{
	tally.sysfs_opens += !unmetered && starts_with(path, "/sys/");
}

static int open_file(int folder, const char *path, int flags, va_list arguments)
{
	bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = creates ? va_arg(arguments, mode_t) : 0;

	/* A runtime that names a file relative to a folder has that folder open in sysfs. */
	count_path(folder == AT_FDCWD || path[0] == '/' ? path : "/sys/");
	if (unmetered || !(starts_with(path, "/dev/kfd") || starts_with(path, "/dev/dri/")))
		return next.openat(folder, path, flags, mode);

	struct moment entered = enter_driver();
	int result = next.openat(folder, path, flags, mode);

	leave_driver(entered);
	return result;
}

static int wrap_openat(int folder, const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);
	int result = open_file(folder, path, flags, arguments);
	va_end(arguments);
	return result;
}
EXPORT_AS(openat, wrap_openat);
EXPORT_AS(openat64, wrap_openat);

static int wrap_open(const char *path, int flags, ...)
{
	va_list arguments;

	va_start(arguments, flags);
	int result = open_file(AT_FDCWD, path, flags, arguments);
	va_end(arguments);
	return result;
}
EXPORT_AS(open, wrap_open);
EXPORT_AS(open64, wrap_open);
EXPORT_AS(__open_2, wrap_open);
EXPORT_AS(__open64_2, wrap_open);

static FILE *wrap_fopen(const char *path, const char *mode)
{
	count_path(path);
	return next.fopen(path, mode);
}
EXPORT_AS(fopen, wrap_fopen);
EXPORT_AS(fopen64, wrap_fopen);

static DIR *wrap_opendir(const char *path)
{
	count_path(path);
	return next.opendir(path);
}
EXPORT_AS(opendir, wrap_opendir);

/* The simulator's threads, each of which begins by naming itself */

static int wrap_pthread_setname_np(pthread_t thread, const char *name)
{
	if (starts_with(name, "sim-") && pthread_equal(thread, pthread_self())) {
		unmetered++;
		simulator_stacks[simulator_threads++ % MAX_SIMULATOR_THREADS] =
			(uintptr_t)__builtin_frame_address(0);
	}
	return next.pthread_setname_np(thread, name);
}
EXPORT_AS(pthread_setname_np, wrap_pthread_setname_np);

bool holds_simulator_stack(uintptr_t start, uintptr_t end)
{
	for (size_t i = 0; i < simulator_threads && i < MAX_SIMULATOR_THREADS; i++)
		if (start <= simulator_stacks[i] && simulator_stacks[i] < end)
			return true;
	return false;
}
