/* Tells failure points apart by their call stacks, and remembers which have been tried. */
#include "hsalite/robustness/inject.h"

#include <errno.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hsalite/robustness/trial.h"

#define MAX_POINTS 4096
#define MAX_FRAMES 32

struct points {
	uint64_t hashes[MAX_POINTS];
	size_t count;
};

static struct record {
	struct points tried;
	bool failures_last;

	/* The newest failure. */
	enum call_kind kind;
	char name[32];
	void *frames[MAX_FRAMES];
	int depth;
} *record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct points met;
static bool is_started;
static int injected_error;

void inject_begin_sweep(bool failures_last)
{
	if (!record)
		record = mmap(NULL, sizeof(*record), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	CHECK(record != MAP_FAILED);
	*record = (struct record){ .failures_last = failures_last, .kind = CALL_KINDS };
	/* The first use loads the unwinder, which every trial then inherits. */
	backtrace(record->frames, MAX_FRAMES);
}

enum call_kind inject_take_result(void)
{
	enum call_kind kind = record->kind;

	record->kind = CALL_KINDS;
	return kind;
}

void inject_print_point(void)
{
	fprintf(stderr, "after %s failed%s here (see addr2line -fi):\n", record->name,
		record->failures_last ? " for good" : " once");
	backtrace_symbols_fd(record->frames, record->depth, STDERR_FILENO);
}

static void set_started(bool value)
{
	pthread_mutex_lock(&lock);
	is_started = value;
	pthread_mutex_unlock(&lock);
}

void inject_start(void)
{
	set_started(true);
}

void inject_stop(void)
{
	set_started(false);
}

int inject_error(void)
{
	pthread_mutex_lock(&lock);
	int error = injected_error;

	pthread_mutex_unlock(&lock);
	return error;
}

/* Returns false if it was there already. */
static bool insert(struct points *points, uint64_t hash)
{
	for (size_t i = 0; i < points->count; i++)
		if (points->hashes[i] == hash)
			return false;
	CHECK(points->count < MAX_POINTS);
	points->hashes[points->count++] = hash;
	return true;
}

static bool is_at_untried_point(enum call_kind kind)
{
	/*
	 * The second turn of a loop has the first one's work to undo. One sweep of those will do.
	 */
	unsigned visits = record->failures_last || kind == CALL_RELEASE ? 1 : 2;
	uint64_t hash = 0;

	record->depth = backtrace(record->frames, MAX_FRAMES);
	for (int i = 0; i < record->depth; i++)
		hash = (hash + (uintptr_t)record->frames[i]) * 0x100000001b3; /* FNV's prime */
	for (unsigned visit = 0; visit < visits; visit++)
		if (insert(&met, hash + visit))
			return insert(&record->tried, hash + visit);
	return false;
}

static bool decide(enum call_kind kind, const char *name, int error)
{
	if (!is_started || (record->failures_last && kind == CALL_RELEASE))
		return false;
	if (injected_error)
		return record->failures_last && kind == record->kind;
	if (!is_at_untried_point(kind))
		return false;
	record->kind = kind;
	snprintf(record->name, sizeof(record->name), "%s", name);
	injected_error = error;
	return true;
}

bool must_fail(enum call_kind kind, const char *name, int error)
{
	pthread_mutex_lock(&lock);
	bool fails = decide(kind, name, error);

	pthread_mutex_unlock(&lock);
	if (fails)
		errno = error;
	return fails;
}
