/* Keeps freed buffers, up to a number and a total size. The oldest go first. */
#include "runtime/memory/buffer_cache.h"

#include <string.h>

#include "runtime/base/locks.h"
#include "runtime/base/settings.h"

#define MAX_BUFFERS 64
#define MAX_TOTAL_SIZE ((size_t)16 << 20)

static struct lock lock = LOCK_INIT(LOCK_BUFFER_CACHE);
static struct entry {
	const struct pool *pool;
	uint32_t flags;
	struct kfd_buffer buffer;
} entries[MAX_BUFFERS]; /* from the oldest to the newest */
static size_t count, total_size;

/*
 * ROCr also hands out VRAM below a large page again without clearing it. Host memory has to be
 * cleared, which the CPU cannot do for lines that a GPU may still hold in its cache.
 */
static bool is_reusable(uint32_t flags, size_t size)
{
	return size < KFD_LARGE_PAGE_SIZE && (flags & (KFD_ALLOC_VRAM | KFD_ALLOC_COHERENT));
}

static struct kfd_buffer take_entry(size_t index)
{
	struct kfd_buffer buffer = entries[index].buffer;

	memmove(&entries[index], &entries[index + 1], (--count - index) * sizeof(*entries));
	total_size -= buffer.size;
	return buffer;
}

static void destroy_oldest(void)
{
	struct kfd_buffer buffer = take_entry(0);

	kfd_buffer_destroy(&buffer);
}

void buffer_cache_put(const struct pool *pool, uint32_t flags, struct kfd_buffer *buffer)
{
	if (!settings.cache_buffers || !is_reusable(flags, buffer->size)) {
		kfd_buffer_destroy(buffer);
		return;
	}
	lock_acquire(&lock);
	while (count == MAX_BUFFERS || total_size + buffer->size > MAX_TOTAL_SIZE)
		destroy_oldest();
	entries[count++] = (struct entry){ pool, flags, *buffer };
	total_size += buffer->size;
	lock_release(&lock);
}

bool buffer_cache_take(const struct pool *pool, uint32_t flags, size_t size,
		       struct kfd_buffer *buffer)
{
	size_t whole_pages = round_up(size, kfd_page_size());
	bool is_found = false;

	lock_acquire(&lock);
	for (size_t i = count; i-- && !is_found;) {
		is_found = entries[i].pool == pool && entries[i].flags == flags &&
			   entries[i].buffer.size == whole_pages;
		if (is_found)
			*buffer = take_entry(i);
	}
	lock_release(&lock);
	if (is_found && !(flags & KFD_ALLOC_VRAM))
		memset(buffer->address, 0, buffer->size);
	return is_found;
}

bool buffer_cache_empty(void)
{
	lock_acquire(&lock);
	bool had_any = count > 0;

	while (count > 0)
		destroy_oldest();
	lock_release(&lock);
	return had_any;
}
