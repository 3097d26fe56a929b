/* Reaches a buffer as a GPU would, since the CPU may have no mapping of it. */
#include "check/contents.h"

#include "driver/memory.h"
#include "gpu/vm.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Filling a buffer makes all of its pages real, which the simulator otherwise avoids. */
#define LARGEST_FOLLOWED (256ULL << 20)

/* Shortens *count to the words that lie there in one piece. NULL if they are out of reach. */
static uint32_t *words_at(uint64_t address, uint64_t *count)
{
	struct reach reach;

	for (unsigned i = 0; process && i < process->device_count; i++) {
		if (vm_translate(&process->devices[i], address, ISA_READ, &reach)) {
			*count = smaller(*count, reach_left(&reach, address) / 4);
			return reach_at(&reach, address);
		}
	}
	return host_allows(address, 4 * *count, true) ? (uint32_t *)address : NULL;
}

static bool find_on_any_gpu(uint64_t address, struct reach *reach)
{
	for (unsigned i = 0; process && i < process->device_count; i++)
		if (vm_translate(&process->devices[i], address, ISA_READ, reach))
			return true;
	return false;
}

bool is_mapped_for_a_gpu(uint64_t address)
{
	struct reach reach;

	return find_on_any_gpu(address, &reach);
}

bool is_in_vram(uint64_t address)
{
	struct reach reach;

	return find_on_any_gpu(address, &reach) && !reach.in_system;
}

_Atomic uint8_t *contents_begin(uint64_t start, uint64_t size)
{
	const uint64_t total = (size + 3) / 4;

	if (size > LARGEST_FOLLOWED || start % 4)
		return NULL;
	for (uint64_t done = 0, count; done < total; done += count) {
		count = total - done;

		uint32_t *words = words_at(start + 4 * done, &count);

		if (!words)
			return NULL;
		/* Only a hint, which spares a fault for each page. */
		madvise((void *)((uintptr_t)words & -PAGE), 4 * count, MADV_POPULATE_WRITE);
		for (uint64_t i = 0; i < count; i++)
			words[i] = UNWRITTEN_MARK;
	}
	_Atomic uint8_t *states = must(calloc(total, 1));

	/* The odd bytes at the end of an array are too few to tell the mark from data. */
	if (size % 4 && total > 1)
		states[total - 1] = ALL_WRITTEN;
	return states;
}

/* A word that is written in part counts as a whole, as when its mark has changed. */
void contents_set_written(const struct buffer_facts *buffer, uint64_t start, uint64_t size)
{
	const uint64_t offset = start - buffer->start;

	for (uint64_t word = offset / 4; 4 * word < offset + size; word++)
		atomic_store_explicit(&buffer->written[word], ALL_WRITTEN, memory_order_relaxed);
}

struct gap_search {
	struct gaps gaps;
	uint64_t start, end;
	uint64_t run, run_end;
};

static void add_gaps_of_word(struct gap_search *search, uint64_t address, uint8_t written)
{
	struct gaps *gaps = &search->gaps;

	for (uint64_t byte = address; byte < address + 4; byte++, written >>= 1) {
		if ((written & 1) || byte < search->start || byte >= search->end)
			continue;
		if (!gaps->bytes++)
			gaps->first = byte;
		search->run = byte == search->run_end ? search->run + 1 : 1;
		search->run_end = byte + 1;
		gaps->runs += search->run == 1;
		if (search->run > gaps->longest_run)
			gaps->longest_run = search->run;
	}
}

struct gaps contents_find_gaps(const struct buffer_facts *buffer, uint64_t start, uint64_t size)
{
	struct gap_search search = { .start = start, .end = start + size };

	for (uint64_t at = start & ~3ULL, count; at < search.end; at += 4 * count) {
		count = (search.end - at + 3) / 4;

		const uint32_t *words = words_at(at, &count);
		_Atomic uint8_t *states = &buffer->written[(at - buffer->start) / 4];

		if (!words)
			break;
		for (uint64_t i = 0; i < count; i++) {
			const uint8_t written = settle_word(&states[i], &words[i]);

			if (written != ALL_WRITTEN)
				add_gaps_of_word(&search, at + 4 * i, written);
		}
	}
	return search.gaps;
}
