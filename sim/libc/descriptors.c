/*
 * The C library's functions on descriptors and mappings. Calls on a simulated device go to the
 * driver, which also hears of every change to the address space, as a kernel's would.
 */
#include "check/buffers.h"
#include "driver/files.h"
#include "libc/hooks.h"
#include "report/run.h"

#include <linux/dma-buf.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static int hook_ioctl(int fd, unsigned long request, ...)
{
	const struct file *file = file_of(fd);
	va_list arguments;
	void *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (file)
		return with_errno(file_ioctl(file, request, argument));
	if (_IOC_TYPE(request) == DMA_BUF_BASE && is_dmabuf(fd))
		return with_errno(dmabuf_ioctl(request, argument));
	return NEXT(ioctl)(fd, request, argument);
}
EXPORT_AS(ioctl, hook_ioctl);

static void *map(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	const struct file *file = flags & MAP_ANONYMOUS ? NULL : file_of(fd);
	bool maps_dmabuf = !(flags & MAP_ANONYMOUS) && !file && is_dmabuf(fd);
	struct mmap_call call = { size, protection, flags, fd, offset, NULL, false, false };
	enum watch watched =
		host_change_begin(address, flags & MAP_FIXED ? size : 0, file || maps_dmabuf);
	int refusal = file ? file_mmap(file, &call) : maps_dmabuf ? dmabuf_mmap(&call) : 0;
	void *result = MAP_FAILED;

	if (!with_errno(refusal))
		result = pages_map(address, size, call.protection, flags, call.fd, call.offset);
	if (watched && result != MAP_FAILED)
		host_mapped(result, &call);
	if (call.closes_fd)
		close(call.fd);
	host_change_end(watched);
	return result;
}

static void *hook_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (!pages_take(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE) ? address : NULL, &size) ||
	    !pages_take((void *)offset, &size))
		return MAP_FAILED;
	return map(address, size, protection, flags, fd, offset);
}
EXPORT_AS(mmap, hook_mmap);
EXPORT_AS(mmap64, hook_mmap);

static int hook_munmap(void *address, size_t size)
{
	enum watch watched;
	int result;

	if (!pages_take(address, &size))
		return -1;
	watched = host_change_begin(address, size, false);
	result = NEXT(munmap)(address, size);
	if (watched && result == 0)
		host_unmapped(address, size);
	host_change_end(watched);
	if (result == 0)
		buffers_unmapped((uintptr_t)address, (uintptr_t)address + size);
	return result;
}
EXPORT_AS(munmap, hook_munmap);

static int hook_mprotect(void *address, size_t size, int protection)
{
	enum watch watched;
	int result;

	if (!pages_take(address, &size))
		return -1;
	watched = host_change_begin(address, size, false);
	result = NEXT(mprotect)(address, size, protection);
	if (watched && result == 0)
		host_protected(address, size, protection);
	host_change_end(watched);
	return result;
}
EXPORT_AS(mprotect, hook_mprotect);

static off_t hook_lseek(int fd, off_t offset, int whence)
{
	off_t result;

	if (!is_dmabuf(fd))
		return NEXT(lseek)(fd, offset, whence);
	result = dmabuf_seek(fd, offset, whence);
	return result < 0 ? with_errno((int)result) : result;
}
EXPORT_AS(lseek, hook_lseek);
EXPORT_AS(lseek64, hook_lseek);

bool read_is_denied(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_mode == (S_IFREG | DENIED_MODE) &&
	       status.st_size == 0;
}

/* The files of a hidden GPU are empty, so only a read that finds nothing needs a closer look. */
static ssize_t hook_read(int fd, void *buffer, size_t size)
{
	ssize_t result = NEXT(read)(fd, buffer, size);

	return result == 0 && read_is_denied(fd) ? with_errno(-EPERM) : result;
}
EXPORT_AS(read, hook_read);

static ssize_t hook_read_chk(int fd, void *buffer, size_t size, size_t capacity)
{
	if (size > capacity)
		__builtin_trap();
	return hook_read(fd, buffer, size);
}
EXPORT_AS(__read_chk, hook_read_chk);
