/* Deals out the pages of blocks. A request takes from the block whose longest gap fits best. */
#include "runtime/memory/blocks.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>

#include "runtime/base/api.h"

#define MAX_PAGES (KFD_LARGE_PAGE_SIZE / 4096) /* fewer where the host's pages are larger */

/*
 * Spare blocks save a program whose needs go up and down from calling the driver each time. ROCr
 * keeps up to two for each that is in use (core/util/simple_heap.h).
 */
#define USED_BLOCKS_PER_SPARE 2

struct block {
	LIST_ENTRY(block) siblings;
	struct heap *heap;
	struct kfd_buffer buffer;
	uint64_t taken[MAX_PAGES / 64]; /* a bit for each page */
	size_t fresh;			/* no page from this one on has ever been taken */
	size_t shares;
	bool has_lost_pages;		 /* to shares that were exported */
	uint16_t users[KFD_MAX_DEVICES]; /* the shares that are open to each device */
};

/* The blocks of one kind. */
static struct heap {
	struct heap *next;
	const struct pool *pool;
	uint32_t flags;
	size_t blocks, used_blocks;
	LIST_HEAD(, block) with_gap[MAX_PAGES + 1]; /* by the pages of their longest */
} *heaps;

static struct lock lock = LOCK_INIT(LOCK_BLOCKS);
static size_t block_pages; /* known once there is a heap */

static size_t pages_in(size_t size)
{
	return round_up(size, kfd_page_size()) / kfd_page_size();
}

/* The first page from this one on that is taken, or that is not; or the block's end. */
static size_t next_page(const struct block *block, size_t page, bool is_taken)
{
	for (; page < MAX_PAGES; page += 64 - page % 64) {
		uint64_t word = is_taken ? block->taken[page / 64] : ~block->taken[page / 64];

		if (word >> page % 64)
			return min(page + (size_t)__builtin_ctzll(word >> page % 64), block_pages);
	}
	return block_pages;
}

/* Moves to the first gap from that page on, and gives its length; 0 if there is none. */
static size_t next_gap(const struct block *block, size_t *page)
{
	*page = next_page(block, *page, false);
	return next_page(block, *page, true) - *page;
}

static size_t longest_gap(const struct block *block)
{
	size_t longest = 0;

	for (size_t page = 0, length; (length = next_gap(block, &page)); page += length)
		longest = max(longest, length);
	return longest;
}

/* Takes pages, or frees them, and files the block anew. */
static void flip_pages(struct block *block, size_t first, size_t count)
{
	for (size_t page = first, bits; page < first + count; page += bits) {
		bits = min(first + count - page, 64 - page % 64);
		block->taken[page / 64] ^= UINT64_MAX >> (64 - bits) << page % 64;
	}

	size_t gap = longest_gap(block);

	LIST_REMOVE(block, siblings);
	LIST_INSERT_HEAD(&block->heap->with_gap[gap], block, siblings);
}

static void count_users(struct block *block, kfd_device_set devices, int change)
{
	for (; devices; devices &= devices - 1)
		block->users[__builtin_ctzll(devices)] += change;
}

static int map_for_users(struct block *block, kfd_device_set added)
{
	kfd_device_set devices = 0;

	for (kfd_device_set rest = block->buffer.mapped_on | added; rest; rest &= rest - 1)
		if (block->users[__builtin_ctzll(rest)])
			devices |= rest & -rest;
	return kfd_buffer_map_on(&block->buffer, devices);
}

static int change_users(struct share *share, kfd_device_set devices)
{
	count_users(share->block, share->open_to, -1);
	count_users(share->block, devices, +1);
	share->open_to = devices;
	return map_for_users(share->block, devices);
}

int block_open_to(struct share *share, kfd_device_set devices)
{
	kfd_device_set before = share->open_to;

	lock_acquire(&lock);
	int error = change_users(share, devices);

	if (error)
		change_users(share, before);
	lock_release(&lock);
	return error;
}

static void block_destroy(struct block *block)
{
	block->heap->blocks--;
	LIST_REMOVE(block, siblings);
	kfd_buffer_destroy(&block->buffer);
	free(block);
}

static struct heap *find_heap(const struct pool *pool, uint32_t flags)
{
	struct heap *heap = heaps;

	while (heap && (heap->pool != pool || heap->flags != flags))
		heap = heap->next;
	if (heap)
		return heap;
	heap = calloc(1, sizeof(*heap));
	if (!heap)
		return NULL;
	block_pages = pages_in(KFD_LARGE_PAGE_SIZE);
	heap->pool = pool;
	heap->flags = flags;
	heap->next = heaps;
	return heaps = heap;
}

