/*
 * The worst data cache that the hardware could have: it keeps every store to a cached mapping until
 * a system-scope release. Waves work on a copy of such memory, made line by line. A second copy,
 * which waves never touch, shows which bytes they have changed.
 */
#include "gpu/caches.h"

#include "driver/memory.h"
#include "gpu/cores.h"

#include <stdlib.h>
#include <sys/mman.h>

#define LINE (64 * 1024ULL)

/* A line takes in its neighbours' bytes, which the program may be using or may have freed. */
#define UNCHECKED __attribute__((no_sanitize("thread", "address")))

/* The cache knows physical addresses, so all mappings of an object on a GPU share one of these. */
struct shadow {
	struct shadow *next;
	const struct memory *memory;
	unsigned mapping_count;
	bool is_coherent;
	uint64_t address; /* of the object's start, by its first mapping */
	uint64_t line_count;
	uint8_t *working, *clean;
	bool present[];
};

/* One line, as words. Volatile keeps the loops from becoming calls that a sanitizer checks. */
struct line {
	volatile uint64_t *memory, *working, *clean;
	size_t words;
};

static struct line words_of(const struct shadow *shadow, uint64_t offset, uint64_t bytes)
{
	return (struct line){
		(uint64_t *)(shadow->memory->host + offset),
		(uint64_t *)(shadow->working + offset),
		(uint64_t *)(shadow->clean + offset),
		smaller(shadow->memory->size - offset, bytes) / sizeof(uint64_t),
	};
}

static struct line line_of(const struct shadow *shadow, uint64_t number)
{
	return words_of(shadow, number * LINE, LINE);
}

UNCHECKED static void fill(struct line line)
{
	for (size_t i = 0; i < line.words; i++) {
		uint64_t word = line.memory[i];

		line.working[i] = word;
		line.clean[i] = word;
	}
}

UNCHECKED static size_t first_dirty_word(struct line line)
{
	size_t i = 0;

	while (i < line.words && line.working[i] == line.clean[i])
		i++;
	return i;
}

UNCHECKED static void write_back(struct line line)
{
	for (size_t i = 0; i < line.words; i++) {
		uint64_t word = line.working[i], changed = word ^ line.clean[i];

		for (unsigned byte = 0; changed; byte++, changed >>= 8)
			if (changed & 0xff)
				((volatile uint8_t *)&line.memory[i])[byte] = word >> 8 * byte;
		line.clean[i] = word;
	}
}

static uint64_t bytes_that_differ(uint64_t a, uint64_t b)
{
	uint64_t mask = 0;

	for (uint64_t byte = 0xff; byte; byte <<= 8)
		mask |= (a ^ b) & byte ? byte : 0;
	return mask;
}

/* Other waves may be storing to the line, so a word changes only if it is still as it was read. */
UNCHECKED static void refresh(struct line line)
{
	for (size_t i = 0; i < line.words; i++) {
		uint64_t word = line.memory[i], old = line.working[i], kept;

		if (word == line.clean[i])
			continue;
		do
			kept = bytes_that_differ(old, line.clean[i]);
		while (!__atomic_compare_exchange_n(&line.working[i], &old,
						    (old & kept) | (word & ~kept), false,
						    __ATOMIC_RELAXED, __ATOMIC_RELAXED));
		line.clean[i] = (line.clean[i] & kept) | (word & ~kept);
	}
}

static struct shadow *create_shadow(struct device *device, const struct reach *reach)
{
	const struct memory *memory = reach->mapping->object->memory;
	uint64_t size = memory->size, lines = (size + LINE - 1) / LINE;
	struct shadow *shadow = must(calloc(1, sizeof(*shadow) + lines));
	uint8_t *copies = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	shadow->working = must(copies == MAP_FAILED ? NULL : copies);
	shadow->clean = copies + size;
	shadow->memory = memory;
	shadow->is_coherent = reach->coherent;
	shadow->address = reach->span.start - reach->mapping->offset;
	shadow->line_count = lines;
	shadow->next = device->shadows;
	device->shadows = shadow;
	return shadow;
}

static struct shadow *shadow_hold(struct device *device, const struct reach *reach)
{
	const struct object *object = reach->mapping->object;
	bool has_aliases = object->share || reach->mapping->by_gem;
	struct shadow *shadow = has_aliases ? device->shadows : NULL;

	while (shadow && shadow->memory != object->memory)
		shadow = shadow->next;
	if (!shadow)
		shadow = create_shadow(device, reach);
	shadow->mapping_count++;
	return shadow;
}

