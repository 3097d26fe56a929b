/* The ledger is a plain array: a trial holds a few hundred things at most. */
#include "hsalite/robustness/ledger.h"

#include <pthread.h>

#include "hsalite/robustness/trial.h"

static struct entry {
	enum resource_type type;
	uint64_t first, end;
	uint64_t address; /* of a driver buffer */
} entries[4096];
static size_t entry_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void append(struct entry entry)
{
	CHECK(entry_count < COUNT_OF(entries));
	if (entry.first < entry.end)
		entries[entry_count++] = entry;
}

static void add(struct entry entry)
{
	pthread_mutex_lock(&lock);
	append(entry);
	pthread_mutex_unlock(&lock);
}

void ledger_add(enum resource_type type, uint64_t first, size_t count)
{
	add((struct entry){ type, first, first + count, 0 });
}

void ledger_add_buffer(uint64_t handle, uint64_t address)
{
	add((struct entry){ DRIVER_BUFFER, handle, handle + 1, address });
}

/* Takes out one entry that overlaps the range. It is left empty if there is none. */
static struct entry take(enum resource_type type, uint64_t first, uint64_t end)
{
	for (struct entry *entry = entries; entry < entries + entry_count; entry++)
		if (entry->type == type && entry->first < end && first < entry->end) {
			struct entry taken = *entry;

			*entry = entries[--entry_count];
			return taken;
		}
	return (struct entry){ 0 };
}

bool ledger_remove(enum resource_type type, uint64_t first, size_t count)
{
	bool was_held = false;

	pthread_mutex_lock(&lock);
	for (struct entry entry; (entry = take(type, first, first + count)).end; was_held = true) {
		append((struct entry){ type, entry.first, first, 0 });
		append((struct entry){ type, first + count, entry.end, 0 });
	}
	pthread_mutex_unlock(&lock);
	return was_held;
}

void ledger_excuse_buffer(uint64_t handle)
{
	pthread_mutex_lock(&lock);
	uint64_t address = take(DRIVER_BUFFER, handle, handle + 1).address;

	take(MAPPED_BYTE, address, address + 1);
	pthread_mutex_unlock(&lock);
}

struct holdings ledger_holdings(void)
{
	struct holdings held = { 0 };

	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < entry_count; i++)
		held.of[entries[i].type] += entries[i].end - entries[i].first;
	pthread_mutex_unlock(&lock);
	return held;
}

void ledger_check(const struct holdings *most, const char *when)
{
	static const char *const names[RESOURCE_TYPES] = {
		"heap blocks",	  "mapped bytes",  "descriptors",   "threads",
		"driver buffers", "driver events", "driver queues",
	};
	struct holdings held = ledger_holdings();

	for (size_t type = 0; type < RESOURCE_TYPES; type++)
		if (held.of[type] > most->of[type])
			trial_fail("%s, the library has %zu %s, and should have at most %zu", when,
				   held.of[type], names[type], most->of[type]);
}
