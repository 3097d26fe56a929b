/* The loop of a worker thread, and the two API functions that give the callback worker jobs. */
#include "runtime/signal/worker.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/base/thread.h"

/* Only the worker's own thread takes an entry off the list, so it may sleep on their signals. */
struct entry {
	struct entry *next;
	struct job job;
	bool is_cancelled;
};

static struct worker {
	struct lock lock;
	pthread_cond_t job_is_over;
	pthread_t thread;
	struct signal *changed; /* not 0 when the list has changed; NULL until the thread starts */
	bool must_stop;
	struct entry *first, *last, *running;
	size_t count;
} workers[WORKER_COUNT] = {
	[0 ... WORKER_COUNT - 1] = { .lock = LOCK_INIT(LOCK_WORKER),
				     .job_is_over = PTHREAD_COND_INITIALIZER },
};

/* A job that calls the last hsa_shut_down clears it, since that cannot wait for its own thread. */
static _Thread_local const struct worker *this_worker;

enum worker_name worker_of_this_thread(void)
{
	return this_worker ? (enum worker_name)(this_worker - workers) : WORKER_COUNT;
}

static void append_entry(struct worker *worker, struct entry *entry)
{
	entry->next = NULL;
	*(worker->first ? &worker->last->next : &worker->first) = entry;
	worker->last = entry;
	worker->count++;
}

static void drop_entry(struct entry *entry)
{
	signal_release(entry->job.when.signal);
	free(entry);
}

static bool is_due(const struct entry *entry, int64_t *value)
{
	*value = 0;
	return entry->is_cancelled || !entry->job.when.signal ||
	       condition_holds(&entry->job.when, value);
}

static struct entry *take_due_entry(struct worker *worker, int64_t *value)
{
	struct entry *entry = worker->first, *before = NULL;

	for (; entry && !is_due(entry, value); entry = entry->next)
		before = entry;
	if (!entry)
		return NULL;
	*(before ? &before->next : &worker->first) = entry->next;
	if (worker->last == entry)
		worker->last = before;
	worker->count--;
	return entry;
}

/* Called and left with the lock held. Without memory for the whole list, it polls. */
static void sleep_until_due(struct worker *worker)
{
	struct condition changed = { worker->changed, HSA_SIGNAL_CONDITION_NE, 0 };
	struct condition *all = calloc(worker->count + 1, sizeof(*all));
	size_t count = 0;
	int64_t value;

	for (const struct entry *entry = worker->first; all && entry; entry = entry->next)
		all[count++] = entry->job.when;
	if (all)
		all[count] = changed;
	signal_store(worker->changed, 0);
	lock_release(&worker->lock);
	wait_for_any(all ? all : &changed, count + 1, all ? WAIT_FOREVER : NS_PER_MS,
		     HSA_WAIT_STATE_BLOCKED, &value);
	free(all);
	lock_acquire(&worker->lock);
}

/* A job that stays goes to the back, so that one that is always due cannot starve the others. */
static void run_entry(struct worker *worker, struct entry *entry, int64_t value)
{
	worker->running = entry;
	lock_release(&worker->lock);

	bool stays = entry->job.run(value, entry->job.argument);

	if (!this_worker) {
		free(entry);
		pthread_exit(NULL);
	}
	lock_acquire(&worker->lock);
	worker->running = NULL;
	pthread_cond_broadcast(&worker->job_is_over);
	if (stays && entry->job.when.signal)
		append_entry(worker, entry);
	else
		drop_entry(entry);
}

static void *worker_main(void *argument)
{
	struct worker *worker = argument;
	int64_t value;

	this_worker = worker;
	lock_acquire(&worker->lock);
	while (!worker->must_stop) {
		struct entry *entry = take_due_entry(worker, &value);

		if (!entry)
			sleep_until_due(worker);
		else if (entry->is_cancelled)
			drop_entry(entry);
		else
			run_entry(worker, entry, value);
	}
	lock_release(&worker->lock);
	return NULL;
}

static hsa_status_t worker_start(struct worker *worker)
{
	static const char *const names[] = { "hsa-callbacks", "hsa-copies", "hsa-hostcalls" };

	if (worker->must_stop)
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED, "the runtime is shutting down");
	TRY(signal_create(0, SIGNAL_FOR_WORKER, &worker->changed));

	hsa_status_t status =
		thread_start(&worker->thread, names[worker - workers], worker_main, worker);

	if (status != HSA_STATUS_SUCCESS) {
		signal_release(worker->changed);
		worker->changed = NULL;
	}
	return status;
}

hsa_status_t worker_add(enum worker_name name, const struct job *job)
{
	struct worker *worker = &workers[name];
	struct entry *entry = malloc(sizeof(*entry));

	if (!entry)
		return fail_for_memory("register a handler");
	*entry = (struct entry){ .job = *job };
	if (job->when.signal)
		signal_retain(job->when.signal);

	lock_acquire(&worker->lock);
	hsa_status_t status = worker->changed ? HSA_STATUS_SUCCESS : worker_start(worker);

	if (status == HSA_STATUS_SUCCESS) {
		append_entry(worker, entry);
		signal_store(worker->changed, 1);
	} else {
		drop_entry(entry);
	}
	lock_release(&worker->lock);
	return status;
}

void worker_cancel(enum worker_name name, const void *argument)
{
	struct worker *worker = &workers[name];

	lock_acquire(&worker->lock);
	for (struct entry *entry = worker->first; entry; entry = entry->next)
		if (entry->job.argument == argument) {
			entry->is_cancelled = true;
			signal_store(worker->changed, 1);
		}
	while (worker->running && worker->running->job.argument == argument) {
		worker->running->is_cancelled = true;
		if (worker == this_worker)
			break;
		pthread_cond_wait(&worker->job_is_over, &worker->lock.mutex);
	}
	lock_release(&worker->lock);
}

static void worker_stop(struct worker *worker)
{
	lock_acquire(&worker->lock);
	bool is_started = worker->changed;

	worker->must_stop = true;
	if (is_started)
		signal_store(worker->changed, 1);
	lock_release(&worker->lock);

	if (worker == this_worker) {
		pthread_detach(worker->thread);
		worker->running = NULL; /* so that nothing waits for the job that we are in */
		this_worker = NULL;
	} else if (is_started) {
		pthread_join(worker->thread, NULL);
	}
}

/* The signals go with their slabs. */
static void worker_clear(struct worker *worker)
{
	for (struct entry *entry; (entry = worker->first);) {
		worker->first = entry->next;
		if (entry->job.discard && !entry->is_cancelled)
			entry->job.discard(entry->job.argument);
		free(entry);
	}
	worker->changed = NULL;
	worker->running = NULL;
	worker->count = 0;
	worker->must_stop = false;
}

void workers_stop(void)
{
	for (size_t i = 0; i < WORKER_COUNT; i++)
		worker_stop(&workers[i]);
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
