/* The loop of a worker thread, and the two API functions that give the callback worker jobs. */
#include "runtime/signal/worker.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/base/thread.h"

struct entry {
	struct watcher watcher; /* first, so that a due watcher is its entry */
	LIST_ENTRY(entry) siblings;
	struct job job;
	bool is_cancelled;
};

static struct worker {
	struct lock lock;
	pthread_cond_t job_is_over;
	pthread_t thread;
	struct sleeper *sleeper; /* NULL until the thread starts */
	atomic_bool must_stop;
	LIST_HEAD(, entry) entries;
	struct entry *running;
	bool has_spun_in_vain; /* its last job came too late for that; only its thread uses this */
} workers[WORKER_COUNT];

/* Not an initializer, which would put the whole array into the library's file. */
void workers_start(void)
{
	for (size_t i = 0; i < WORKER_COUNT; i++)
		lock_init(&workers[i].lock, LOCK_WORKER);
}

/* A job that calls the last hsa_shut_down clears it, since that cannot wait for its own thread. */
static _Thread_local const struct worker *this_worker;

enum worker_name worker_of_this_thread(void)
{
	return this_worker ? (enum worker_name)(this_worker - workers) : WORKER_COUNT;
}

static void drop_entry(struct entry *entry)
{
	LIST_REMOVE(entry, siblings);
	signal_release(entry->job.when.signal);
	free(entry);
}

/* A job that stays goes to the back, so that one that is always due cannot starve the others. */
static void run_entry(struct worker *worker, struct entry *entry)
{
	worker->running = entry;
	lock_release(&worker->lock);

	bool stays = entry->job.run(entry->watcher.value, entry->job.argument);

	if (!this_worker) {
		free(entry);
		pthread_exit(NULL);
	}
	lock_acquire(&worker->lock);
	worker->running = NULL;
	pthread_cond_broadcast(&worker->job_is_over);
	if (stays && entry->job.when.signal && !entry->is_cancelled)
		sleeper_watch(worker->sleeper, &entry->watcher);
	else
		drop_entry(entry);
}

/* The callback thread keeps the program's signal mask while jobs come in quick succession. */
static struct entry *wait_for_entry(struct worker *worker, bool *has_program_mask)
{
	uint64_t start = nanoseconds(CLOCK_MONOTONIC);
	struct watcher *due =
		*has_program_mask ? sleeper_wait(worker->sleeper, start, start) : NULL;

	if (due)
		return (struct entry *)due;
	if (*has_program_mask)
		thread_use_program_mask(false);
	/* While jobs are far apart, spinning after each would only take a CPU from the program. */
	due = worker->must_stop ? NULL
				: sleeper_wait(worker->sleeper,
					       worker->has_spun_in_vain ? start - SPIN_NS : start,
					       WAIT_FOREVER);
	worker->has_spun_in_vain = time_until(start + SPIN_NS) == 0;
	*has_program_mask = due && is_callback_thread;
	if (*has_program_mask)
		thread_use_program_mask(true);
	return (struct entry *)due;
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;
	bool has_program_mask = false;

	this_worker = worker;
	is_callback_thread = worker == &workers[CALLBACK_WORKER];
	while (!worker->must_stop) {
		struct entry *entry = wait_for_entry(worker, &has_program_mask);

		lock_acquire(&worker->lock);
		if (entry && entry->is_cancelled)
			drop_entry(entry);
		else if (entry && !worker->must_stop)
			run_entry(worker, entry);
		lock_release(&worker->lock);
	}
	return NULL;
}

static const char *thread_name_of(enum worker_name name)
{
	static const char *const names[] = { "hsa-callbacks", "hsa-hostcalls", "hsa-copies",
					     "hsa-host-copies", "hsa-staging" };

	return names[min(name, GPU_COPY_WORKERS)];
}

static hsa_status_t worker_start(struct worker *worker)
{
	if (worker->must_stop)
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED, "the runtime is shutting down");
	worker->sleeper = malloc(sizeof(*worker->sleeper));
	if (!worker->sleeper)
		return fail_for_memory("start a thread");
	sleeper_init(worker->sleeper);

	hsa_status_t status = thread_start(&worker->thread, thread_name_of(worker - workers),
					   worker_main, worker);

	if (status != HSA_STATUS_SUCCESS) {
		free(worker->sleeper);
		worker->sleeper = NULL;
	}
	return status;
}

