/*
 * The C library as it is on a host whose pages are larger than this one's: what it says their size
 * is, and where it puts mappings. Its own allocations keep the real size, since it makes them
 * without passing through here.
 */
#include "libc/hooks.h"
#include "report/run.h"

#include <sys/mman.h>
#include <sys/shm.h> /* declares __getpagesize */
#include <unistd.h>

/* A sanitizer asks before it can run instrumented code, and must hear the truth. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* 0 if the pages are the real ones. */
static size_t large_page(void)
{
	/* An allocator may ask before there is an environment that names the machine. */
	const struct machine *machine = environ ? run_machine() : NULL;

	return machine && machine->large_pages ? LARGE_HOST_PAGE : 0;
}

bool pages_take(const void *address, size_t *size)
{
	size_t page = large_page();

	if (!page)
		return true;
	*size += -*size % page;
	return (uintptr_t)address % page == 0 || !with_errno(-EINVAL);
}

void *pages_map(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
	char *start = NEXT(mmap)(address, size, protection, flags, fd, offset), *room;
	size_t page = large_page(), before;

	if (!page || start == MAP_FAILED || (uintptr_t)start % page == 0)
		return start;
	NEXT(munmap)(start, size);
	room = NEXT(mmap)(NULL, size + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
			  -1, 0);
	if (room == MAP_FAILED)
		return room;
	before = -(uintptr_t)room % page;
	if (before)
		NEXT(munmap)(room, before);
	NEXT(munmap)(room + before + size, page - before);
	return NEXT(mmap)(room + before, size, protection, flags | MAP_FIXED, fd, offset);
}

#ifndef SANITIZED
/* These go by the C library's other names: dlsym allocates, and allocators call them. */
static int hook_getpagesize(void)
{
	return large_page() ? (int)large_page() : __getpagesize();
}
EXPORT_AS(getpagesize, hook_getpagesize);

static long hook_sysconf(int name)
{
	return name == _SC_PAGESIZE ? hook_getpagesize() : __sysconf(name);
}
EXPORT_AS(sysconf, hook_sysconf);
#endif
