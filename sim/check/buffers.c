/*
 * A freed buffer really is freed, so the program and the runtime behave as ever. Only its addresses
 * are kept from being used again, by an empty mapping.
 */
#include "check/buffers.h"
#include "driver/ranges.h"
#include "program/code.h"
#include "report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_FREED 4096
#define MOST_FREED_BYTES (1ULL << 40)
#define FURTHEST_MISS (256ULL << 20)

struct entry {
	struct buffer_facts facts;
	uint64_t name;
	bool is_being_freed;
	bool has_placeholder;
	TAILQ_ENTRY(entry) link; /* among the freed, or the discarded */
};

TAILQ_HEAD(entry_list, entry);

_Atomic uint64_t buffers_version;

/* An allocator may call munmap, and so come back here, while the lock is held. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static struct ranges table; /* of struct entry, by the addresses that they own */
static struct entry_list freed = TAILQ_HEAD_INITIALIZER(freed);
static struct entry_list discarded = TAILQ_HEAD_INITIALIZER(discarded);
static uint64_t freed_count, freed_bytes;
static unsigned holds;

/* The parent's buffers are not the child's. */
static void forget_in_child(void)
{
	static struct ranges before_fork; /* keeps leak checkers quiet */

	lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
	before_fork = table;
	table = (struct ranges){ .insertions = before_fork.insertions };
	TAILQ_INIT(&freed);
	TAILQ_INIT(&discarded);
	freed_count = freed_bytes = holds = 0;
}

static uint64_t owned_bytes(const struct entry *entry)
{
	return entry->facts.own_end - entry->facts.own_start;
}

static void unlock_table(void)
{
	for (struct entry *entry; !holds && (entry = TAILQ_FIRST(&discarded)); free(entry)) {
		TAILQ_REMOVE(&discarded, entry, link);
		free((void *)entry->facts.written);
	}
	pthread_mutex_unlock(&lock);
}

void buffers_hold(void)
{
	pthread_mutex_lock(&lock);
	holds++;
	unlock_table();
}

void buffers_release(void)
{
	pthread_mutex_lock(&lock);
	holds--;
	unlock_table();
}

static struct range *nearest_within(uint64_t address, uint64_t reach)
{
	const uint64_t start = address > reach ? address - reach : 0;
	const uint64_t end = address < UINT64_MAX - reach ? address + reach + 1 : UINT64_MAX;
	struct range *best = NULL;

	for (struct range *range = ranges_find(&table, start, end); range;
	     range = ranges_next(range, start, end))
		if (!best ||
		    distance_from(range->item, address) < distance_from(best->item, address))
			best = range;
	return best;
}

const struct buffer_facts *buffer_at(uint64_t address)
{
	pthread_mutex_lock(&lock);

	const struct range *range = nearest_within(address, 0);
	const struct buffer_facts *facts = range ? range->item : NULL;

	unlock_table();
	return facts;
}

/* The search widens step by step, so that its cost does not grow with the number of buffers. */
const struct buffer_facts *buffer_nearest(uint64_t address)
{
	pthread_mutex_lock(&lock);

	const struct range *range = nearest_within(address, 0);

	for (uint64_t reach = PAGE; !range && reach <= FURTHEST_MISS; reach *= 4)
		range = nearest_within(address, reach);

	const struct buffer_facts *facts = range ? range->item : NULL;

	unlock_table();
	return facts;
}

bool buffer_near(uint64_t address, struct buffer_facts *facts)
{
	buffers_hold();

	const struct buffer_facts *nearest = buffer_nearest(address);

	if (nearest)
		*facts = *nearest;
	buffers_release();
	return nearest;
}

bool any_buffer_within(uint64_t start, uint64_t end)
{
	pthread_mutex_lock(&lock);

	const bool is_found = ranges_find(&table, start, end);

	unlock_table();
	return is_found;
}

const struct buffer_facts *live_buffer_from(uint64_t address)
{
	const struct buffer_facts *found = NULL;

	pthread_mutex_lock(&lock);
	for (const struct range *range = ranges_find(&table, address, UINT64_MAX); range && !found;
	     range = ranges_next(range, address, UINT64_MAX)) {
		const struct buffer_facts *facts = range->item;

		if (facts->start >= address && !facts->release.function)
			found = facts;
	}
	unlock_table();
	return found;
}

static struct entry *add_entry(const struct buffer_facts *facts)
{
	struct entry *entry = must(malloc(sizeof(*entry)));

	*entry = (struct entry){ .facts = *facts, .name = ++buffers_version };
	ranges_insert(&table, facts->own_start, facts->own_end, entry);
	return entry;
}

