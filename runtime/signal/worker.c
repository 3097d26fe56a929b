/* The loop of a worker thread, and the two API functions that give the callback worker jobs. */
#include "runtime/signal/worker.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/thread.h"
#include "runtime/system/system.h"

/* Only the worker's own thread takes an entry off the list, so it may sleep on their signals. */
struct entry {
	struct entry *next;
	struct job job;
	bool is_cancelled;
};

static struct worker {
	pthread_mutex_t lock;
	pthread_cond_t job_is_over;
	pthread_t thread;
	struct signal *news; /* not 0 when the list has changed; NULL until the thread starts */
	bool must_stop;
	struct entry *first, *last, *running;
	size_t count;
} workers[WORKER_COUNT] = {
	[0 ... WORKER_COUNT - 1] = { .lock = PTHREAD_MUTEX_INITIALIZER,
				     .job_is_over = PTHREAD_COND_INITIALIZER },
};

/* A job that calls the last hsa_shut_down clears it, since that cannot wait for its own thread. */
static _Thread_local const struct worker *this_worker;

enum worker_name worker_of_this_thread(void)
{
	return this_worker ? (enum worker_name)(this_worker - workers) : WORKER_COUNT;
}

static void append(struct worker *worker, struct entry *entry)
{
	entry->next = NULL;
	*(worker->first ? &worker->last->next : &worker->first) = entry;
	worker->last = entry;
	worker->count++;
}

static void drop(struct entry *entry)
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
	struct condition news = { worker->news, HSA_SIGNAL_CONDITION_NE, 0 };
	struct condition *all = calloc(worker->count + 1, sizeof(*all));
	size_t count = 0;
	int64_t value;

	for (const struct entry *entry = worker->first; all && entry; entry = entry->next)
		all[count++] = entry->job.when;
	if (all)
		all[count] = news;
	signal_store(worker->news, 0);
	pthread_mutex_unlock(&worker->lock);
	wait_for_any(all ? all : &news, count + 1, all ? WAIT_FOREVER : NS_PER_MS,
		     HSA_WAIT_STATE_BLOCKED, &value);
	free(all);
	pthread_mutex_lock(&worker->lock);
}

/* A job that stays goes to the back, so that one that is always due cannot starve the others. */
static void run_entry(struct worker *worker, struct entry *entry, int64_t value)
{
	worker->running = entry;
	pthread_mutex_unlock(&worker->lock);

	bool stays = entry->job.run(value, entry->job.argument);

	if (!this_worker) {
		free(entry);
		pthread_exit(NULL);
	}
	pthread_mutex_lock(&worker->lock);
	worker->running = NULL;
	pthread_cond_broadcast(&worker->job_is_over);
	if (stays && entry->job.when.signal)
		append(worker, entry);
	else
		drop(entry);
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	int64_t value;

	this_worker = worker;
	pthread_mutex_lock(&worker->lock);
	while (!worker->must_stop) {
		struct entry *entry = take_due_entry(worker, &value);

		if (!entry)
			sleep_until_due(worker);
		else if (entry->is_cancelled)
			drop(entry);
		else
			run_entry(worker, entry, value);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

static hsa_status_t start(struct worker *worker)
{
	static const char *const names[] = { "hsa-callbacks", "hsa-copies", "hsa-hostcalls" };

	if (worker->must_stop)
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED, "the runtime is shutting down");
	TRY(signal_create(0, SIGNAL_FOR_WORKER, &worker->news));

	hsa_status_t status = thread_start(&worker->thread, names[worker - workers], work, worker);

	if (status != HSA_STATUS_SUCCESS) {
		signal_release(worker->news);
		worker->news = NULL;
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

	pthread_mutex_lock(&worker->lock);
	hsa_status_t status = worker->news ? HSA_STATUS_SUCCESS : start(worker);

	if (status == HSA_STATUS_SUCCESS) {
		append(worker, entry);
		signal_store(worker->news, 1);
	} else {
		drop(entry);
	}
	pthread_mutex_unlock(&worker->lock);
	return status;
}

void worker_cancel(enum worker_name name, const void *argument)
{
	struct worker *worker = &workers[name];

	pthread_mutex_lock(&worker->lock);
	for (struct entry *entry = worker->first; entry; entry = entry->next)
		if (entry->job.argument == argument) {
			entry->is_cancelled = true;
			signal_store(worker->news, 1);
		}
	while (worker->running && worker->running->job.argument == argument) {
		worker->running->is_cancelled = true;
		if (worker == this_worker)
			break;
		pthread_cond_wait(&worker->job_is_over, &worker->lock);
	}
	pthread_mutex_unlock(&worker->lock);
}

static void stop(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	bool is_started = worker->news;

	worker->must_stop = true;
	if (is_started)
		signal_store(worker->news, 1);
	pthread_mutex_unlock(&worker->lock);

	if (worker == this_worker) {
		pthread_detach(worker->thread);
		worker->running = NULL; /* so that nothing waits for the job that we are in */
		this_worker = NULL;
	} else if (is_started) {
		pthread_join(worker->thread, NULL);
	}
}

/* The signals go with their slabs. */
static void clear(struct worker *worker)
{
	for (struct entry *entry; (entry = worker->first);) {
		worker->first = entry->next;
		if (entry->job.discard && !entry->is_cancelled)
			entry->job.discard(entry->job.argument);
		free(entry);
	}
	worker->news = NULL;
	worker->running = NULL;
	worker->count = 0;
	worker->must_stop = false;
}

void workers_stop(void)
{
	for (size_t i = 0; i < WORKER_COUNT; i++)
		stop(&workers[i]);
}

void workers_clear(void)
{
	for (size_t i = 0; i < WORKER_COUNT; i++)
		clear(&workers[i]);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t cond,
					  hsa_signal_value_t value, hsa_amd_signal_handler handler,
					  void *arg)
{
	struct job job = { { signal_from_handle(handle), cond, value }, handler, arg, NULL };

	REQUIRE_HANDLE(job.when.signal, SIGNAL);
	REQUIRE(handler != NULL && cond <= HSA_SIGNAL_CONDITION_GTE);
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
	REQUIRE(callback != NULL);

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
