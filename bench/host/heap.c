/*
 * Wraps malloc and its relatives. A runtime's calls are counted and go to glibc. The simulator's
 * are served from a mapping of their own, so that its memory can be told from the runtime's.
 */
#include "wrappers.h"

#include <errno.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HEAP_BYTES (16ULL << 30)

/* glibc's allocator, under the names that it keeps for wrappers. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static uintptr_t heap;
static atomic_size_t heap_used;

/* A shared mapping never merges with its neighbours. The raw call passes the simulator by. */
__attribute__((constructor)) static void map_heap(void)
{
	heap = syscall(SYS_mmap, NULL, HEAP_BYTES, PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
	if ((void *)heap == MAP_FAILED)
		abort();
}

bool is_unmetered_heap(uintptr_t address)
{
	return heap && address - heap < HEAP_BYTES;
}

/* Nothing is used twice, so each block starts as zeros. Its size lies just before it. */
static void *take(size_t alignment, size_t size)
{
	size_t needed = sizeof(size_t) + alignment + size;
	size_t offset = atomic_fetch_add(&heap_used, needed);

	if (size > HEAP_BYTES || offset + needed > HEAP_BYTES)
		abort();

	size_t *block = (size_t *)((heap + offset + sizeof(size_t) + alignment) & -alignment);

	block[-1] = size;
	return block;
}

void *unmetered_allocate(size_t size)
{
	return take(alignof(max_align_t), size);
}

static bool count_if_metered(void)
{
	if (unmetered)
		return false;
	atomic_fetch_add_explicit(&tally.allocations, 1, memory_order_relaxed);
	return true;
}

static void *wrap_malloc(size_t size)
{
	return count_if_metered() ? __libc_malloc(size) : unmetered_allocate(size);
}
EXPORT_AS(malloc, wrap_malloc);

static void *wrap_calloc(size_t count, size_t size)
{
	return count_if_metered() ? __libc_calloc(count, size) : unmetered_allocate(count * size);
}
EXPORT_AS(calloc, wrap_calloc);

static void *wrap_memalign(size_t alignment, size_t size)
{
	return count_if_metered() ? __libc_memalign(alignment, size) : take(alignment, size);
}
EXPORT_AS(memalign, wrap_memalign);
EXPORT_AS(aligned_alloc, wrap_memalign);

static int wrap_posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = wrap_memalign(alignment, size);
	return *block ? 0 : ENOMEM;
}
EXPORT_AS(posix_memalign, wrap_posix_memalign);

static void *wrap_realloc(void *block, size_t size)
{
	if (!block)
		return wrap_malloc(size);
	count_if_metered();
	if (!is_unmetered_heap((uintptr_t)block))
		return __libc_realloc(block, size);

	size_t old_size = ((size_t *)block)[-1];

	return size <= old_size ? block : memcpy(unmetered_allocate(size), block, old_size);
}
EXPORT_AS(realloc, wrap_realloc);

static void wrap_free(void *block)
{
	if (!is_unmetered_heap((uintptr_t)block))
		__libc_free(block);
}
EXPORT_AS(free, wrap_free);