static void discard_entry(struct entry *entry)
{
	const uint64_t start = entry->facts.own_start;
	struct range *range = ranges_find(&table, start, start + 1);

	while (range->item != entry)
		range = ranges_next(range, start, start + 1);
	ranges_remove(&table, range);
	if (entry->facts.release.function) {
		TAILQ_REMOVE(&freed, entry, link);
		freed_count--;
		freed_bytes -= owned_bytes(entry);
	}
	if (entry->has_placeholder)
		syscall(SYS_munmap, start, owned_bytes(entry));
	TAILQ_INSERT_TAIL(&discarded, entry, link);
	buffers_version++;
}

/* Whoever has mapped something over a placeholder has ended it. */
static void discard_within(uint64_t start, uint64_t end)
{
	for (struct range *range; (range = ranges_find(&table, start, end));) {
		struct entry *entry = range->item;

		entry->has_placeholder = false;
		discard_entry(entry);
	}
}

void buffers_forget(uint64_t start, uint64_t end)
{
	pthread_mutex_lock(&lock);
	discard_within(start, end);
	unlock_table();
}

void buffer_add(const struct buffer_facts *facts)
{
	static atomic_flag knows_of_fork = ATOMIC_FLAG_INIT;

	if (!atomic_flag_test_and_set(&knows_of_fork))
		pthread_atfork(NULL, NULL, forget_in_child);
	pthread_mutex_lock(&lock);
	discard_within(facts->start, facts->start + facts->size);
	add_entry(facts);
	unlock_table();
}

static struct entry *live_entry_at(uint64_t start)
{
	const struct range *range = nearest_within(start, 0);
	struct entry *entry = range ? range->item : NULL;

	return entry && entry->facts.start == start && !entry->facts.release.function ? entry
										      : NULL;
}

uint64_t buffer_begin_release(uint64_t start)
{
	pthread_mutex_lock(&lock);

	struct entry *entry = live_entry_at(start);
	const uint64_t name = entry ? entry->name : 0;

	if (entry)
		entry->is_being_freed = true;
	unlock_table();
	return name;
}

/* Waves may still read the live entry, so the freed one is another. */
static void replace_by_freed(struct entry *live, const struct host_call *call)
{
	struct buffer_facts facts = live->facts;

	facts.release = *call;
	facts.written = NULL;

	struct entry *entry = add_entry(&facts);

	entry->has_placeholder = live->has_placeholder;
	live->has_placeholder = false;
	discard_entry(live);
	TAILQ_INSERT_TAIL(&freed, entry, link);
	freed_count++;
	freed_bytes += owned_bytes(entry);
	while (freed_count > MOST_FREED || freed_bytes > MOST_FREED_BYTES)
		discard_entry(TAILQ_FIRST(&freed));
}

void buffer_end_release(uint64_t start, uint64_t name, const struct host_call *call)
{
	pthread_mutex_lock(&lock);

	struct entry *entry = live_entry_at(start);

	if (entry && entry->name == name) {
		entry->is_being_freed = false;
		if (call)
			replace_by_freed(entry, call);
	}
	unlock_table();
}

static bool place_holder(struct entry *entry)
{
	const long start = (long)entry->facts.own_start;
	const long got =
		syscall(SYS_mmap, start, owned_bytes(entry), PROT_NONE,
			MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0L);

	if (got != start && got != -1)
		syscall(SYS_munmap, got, owned_bytes(entry));
	entry->has_placeholder = got == start;
	return entry->has_placeholder;
}

/* A buffer that goes without a call to free it, as at hsa_shut_down, is forgotten. */
void buffers_unmapped(uint64_t start, uint64_t end)
{
	if (!buffers_version || pthread_mutex_lock(&lock) != 0)
		return;
	for (struct range *range = ranges_find(&table, start, end), *next; range; range = next) {
		struct entry *entry = range->item;
		const bool is_freed = entry->is_being_freed || entry->facts.release.function;

		next = ranges_next(range, start, end);
		entry->has_placeholder = false;
		if (!is_freed || !place_holder(entry))
			discard_entry(entry);
	}
	unlock_table();
}

/* At -O0 the caller is a template of the same name, in HIP's header. */
const void *users_return_address(const struct host_call *call)
{
	for (unsigned i = 0; i < CALL_FRAMES && call->frames[i]; i++) {
		const struct place *place = place_on_host(call->frames[i]);

		if (place->file ? place->is_users : !strstr(place->function, call->function))
			return call->frames[i];
	}
	return call->frames[0];
}
