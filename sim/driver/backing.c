/*
 * The pages behind VRAM, GTT and registers. All are stretches of one sparse memory file, so that
 * the program and the simulator can each map them, and untouched VRAM costs nothing.
 */
#include "driver/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Small buffers share a mapping, since Linux gives a process only 65,530 of them. */
#define WINDOW_BYTES (64ULL << 20)

/* One of the simulator's mappings of the file. */
struct window {
	uint8_t *view;
	uint64_t offset, size, used;
	unsigned holders;
};

/*
 * A real driver takes no descriptor for its memory, least of all one that the program has closed.
 */
int out_of_sight(int fd)
{
	if (fd < 0 || fd > STDERR_FILENO)
		return fd;

	int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	close(fd);
	return moved;
}

static void *view_open(int fd, uint64_t offset, uint64_t size)
{
	void *view = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, fd,
			  (off_t)offset);

	if (view == MAP_FAILED)
		return NULL;
	/* The view may land where an SVM range was unmapped unseen. */
	table_lock();
	svm_forget((uintptr_t)view, (uintptr_t)view + size);
	table_unlock();
	return view;
}

static struct window *window_open(uint64_t size)
{
	struct window *window;
	void *view;

	if (process->backing_fd < 0)
		process->backing_fd = out_of_sight(memfd_create(BACKING_NAME, MFD_CLOEXEC));
	if (ftruncate(process->backing_fd, (off_t)(process->backing_used + size)) != 0)
		return NULL;
	view = view_open(process->backing_fd, process->backing_used, size);
	if (!view)
		return NULL;
	window = must(malloc(sizeof(*window)));
	*window = (struct window){ .view = view, .offset = process->backing_used, .size = size };
	/* No stretch is used twice, so a mapping that outlives its buffer aliases nothing. */
	process->backing_used += size;
	return window;
}

static void window_release(struct window *window)
{
	if (!window || --window->holders)
		return;
	munmap(window->view, window->size);
	free(window);
}

static struct window *window_with_room(uint64_t size)
{
	struct window *window = process->window;

	if (window && window->size - window->used >= size)
		return window;
	if (size >= WINDOW_BYTES / 4)
		return window_open(size);
	window = window_open(WINDOW_BYTES);
	if (window) {
		window_release(process->window);
		process->window = window;
		window->holders++;
	}
	return window;
}

bool backing_allocate(struct memory *memory, uint64_t size)
{
	struct window *window = window_with_room(size);

	if (!window)
		return false;
	*memory = (struct memory){ .size = size,
				   .fd = process->backing_fd,
				   .offset = window->offset + window->used,
				   .view = window->view + window->used,
				   .host = window->view + window->used,
				   .window = window };
	window->used += size;
	window->holders++;
	return true;
}

bool backing_borrow(struct memory *memory, int lease)
{
	memory->host = memory->view = view_open(lease, memory->offset, memory->size);
	/* A child has none of its parent's handles, and must not keep the pages alive. */
	if (memory->view)
		madvise(memory->view, memory->size, MADV_DONTFORK);
	return memory->view;
}

void backing_discard(const struct memory *memory)
{
	fallocate(memory->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)memory->offset,
		  (off_t)memory->size);
}

void backing_release(struct memory *memory)
{
	if (!memory->window) {
		munmap(memory->view, memory->size);
		return;
	}
	backing_discard(memory);
	window_release(memory->window);
}

/* Reads through the file and skips its holes, which a read through a mapping would fill. */
void backing_read(const struct memory *memory, uint8_t *zeroed_copy)
{
	int fd = memory->fd;
	off_t start = (off_t)memory->offset, end = start + (off_t)memory->size;

	for (off_t at = lseek(fd, start, SEEK_DATA); at >= 0 && at < end;
	     at = lseek(fd, at + (off_t)PAGE, SEEK_DATA))
		if (pread(fd, zeroed_copy + (at - start), PAGE, at) < 0)
			return;
}

static struct memory *register_pages(struct memory *memory, uint64_t size)
{
	if (memory->view)
		return memory;
	if (!backing_allocate(memory, size))
		return NULL;
	memset(memory->view, 0xff, size);
	return memory;
}

struct memory *device_doorbells(struct device *device)
{
	return register_pages(&device->doorbells, whole_pages(DOORBELLS * sizeof(uint64_t)));
}

struct memory *device_registers(struct device *device)
{
	return register_pages(&device->hdp_registers, host_page());
}

/* ThreadSanitizer counts the program's mmap as a write, which nothing orders with a mere look. */
__attribute__((no_sanitize("thread"), noinline)) static bool
was_written(const volatile uint64_t *word)
{
	return *word != UNWRITTEN;
}

uint64_t register_take(const struct memory *registers, unsigned index)
{
	_Atomic uint64_t *word = (_Atomic uint64_t *)registers->host + index;

	/* The load pairs with the program's release of the register. */
	if (!was_written((uint64_t *)word) || atomic_load(word) == UNWRITTEN)
		return UNWRITTEN;
	return atomic_exchange(word, UNWRITTEN);
}

void fill_with_junk(void *start, size_t size)
{
	memset(start, (int)(1 + random_below(255)), size);
}