/* Drops the lock meanwhile: the driver is slow, and may want the empty blocks back. */
static int add_block(struct heap *heap, struct kfd_buffer_request request)
{
	struct block *block = calloc(1, sizeof(*block));

	if (!block)
		return kfd_fail(ENOMEM, "the host is out of memory");
	request.size = KFD_LARGE_PAGE_SIZE;
	lock_release(&lock);

	int error = kfd_buffer_create(&block->buffer, &request);

	lock_acquire(&lock);
	if (error) {
		free(block);
		return error;
	}
	/* The next allocation would only map it there again. */
	if (request.flags & KFD_ALLOC_VRAM)
		count_users(block, request.device->bit, +1);
	block->heap = heap;
	heap->blocks++;
	LIST_INSERT_HEAD(&heap->with_gap[block_pages], block, siblings);
	return 0;
}

static struct block *best_fit(const struct heap *heap, size_t pages)
{
	for (size_t gap = pages; gap <= block_pages; gap++)
		if (!LIST_EMPTY(&heap->with_gap[gap]))
			return LIST_FIRST(&heap->with_gap[gap]);
	return NULL;
}

/* Returns whether the pages have had an owner before. */
static bool take_pages(struct share *share, struct block *block, size_t count)
{
	size_t first = 0;

	for (size_t length; (length = next_gap(block, &first)) < count;)
		first += length;
	flip_pages(block, first, count);
	if (block->shares++ == 0)
		block->heap->used_blocks++;
	*share = (struct share){ block, (char *)block->buffer.address + first * kfd_page_size(),
				 .size = count * kfd_page_size() };

	bool is_used = first < block->fresh;

	block->fresh = max(block->fresh, first + count);
	return is_used;
}

int block_take(struct share *share, const struct pool *pool,
	       const struct kfd_buffer_request *request)
{
	size_t pages = pages_in(request->size);

	lock_acquire(&lock);
	struct heap *heap = find_heap(pool, request->flags);
	int error = !heap		    ? kfd_fail(ENOMEM, "the host is out of memory")
		    : best_fit(heap, pages) ? 0
					    : add_block(heap, *request);
	bool is_used = !error && take_pages(share, best_fit(heap, pages), pages);

	lock_release(&lock);
	if (error)
		return error;
	/* Like ROCr, we hand VRAM out again as it is. Its host memory is always new. */
	if (is_used && !(request->flags & KFD_ALLOC_VRAM))
		memset(share->address, 0, share->size);
	error = block_open_to(share, request->map_on);
	if (error)
		block_give_back(share);
	return error;
}

const struct kfd_buffer *block_buffer(const struct share *share)
{
	return &share->block->buffer;
}

static void keep_empty_blocks(struct heap *heap, size_t most)
{
	for (struct block *block = LIST_FIRST(&heap->with_gap[block_pages]), *next;
	     block && heap->blocks - heap->used_blocks > most; block = next) {
		next = LIST_NEXT(block, siblings);
		block_destroy(block);
	}
}

static void block_retire(struct block *block)
{
	struct heap *heap = block->heap;

	heap->used_blocks--;
	if (block->has_lost_pages)
		block_destroy(block);
	keep_empty_blocks(heap, max(1, heap->used_blocks / USED_BLOCKS_PER_SPARE));
}

void block_give_back(struct share *share)
{
	struct block *block = share->block;
	size_t offset = (size_t)(share->address - (char *)block->buffer.address);

	/* The program may have protected its pages. */
	if (!(block->heap->flags & KFD_ALLOC_VRAM))
		mprotect(share->address, share->size, PROT_READ | PROT_WRITE);

	lock_acquire(&lock);
	change_users(share, 0);
	block->has_lost_pages |= share->is_exported;
	if (!share->is_exported)
		flip_pages(block, pages_in(offset), pages_in(share->size));
	if (--block->shares == 0)
		block_retire(block);
	lock_release(&lock);
}

bool blocks_trim(void)
{
	bool had_any = false;

	lock_acquire(&lock);
	for (struct heap *heap = heaps; heap; heap = heap->next) {
		had_any |= heap->blocks > heap->used_blocks;
		keep_empty_blocks(heap, 0);
	}
	lock_release(&lock);
	return had_any;
}

void blocks_stop(void)
{
	blocks_trim();
	for (struct heap *heap; (heap = heaps); free(heap))
		heaps = heap->next;
}
