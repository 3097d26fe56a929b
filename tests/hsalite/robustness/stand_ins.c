/*
 * What the library calls in place of the C library. The test links a copy of libhsalite.a in which
 * each of these names has been given the prefix `stand_in_`, so the calls of the simulator and of
 * the test itself never come here. A stand-in fails when it is told to, and keeps the ledger.
 */
#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hsalite/robustness/inject.h"
#include "hsalite/robustness/ledger.h"
#include "hsalite/robustness/trial.h"
#include "kfd/abi.h"

/* CMakeLists.txt takes the names from these lines. The prototype is the real function's. */
#define STAND_IN(type, name, ...)         \
	__typeof__(name) stand_in_##name; \
	type stand_in_##name(__VA_ARGS__)

/* The format is the library's, whose own call the compiler has checked. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

#define NO_MEMORY() must_fail(CALL_ALLOCATE, __func__, ENOMEM)
#define NO_DESCRIPTOR() must_fail(CALL_OPEN, __func__, EMFILE)
#define UNREADABLE() must_fail(CALL_READ, __func__, EIO)

/* The heap */

static void *note_block(void *block)
{
	if (block)
		ledger_add(HEAP_BLOCK, (uintptr_t)block, 1);
	return block;
}

static void forget_block(void *block)
{
	if (block && !ledger_remove(HEAP_BLOCK, (uintptr_t)block, 1))
		trial_fail("the library frees a block twice, or one from a function that has no "
			   "stand-in");
}

STAND_IN(void *, malloc, size_t size)
{
	return NO_MEMORY() ? NULL : note_block(malloc(size));
}

STAND_IN(void *, calloc, size_t count, size_t size)
{
	return NO_MEMORY() ? NULL : note_block(calloc(count, size));
}

STAND_IN(void *, aligned_alloc, size_t alignment, size_t size)
{
	return NO_MEMORY() ? NULL : note_block(aligned_alloc(alignment, size));
}

STAND_IN(void *, reallocarray, void *block, size_t count, size_t size)
{
	if (NO_MEMORY())
		return NULL;
	forget_block(block);
	return note_block(reallocarray(block, count, size));
}

STAND_IN(void *, realloc, void *block, size_t size)
{
	return stand_in_reallocarray(block, 1, size);
}

STAND_IN(char *, strdup, const char *text)
{
	return NO_MEMORY() ? NULL : note_block(strdup(text));
}

STAND_IN(int, vasprintf, char **text, const char *format, va_list arguments)
{
	int length = NO_MEMORY() ? -1 : vasprintf(text, format, arguments);

	if (length >= 0)
		note_block(*text);
	return length;
}

STAND_IN(int, asprintf, char **text, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	int length = stand_in_vasprintf(text, format, arguments);

	va_end(arguments);
	return length;
}

/* What _FORTIFY_SOURCE makes of those two. Without it, they are not declared. */
#if __USE_FORTIFY_LEVEL > 0
STAND_IN(int, __vasprintf_chk, char **text, int level, const char *format, va_list arguments)
{
	(void)level;
	return stand_in_vasprintf(text, format, arguments);
}

STAND_IN(int, __asprintf_chk, char **text, int level, const char *format, ...)
{
	va_list arguments;

	(void)level;
	va_start(arguments, format);
	int length = stand_in_vasprintf(text, format, arguments);

	va_end(arguments);
	return length;
}
#endif

STAND_IN(void, free, void *block)
{
	forget_block(block);
	free(block);
}

/* Functions that allocate for themselves */

STAND_IN(void *, tsearch, const void *key, void **root, int (*compare)(const void *, const void *))
{
	return NO_MEMORY() ? NULL : tsearch(key, root, compare);
}

STAND_IN(Elf *, elf_memory, char *image, size_t size)
{
	return NO_MEMORY() ? NULL : note_block(elf_memory(image, size));
}