void cache_redirect(struct device *device, uint64_t address, struct reach *reach)
{
	struct mapping *mapping = reach->mapping;
	uint64_t number, start, end; /* the last two are offsets in the object */

	if (!reach->cached || !mapping || !varies(VARY_WRITE_BACK))
		return;
	if (!mapping->shadow)
		mapping->shadow = shadow_hold(device, reach);
	number = (mapping->offset + address - reach->span.start) / LINE;
	if (!mapping->shadow->present[number])
		fill(line_of(mapping->shadow, number));
	mapping->shadow->present[number] = true;
	start = number * LINE > mapping->offset ? number * LINE : mapping->offset;
	end = smaller((number + 1) * LINE, mapping->offset + reach->span.size);
	reach->span = (struct isa_span){ reach->span.start + (start - mapping->offset), end - start,
					 mapping->shadow->working + start, reach->coherent };
}

static bool is_there(const struct memory *memory)
{
	return memory->view ||
	       (!memory->gone && host_is_mapped((uintptr_t)memory->host, memory->size));
}

static void write_back_shadow(const struct shadow *shadow)
{
	if (!is_there(shadow->memory))
		return;
	for (uint64_t number = 0; number < shadow->line_count; number++)
		if (shadow->present[number])
			write_back(line_of(shadow, number));
}

void cache_write_back(struct device *device)
{
	if (!varies(VARY_WRITE_BACK))
		return;
	table_lock();
	for (const struct shadow *shadow = device->shadows; shadow; shadow = shadow->next)
		write_back_shadow(shadow);
	table_unlock();
}

static void refresh_shadow(struct shadow *shadow)
{
	if (!is_there(shadow->memory))
		return;
	for (uint64_t number = 0; number < shadow->line_count; number++) {
		struct line line = line_of(shadow, number);

		if (shadow->present[number] && first_dirty_word(line) < line.words)
			refresh(line);
		else
			shadow->present[number] = false;
	}
}

static void refresh_shadows(struct device *device, bool with_coherent)
{
	if (!varies(VARY_WRITE_BACK))
		return;
	cores_hold();
	table_lock();
	for (struct shadow *shadow = device->shadows; shadow; shadow = shadow->next)
		if (with_coherent || !shadow->is_coherent)
			refresh_shadow(shadow);
	table_unlock();
	cores_follow_queues();
}

void cache_refresh(struct device *device)
{
	refresh_shadows(device, true);
}

/* Where L2 keeps all memory, HIP widens every acquire to system scope (CLR, rocvirtual.cpp). */
void cache_acquire(struct device *device, bool at_system_scope)
{
	refresh_shadows(device,
			at_system_scope || device->target->caching != CACHES_ALL_BUT_UNCACHED);
}

/* Waves still hold translations to the lines, so none can be dropped. */
void cache_refresh_coherent(struct device *device)
{
	if (!varies(VARY_WRITE_BACK))
		return;
	table_lock();
	for (const struct shadow *shadow = device->shadows; shadow; shadow = shadow->next) {
		if (!shadow->is_coherent || !is_there(shadow->memory))
			continue;
		for (uint64_t number = 0; number < shadow->line_count; number++)
			if (shadow->present[number])
				refresh(line_of(shadow, number));
	}
	table_unlock();
}

static void *pass(const struct shadow *shadow, uint64_t offset, unsigned size)
{
	uint64_t before = offset % sizeof(uint64_t);
	struct line words = words_of(shadow, offset - before, before + size + sizeof(uint64_t) - 1);

	write_back(words);
	refresh(words);
	return shadow->memory->host + offset;
}

void *cache_pass(struct device *device, uint64_t address, unsigned size)
{
	static _Thread_local uint64_t nowhere[8];
	const struct range *range;
	const struct mapping *mapping;
	void *place = nowhere;

	table_lock();
	range = ranges_find(&device->page_table, address, address + 1);
	mapping = range ? range->item : NULL;
	/* A mapping leaves the table a moment before the waves forget it. */
	if (mapping && mapping->shadow && is_there(mapping->shadow->memory))
		place = pass(mapping->shadow, mapping->offset + address - range->start, size);
	table_unlock();
	return place;
}

uint64_t cache_first_dirty(struct device *device)
{
	uint64_t address = 0;

	table_lock();
	for (const struct shadow *shadow = device->shadows; shadow; shadow = shadow->next) {
		for (uint64_t number = 0; !address && number < shadow->line_count; number++) {
			struct line line = line_of(shadow, number);
			size_t word = shadow->present[number] ? first_dirty_word(line) : line.words;

			if (word < line.words)
				address = shadow->address + number * LINE + word * sizeof(uint64_t);
		}
	}
	table_unlock();
	return address;
}

void cache_drop(struct device *device, struct mapping *mapping)
{
	struct shadow *shadow = mapping->shadow, **link = &device->shadows;

	if (!shadow)
		return;
	table_lock();
	if (--shadow->mapping_count) {
		table_unlock();
		return;
	}
	write_back_shadow(shadow);
	while (*link != shadow)
		link = &(*link)->next;
	*link = shadow->next;
	table_unlock();
	munmap(shadow->working, 2 * shadow->memory->size);
	free(shadow);
}