hsa_status_t worker_add(enum worker_name name, const struct job *job)
{
	struct worker *worker = &workers[name];
	struct entry *entry = malloc(sizeof(*entry));

	if (!entry)
		return fail_for_memory("register a handler");
	*entry = (struct entry){ .watcher.when = job->when, .job = *job };

	lock_acquire(&worker->lock);
	hsa_status_t status = worker->sleeper ? HSA_STATUS_SUCCESS : worker_start(worker);

	if (status == HSA_STATUS_SUCCESS) {
		if (job->when.signal)
			signal_retain(job->when.signal);
		LIST_INSERT_HEAD(&worker->entries, entry, siblings);
		sleeper_watch(worker->sleeper, &entry->watcher);
	} else {
		free(entry);
	}
	lock_release(&worker->lock);
	return status;
}

/* An entry whose watcher the worker has taken is the worker's to drop. */
void worker_cancel(enum worker_name name, const void *argument)
{
	struct worker *worker = &workers[name];

	lock_acquire(&worker->lock);
	for (;;) {
		for (struct entry *entry = LIST_FIRST(&worker->entries), *next; entry;
		     entry = next) {
			next = LIST_NEXT(entry, siblings);
			entry->is_cancelled |= entry->job.argument == argument;
			if (entry->is_cancelled && watcher_drop(&entry->watcher))
				drop_entry(entry);
		}
		if (worker == this_worker || !worker->running ||
		    worker->running->job.argument != argument)
			break;
		pthread_cond_wait(&worker->job_is_over, &worker->lock.mutex);
	}
	lock_release(&worker->lock);
}

static void worker_stop(struct worker *worker)
{
	lock_acquire(&worker->lock);
	bool is_started = worker->sleeper;

	worker->must_stop = true;
	if (is_started)
		sleeper_interrupt(worker->sleeper);
	if (worker == this_worker) {
		/* Nothing may wait for the job that we are in, or free it. */
		LIST_REMOVE(worker->running, siblings);
		worker->running = NULL;
	}
	lock_release(&worker->lock);

	if (worker == this_worker) {
		pthread_detach(worker->thread);
		this_worker = NULL;
		is_callback_thread = false;
	} else if (is_started) {
		pthread_join(worker->thread, NULL);
	}
}

static void worker_clear(struct worker *worker)
{
	for (struct entry *entry = LIST_FIRST(&worker->entries), *next; entry; entry = next) {
		next = LIST_NEXT(entry, siblings);
		watcher_drop(&entry->watcher);
		if (entry->job.discard && !entry->is_cancelled)
			entry->job.discard(entry->job.argument);
		drop_entry(entry);
	}
	free(worker->sleeper);
	worker->sleeper = NULL;
	worker->must_stop = false;
}

void workers_stop(void)
{
	cancellation_suspend();
	for (size_t i = 0; i < WORKER_COUNT; i++)
		worker_stop(&workers[i]);
	cancellation_resume();
}

void workers_clear(void)
{
	for (size_t i = 0; i < WORKER_COUNT; i++)
		worker_clear(&workers[i]);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t cond,
					  hsa_signal_value_t value, hsa_amd_signal_handler handler,
					  void *arg)
{
	struct job job = { { signal_from_handle(handle), cond, value }, handler, arg, NULL };

	REQUIRE_HANDLE(job.when.signal, SIGNAL, "signal");
	REQUIRE_POINTER(handler);
	REQUIRE(cond <= HSA_SIGNAL_CONDITION_GTE, "cond", "be one of the four conditions");
	return worker_add(CALLBACK_WORKER, &job);
}

struct call {
	void (*function)(void *argument);
	void *argument;
};

static bool make_call(int64_t value, void *argument)
{
	struct call call = *(struct call *)argument;

	(void)value;
	free(argument);
	call.function(call.argument);
	return false;
}

hsa_status_t hsa_amd_async_function(void (*callback)(void *arg), void *arg)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(callback);

	struct call *call = malloc(sizeof(*call));

	if (!call)
		return fail_for_memory("queue a function");
	*call = (struct call){ callback, arg };

	struct job job = { .run = make_call, .argument = call, .discard = free };
	hsa_status_t status = worker_add(CALLBACK_WORKER, &job);

	if (status != HSA_STATUS_SUCCESS)
		free(call);
	return status;
}