STAND_IN(Elf *, elf_begin, int fd, Elf_Cmd command, Elf *archive)
{
	return NO_MEMORY() ? NULL : note_block(elf_begin(fd, command, archive));
}

STAND_IN(int, elf_end, Elf *elf)
{
	forget_block(elf);
	return elf_end(elf);
}

/* Mappings */

static size_t in_whole_pages(size_t size)
{
	return size + -size % (size_t)getpagesize();
}

/* A fixed mapping lies within one that the ledger has already. */
STAND_IN(void *, mmap, void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	if (must_fail(CALL_MMAP, __func__, ENOMEM))
		return MAP_FAILED;

	void *start = mmap(address, size, protection, flags, fd, offset);

	if (start != MAP_FAILED && !(flags & MAP_FIXED))
		ledger_add(MAPPED_BYTE, (uintptr_t)start, in_whole_pages(size));
	return start;
}

STAND_IN(int, munmap, void *address, size_t size)
{
	ledger_remove(MAPPED_BYTE, (uintptr_t)address, in_whole_pages(size));
	return munmap(address, size);
}

/* Files */

static int note_descriptor(int fd)
{
	if (fd >= 0)
		ledger_add(DESCRIPTOR, (uint64_t)fd, 1);
	return fd;
}

STAND_IN(int, open, const char *path, int flags, ...)
{
	return NO_DESCRIPTOR() ? -1 : note_descriptor(open(path, flags, 0666));
}

STAND_IN(int, eventfd, unsigned int count, int flags)
{
	return NO_DESCRIPTOR() ? -1 : note_descriptor(eventfd(count, flags));
}

STAND_IN(int, pipe2, int ends[2], int flags)
{
	if (NO_DESCRIPTOR() || pipe2(ends, flags) != 0)
		return -1;
	note_descriptor(ends[0]);
	note_descriptor(ends[1]);
	return 0;
}

/* The library's commands all take an int, or nothing. */
STAND_IN(int, fcntl, int fd, int command, ...)
{
	va_list rest;

	va_start(rest, command);
	int argument = va_arg(rest, int);

	va_end(rest);
	if (command != F_DUPFD_CLOEXEC)
		return fcntl(fd, command, argument);
	return NO_DESCRIPTOR() ? -1 : note_descriptor(fcntl(fd, command, argument));
}

STAND_IN(int, socket, int domain, int type, int protocol)
{
	return NO_DESCRIPTOR() ? -1 : note_descriptor(socket(domain, type, protocol));
}

STAND_IN(ssize_t, recvmsg, int fd, struct msghdr *message, int flags)
{
	ssize_t size = recvmsg(fd, message, flags);

	for (struct cmsghdr *header = size < 0 ? NULL : CMSG_FIRSTHDR(message); header;
	     header = CMSG_NXTHDR(message, header)) {
		int received;

		if (header->cmsg_type != SCM_RIGHTS)
			continue;
		memcpy(&received, CMSG_DATA(header), sizeof(received));
		note_descriptor(received);
	}
	return size;
}

STAND_IN(int, close, int fd)
{
	if (fd >= 0 && !ledger_remove(DESCRIPTOR, (uint64_t)fd, 1))
		trial_fail("the library closes a descriptor twice, or one from a function that has "
			   "no stand-in");
	return close(fd);
}

/* Only files have read errors. */
STAND_IN(ssize_t, read, int fd, void *bytes, size_t size)
{
	struct stat file;

	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && UNREADABLE())
		return -1;
	return read(fd, bytes, size);
}

STAND_IN(ssize_t, pread, int fd, void *bytes, size_t size, off_t offset)
{
	return UNREADABLE() ? -1 : pread(fd, bytes, size, offset);
}

STAND_IN(int, fstat, int fd, struct stat *file)
{
	return UNREADABLE() ? -1 : fstat(fd, file);
}

/* Threads */

