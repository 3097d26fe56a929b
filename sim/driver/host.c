/*
 * The program's address space, as the driver sees it. Wherever it can, the simulator reaches memory
 * at the program's own address, so that ThreadSanitizer pairs the atomics of both sides. This file
 * keeps those addresses true while the program maps and unmaps, and notices user memory that goes.
 */
#include "driver/areas.h"
#include "driver/files.h"
#include "driver/memory.h"
#include "gpu/cores.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READ_WRITE (PROT_READ | PROT_WRITE)

bool host_is_mapped(uint64_t address, uint64_t size)
{
	uint64_t start = address & ~(PAGE - 1);

	return size < GPU_ADDRESS_END &&
	       syscall(SYS_msync, start, address + size - start, MS_ASYNC) == 0;
}

/* Where the kernel has it, populating a page tests its protection without risking a signal. */
static bool page_allows(uint64_t address, bool write)
{
	int advice = write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ;

	return syscall(SYS_madvise, address & ~(PAGE - 1), PAGE, advice) == 0 ||
	       (errno == EINVAL && syscall(SYS_madvise, NULL, 0L, advice) != 0 &&
		host_is_mapped(address, 1));
}

/* Tests the ends alone for their protection, so that a large range stays unpopulated. */
bool host_allows(uint64_t address, uint64_t size, bool write)
{
	if (size == 0)
		return true;
	if (address % PAGE + size <= PAGE)
		return page_allows(address, write);
	return host_is_mapped(address, size) && page_allows(address, write) &&
	       page_allows(address + size - 1, write);
}

/* The driver faults every page in for writing (Linux, mm/hmm.c), whatever the buffer's flags. */
int host_pin_error(uint64_t address, uint64_t size)
{
	bool allowed = host_allows(address, size, true);
	int error = allowed ? 0 : EFAULT;
	struct area area;
	FILE *areas;

	if (allowed ? size <= 2 * PAGE : !host_is_mapped(address, size))
		return error;
	areas = areas_open();
	if (!areas)
		return error;
	while (areas_next(areas, address, address + size, &area)) {
		if (area.protection != READ_WRITE) {
			error = area.protection == PROT_READ ? EPERM : EFAULT;
			break;
		}
	}
	fclose(areas);
	return error;
}

int copy_from_user(void *to, uint64_t from, size_t size)
{
	if (!host_allows(from, size, false))
		return refuse(EFAULT, NO_RULE, "%zu bytes at " HEX " cannot be read", size, from);
	if (size)
		memcpy(to, (void *)from, size);
	return 0;
}

int copy_to_user(uint64_t to, const void *from, size_t size)
{
	if (!host_allows(to, size, true))
		return refuse(EFAULT, NO_RULE, "%zu bytes at " HEX " cannot be written", size, to);
	if (size)
		memcpy((void *)to, from, size);
	return 0;
}

/* GPUs and the CPU share addresses, and only a mapping keeps Linux from handing these out. */
void check_reservation(const struct device *device, uint64_t address, uint64_t size)
{
	if (address < GPU_ADDRESS_END && !host_is_mapped(address, size))
		uphold_rule(RULE_RESERVATION,
			    "GPU %u maps %" PRIu64 " bytes at " HEX
			    ", which the process does not reserve",
			    device->index, size, address);
}

bool host_maps_a_device(uint64_t address, uint64_t size)
{
	const struct range *range;

	table_lock();
	range = ranges_find(&process->host_ranges, address, address + size);
	while (range && !((struct memory *)range->item)->view)
		range = ranges_next(range, address, address + size);
	table_unlock();
	return range;
}

void host_track(struct memory *memory)
{
	uint64_t start = (uintptr_t)memory->host;

	table_lock();
	ranges_insert(&process->host_ranges, start, start + memory->size, memory);
	table_unlock();
}

void host_untrack(struct memory *memory)
{
	uint64_t start = (uintptr_t)memory->host;
	struct range *range;

	table_lock();
	range = ranges_find(&process->host_ranges, start, start + 1);
	while (range && range->item != memory)
		range = ranges_next(range, start, start + 1);
	if (range)
		ranges_remove(&process->host_ranges, range);
	table_unlock();
}

static bool gpus_reach(uint64_t start, uint64_t end)
{
	const struct range *range;
	bool found;

	table_lock();
	range = ranges_find(&process->host_ranges, start, end);
	while (range && ((struct memory *)range->item)->gone)
		range = ranges_next(range, start, end);
	found = range || ranges_find(&process->svm_ranges, start, end);
	table_unlock();
	return found;
}

enum watch host_change_begin(void *address, size_t size, bool maps_device)
{
	if (!process || thread_holds_a_lock())
		return WATCH_NOTHING;
	if (!maps_device && !(size && gpus_reach((uintptr_t)address, (uintptr_t)address + size)))
		return WATCH_RESULT;
	driver_lock();
	cores_hold();
	return WATCH_WITH_GPUS_HELD;
}

void host_change_end(enum watch watch)
{
	int saved = errno;

	if (watch == WATCH_WITH_GPUS_HELD) {
		cores_follow_queues();
		driver_unlock();
	}
	errno = saved;
}

/* User memory is fetched anew, as after an MMU notifier. Buffers fall back on the own view. */
static void revisit(uint64_t start, uint64_t end, bool buffers_too)
{
	struct range *next = ranges_find(&process->host_ranges, start, end);

	while (next) {
		struct range *range = next;
		struct memory *memory = range->item;

		next = ranges_next(range, start, end);
		if (!memory->view) {
			memory->gone = !host_allows(range->start, memory->size, true);
		} else if (buffers_too) {
			memory->host = memory->view;
			ranges_remove(&process->host_ranges, range);
		}
	}
}

void host_unmapped(void *address, size_t size)
{
	uint64_t start = (uintptr_t)address, end = start + whole_pages(size);

	table_lock();
	svm_forget(start, end);
	revisit(start, end, true);
	table_unlock();
}

void host_protected(void *address, size_t size, int protection)
{
	table_lock();
	svm_protect((uintptr_t)address, (uintptr_t)address + whole_pages(size), protection);
	revisit((uintptr_t)address, (uintptr_t)address + size,
		(protection & READ_WRITE) != READ_WRITE);
	table_unlock();
}

void host_mapped(void *address, const struct mmap_call *call)
{
	struct memory *memory = call->memory;

	/* Whatever was here is gone, even if it went unseen, as what free() gives back does. */
	host_unmapped(address, call->size);
	if (!memory)
		return;
	if (call->not_inherited)
		madvise(address, call->size, MADV_DONTFORK);
	if ((call->protection & READ_WRITE) != READ_WRITE || memory->host != memory->view ||
	    whole_pages(call->size) != memory->size)
		return;
	table_lock();
	memory->host = address;
	table_unlock();
	host_track(memory);
}