STAND_IN(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
	 void *(*run)(void *), void *argument)
{
	if (must_fail(CALL_THREAD, __func__, EAGAIN))
		return EAGAIN;

	int error = pthread_create(thread, attributes, run, argument);

	if (!error)
		ledger_add(THREAD, (uint64_t)*thread, 1);
	return error;
}

STAND_IN(int, pthread_join, pthread_t thread, void **result)
{
	CHECK(ledger_remove(THREAD, (uint64_t)thread, 1));
	return pthread_join(thread, result);
}

/* The driver */

/* Linux, uapi/linux/kfd_ioctl.h. The operation is the second word of the arguments. */
#define DBG_TRAP 0x26
#define DBG_TRAP_DISABLE 1

#define FIELD(arguments, name, field) (((struct kfd_##name##_args *)(arguments))->field)

/* What is given back leaves the ledger first, since another thread may get its id at once. */
static bool refuses(unsigned long request, void *arguments)
{
	char name[16];

	snprintf(name, sizeof(name), "ioctl %#lx", _IOC_NR(request));
	switch (request) {
	case KFD_SET_EVENT:
	case DRM_IOCTL_GEM_CLOSE:
	case DRM_IOCTL_SYNCOBJ_DESTROY:
		/* For a live object Linux has no error to give, and nothing else could wake. */
		return must_fail(CALL_RELEASE, name, EINTR);
	case KFD_DESTROY_EVENT:
		ledger_remove(DRIVER_EVENT, FIELD(arguments, id, id), 1);
		return must_fail(CALL_RELEASE, name, ENOMEM);
	case KFD_DESTROY_QUEUE:
		ledger_remove(DRIVER_QUEUE, FIELD(arguments, id, id), 1);
		return false;
	case KFD_UNMAP_MEMORY_FROM_GPU:
	case KFD_FREE_MEMORY_OF_GPU: {
		uint64_t handle = FIELD(arguments, free, handle); /* first in both */
		bool is_refused = must_fail(CALL_RELEASE, name, ENOMEM);

		if (is_refused)
			ledger_excuse_buffer(handle);
		else if (request == KFD_FREE_MEMORY_OF_GPU)
			ledger_remove(DRIVER_BUFFER, handle, 1);
		return is_refused;
	}
	default:
		/* Nor has it one for a debugger that leaves (kfd_dbg_trap_disable). */
		if (_IOC_NR(request) == DBG_TRAP && ((uint32_t *)arguments)[1] == DBG_TRAP_DISABLE)
			return must_fail(CALL_RELEASE, name, EINTR);
		return must_fail(CALL_IOCTL, name, ENOMEM);
	}
}

STAND_IN(int, ioctl, int fd, unsigned long request, ...)
{
	va_list rest;

	va_start(rest, request);
	void *arguments = va_arg(rest, void *);

	va_end(rest);
	if (refuses(request, arguments))
		return -1;

	int result = ioctl(fd, request, arguments);

	if (result < 0)
		return result;
	if (request == KFD_ALLOC_MEMORY_OF_GPU)
		ledger_add_buffer(FIELD(arguments, alloc, handle),
				  FIELD(arguments, alloc, va_addr));
	if (request == KFD_IMPORT_DMABUF)
		ledger_add_buffer(FIELD(arguments, import, handle),
				  FIELD(arguments, import, va_addr));
	if (request == KFD_EXPORT_DMABUF)
		note_descriptor((int)FIELD(arguments, export, dmabuf_fd));
	if (request == KFD_CREATE_EVENT)
		ledger_add(DRIVER_EVENT, FIELD(arguments, create_event, event_id), 1);
	if (request == KFD_CREATE_QUEUE)
		ledger_add(DRIVER_QUEUE, FIELD(arguments, create_queue, queue_id), 1);
	/* A queue that does not let go in time is destroyed even so (Linux, pqm_destroy_queue). */
	if (request == KFD_DESTROY_QUEUE && must_fail(CALL_RELEASE, "DESTROY_QUEUE", ETIME))
		return -1;
	return result;
}
