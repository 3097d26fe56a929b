/*
 * The worker threads. Each takes a work-group, runs it and its successors for a slice, and gives
 * it back. Slices are counted in instructions, never in time, so one worker repeats a run exactly.
 */
#include "isa/code_cache.h"
#include "isa/decode/decode.h"
#include "isa/schedule/claims.h"
#include "isa/schedule/group.h"
#include "isa/schedule/launch.h"
#include "isa/schedule/scheduler.h"
#include "isa/schedule/stall.h"
#include "isa/schedule/summary.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define TURN 4096    /* instructions between two looks at the epoch: some tens of microseconds */
#define SLICE 262144 /* instructions before another group gets the worker */
#define CHAOS_SLICE 512
#define POLL_LENGTH 64	/* a wave that sleeps again within so many instructions is only polling */
#define LINGER_NS 50000 /* a few times what it takes to start the next dispatch of a queue */
#define FIRST_NAP_NS 5000
#define LONGEST_NAP_NS 500000

struct worker {
	struct core core;
	unsigned index;
	uint64_t epoch;
	struct shared_code *code;
	uint64_t slice;
	uint64_t waves_started;
	uint64_t *opcode_counts; /* of the slice; kept for the next one */
	unsigned polls;		 /* slices in a row that achieved nothing */
};

void release_code(struct shared_code *code)
{
	if (code && --code->users == 0) {
		code_cache_destroy(code->cache);
		free(code);
	}
}

struct shared_code *acquire_code(struct isa_gpu *gpu)
{
	if (!gpu->code) {
		struct shared_code *code = malloc(sizeof(*code));

		if (!code)
			return NULL;
		*code = (struct shared_code){ code_cache_create(), 1 };
		if (!code->cache) {
			free(code);
			return NULL;
		}
		gpu->code = code;
	}
	gpu->code->users++;
	return gpu->code;
}

static bool can_admit(const struct dispatch *dispatch)
{
	return has_unstarted_groups(dispatch) && has_room_for_group(dispatch);
}

static bool is_over(const struct dispatch *dispatch)
{
	return !has_unstarted_groups(dispatch) && TAILQ_EMPTY(&dispatch->resident);
}

/* An empty grid is over at once, and needs a worker only to say so. */
static bool needs_worker(const struct dispatch *dispatch)
{
	if (dispatch->queue->paused || dispatch->stopped)
		return false;
	return can_admit(dispatch) || !TAILQ_EMPTY(&dispatch->ready) || !dispatch->group_count;
}

static struct dispatch *find_dispatch(void)
{
	struct dispatch *dispatch;

	TAILQ_FOREACH(dispatch, &scheduler.dispatches, link)
		if (needs_worker(dispatch))
			return dispatch;
	return NULL;
}

/*
 * A new group comes first: those that are resident may be waiting for it. NULL without memory.
 * Another worker may take the last number at any time; the new group then finishes at once.
 */
static struct group *take_group(struct dispatch *dispatch)
{
	struct group *group = TAILQ_FIRST(&dispatch->ready);
	const bool shuffles = core_options.chaos;

	if (!group || (can_admit(dispatch) && !(shuffles && next_random(&scheduler.random) % 4))) {
		group = admit_group(dispatch);
		if (group)
			take_over_claim(group);
		return group;
	}
	if (shuffles && next_random(&scheduler.random) % 2)
		group = TAILQ_LAST(&dispatch->ready, group_list);
	TAILQ_REMOVE(&dispatch->ready, group, ready_link);
	withdraw_offer(group);
	return group;
}

static void forget_spans(struct worker *worker)
{
	memset(worker->core.spans, 0, sizeof(worker->core.spans));
	worker->epoch = scheduler.epoch;
	scheduler.seen_epochs[worker->index] = worker->epoch;
}

static void learn_traps(struct core *core, const struct isa_gpu *gpu)
{
	core->traps = gpu->traps;
	core->watching = false;
	for (unsigned i = 0; i < ISA_WATCHES; i++)
		core->watching |= gpu->traps.watches[i].accesses != 0;
}

void connect_core(struct core *core, const struct isa_queue *queue, const struct shared_code *code)
{
	core->target = queue->gpu->target;
	core->callbacks = queue->gpu->config.callbacks;
	core->code = code->cache;
	core->sram_ecc = queue->gpu->config.sram_ecc;
	core->waived_rules = core_options.waived_rules;
	core->context = queue->config.context;
	core->doorbell_reply = queue->config.doorbell_id;
	learn_traps(core, queue->gpu);
}

static void prepare_core(struct worker *worker, struct group *group)
{
	struct core *core = &worker->core;

	connect_core(core, group->dispatch->queue, worker->code);
	core->group = &group->state;
	core->worker = worker->index;
	core->observed = group->dispatch->observed;
	core->tells_instructions = group->dispatch->tells_instructions;
	core->tells_stretches = group->dispatch->tells_stretches;
	core->gws = &group->dispatch->queue->gpu->gws;
	core->gws_grant = group->dispatch->launch.gws_grant;
	core->dispatch_id = group->dispatch->launch.dispatch_id;
	worker->slice =
		core_options.chaos ? 1 + next_random(&scheduler.random) % CHAOS_SLICE : SLICE;
	forget_spans(worker);
}

/* Between turns: the one place where a running worker learns of unmappings, traps and pauses. */
static bool may_go_on(struct worker *worker, const struct dispatch *dispatch)
{
	if (UNLIKELY(scheduler.epoch != worker->epoch)) {
		pthread_mutex_lock(&scheduler.lock);
		forget_spans(worker);
		learn_traps(&worker->core, dispatch->queue->gpu);
		pthread_cond_broadcast(&scheduler.quiet);
		pthread_mutex_unlock(&scheduler.lock);
	}
	return !dispatch->queue->paused && !dispatch->stopped;
}

static uint64_t slice_length(const struct worker *worker, const struct dispatch *dispatch)
{
	const uint64_t most = core_options.max_instructions;

	return most ? smaller_of(worker->slice, most - smaller_of(dispatch->executed, most - 1))
		    : worker->slice;
}

/* False if no group is left for these places. */
static bool begin_group(struct worker *worker, struct group *group, uint64_t finished)
{
	if (!take_number(group, finished))
		return false;
	start_group(&worker->core, group);
	worker->waves_started += group->wave_count;
	if (worker->core.observed)
		observe_group(&worker->core);
	return true;
}

/* A group that finishes hands its waves to the next one of the dispatch, without the lock. */
static enum progress run_slice(struct worker *worker, struct group *group)
{
	struct dispatch *dispatch = group->dispatch;
	struct core *core = &worker->core;
	const uint64_t start = core->executed, slice = slice_length(worker, dispatch);
	uint64_t finished = 0;

	do {
		if (!group->started && !begin_group(worker, group, finished))
			return GROUP_FINISHED;

		const enum progress progress =
			run_group(core, group, smaller_of(TURN, start + slice - core->executed));

		if (progress == GROUP_FINISHED && core->observed)
			observe_group_end(core);
		finished += progress == GROUP_FINISHED;
		if (progress == GROUP_FINISHED)
			group->started = false;
		else if (progress != GROUP_BUSY)
			return progress;
	} while (is_worth_spending(slice, core->executed - start) && may_go_on(worker, dispatch));
	/* Its places would be given up, and the claim with them. */
	if (!group->started && has_claim(group))
		begin_group(worker, group, finished);
	return group->started ? GROUP_BUSY : GROUP_FINISHED;
}

static void collect_counts(struct worker *worker, struct dispatch *dispatch, uint64_t executed)
{
	uint64_t *counts = worker->core.opcode_counts;

	dispatch->executed += executed;
	dispatch->waves_started += worker->waves_started;
	worker->waves_started = 0;
	for (unsigned row = 0; counts && row < opcode_count; row++) {
		dispatch->opcode_counts[row] += counts[row];
		counts[row] = 0;
	}
}

static void stop_dispatch(struct dispatch *dispatch, dispatch_report *report)
{
	if (report && !atomic_exchange(&dispatch->stopped, true))
		dispatch->report = report;
}

/* A slice may end in the middle of a poll, so the instructions count from one wait to the next. */
static void judge_slice(struct worker *worker, struct group *group, enum progress progress,
			uint64_t executed)
{
	group->work += executed;

	const bool has_worked = progress == GROUP_FINISHED || worker->waves_started ||
				group->passed_gws ||
				group->work > (uint64_t)POLL_LENGTH * group->wave_count;
	const bool only_polled = progress == GROUP_SLEEPING && !has_worked;

	worker->polls = only_polled ? worker->polls + 1 : 0;
	if (progress == GROUP_SLEEPING) {
		group->work = 0;
		group->passed_gws = false;
	}
	if (has_worked)
		note_progress(group->dispatch->queue->gpu);
	else if (only_polled)
		stop_dispatch(group->dispatch, note_idle_turn(group));
}

/* Has the lock, but lets go of it while the waves run. */
static void serve_group(struct worker *worker, struct group *group)
{
	struct dispatch *dispatch = group->dispatch;
	const uint64_t before = worker->core.executed;

	prepare_core(worker, group);
	pthread_mutex_unlock(&scheduler.lock);

	const enum progress progress = run_slice(worker, group);
	const uint64_t executed = worker->core.executed - before;

	pthread_mutex_lock(&scheduler.lock);
	scheduler.seen_epochs[worker->index] = NOT_RUNNING;
	judge_slice(worker, group, progress, executed);
	collect_counts(worker, dispatch, executed);
	group->stuck = progress == GROUP_STUCK;
	offer_claim(group);
	if (progress == GROUP_FINISHED)
		release_group(group);
	else if (!group->stuck)
		TAILQ_INSERT_TAIL(&dispatch->ready, group, ready_link);
	if (core_options.max_instructions && dispatch->executed >= core_options.max_instructions &&
	    !is_over(dispatch))
		stop_dispatch(dispatch, report_runaway);
}

static void report_no_memory(struct dispatch *dispatch)
{
	const struct isa_queue *queue = dispatch->queue;

	dispatch->stopped = true;
	pthread_mutex_unlock(&scheduler.lock);
	queue->gpu->config.callbacks->broken_rule(
		queue->config.context, "the host has no memory left for a dispatch's waves.");
	pthread_mutex_lock(&scheduler.lock);
}

static void run_dispatch(struct worker *worker, struct dispatch *dispatch)
{
	struct core *core = &worker->core;

	if (dispatch->opcode_counts && !worker->opcode_counts)
		worker->opcode_counts = calloc(opcode_count, sizeof(*worker->opcode_counts));
	core->opcode_counts = dispatch->opcode_counts ? worker->opcode_counts : NULL;
	worker->code = acquire_code(dispatch->queue->gpu);

	const bool equipped = worker->code && (core->opcode_counts || !dispatch->opcode_counts);
	struct group *group = equipped ? take_group(dispatch) : NULL;

	if (group) {
		/* The group that this worker is about to start may be the last. */
		if (dispatch->next_group + 1 < dispatch->group_count ||
		    !TAILQ_EMPTY(&dispatch->ready) ||
		    TAILQ_FIRST(&scheduler.dispatches) != dispatch)
			call_worker();
		serve_group(worker, group);
	} else {
		report_no_memory(dispatch);
	}
	release_code(worker->code);
}

/* The last worker to leave a dispatch that has ended, well or badly, reports it. */
static void serve_dispatch(struct worker *worker, struct dispatch *dispatch)
{
	struct isa_queue *queue = dispatch->queue;

	TAILQ_REMOVE(&scheduler.dispatches, dispatch, link);
	TAILQ_INSERT_TAIL(&scheduler.dispatches, dispatch, link);
	queue->workers++;
	dispatch->workers++;
	if (!is_over(dispatch))
		run_dispatch(worker, dispatch);
	if (--dispatch->workers == 0 && (is_over(dispatch) || dispatch->report)) {
		const bool finished = !dispatch->report;

		if (finished)
			remove_dispatch(dispatch);
		pthread_mutex_unlock(&scheduler.lock);
		if (finished)
			retire_dispatch(dispatch, true);
		else
			dispatch->report(dispatch);
		pthread_mutex_lock(&scheduler.lock);
	}
	queue->workers--;
	pthread_cond_broadcast(&scheduler.quiet);
}

/*
 * Once every resident group has polled in vain, the host program needs the core more than the
 * waves do. The naps grow longer, and a new dispatch ends one.
 */
static void rest_if_polling(struct worker *worker, unsigned resident_groups)
{
	const unsigned rounds = worker->polls / resident_groups;
	struct timespec until;

	if (!rounds || worker->polls % resident_groups)
		return;
	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += (long)smaller_of((uint64_t)FIRST_NAP_NS * rounds, LONGEST_NAP_NS);
	until.tv_sec += until.tv_nsec / 1000000000;
	until.tv_nsec %= 1000000000;
	pthread_cond_clockwait(&scheduler.arrival, &scheduler.lock, CLOCK_MONOTONIC, &until);
}

void give_way(void)
{
	syscall(SYS_sched_yield);
}

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/*
 * Dispatches come in series, and waking a sleeping core takes longer than many of them run. So a
 * worker stays awake for a moment, but gives way to any other thread. Returns whether it was
 * called.
 */
static bool linger(void)
{
	const unsigned calls = scheduler.calls;

	scheduler.lingering_workers++;
	pthread_mutex_unlock(&scheduler.lock);
	for (const uint64_t end = monotonic_ns() + LINGER_NS;
	     scheduler.calls == calls && monotonic_ns() < end;)
		give_way();
	pthread_mutex_lock(&scheduler.lock);
	scheduler.lingering_workers--;
	return scheduler.calls != calls;
}

static void *work(void *argument)
{
	struct worker worker = { .index = (unsigned)(uintptr_t)argument };
	char name[16];

	snprintf(name, sizeof(name), "sim-wave-%u", worker.index);
	pthread_setname_np(pthread_self(), name);
	fesetenv(FE_DFL_ENV); /* the program's rounding and flushing are not the GPU's */
	pthread_mutex_lock(&scheduler.lock);
	for (;;) {
		struct dispatch *dispatch = find_dispatch();

		if (dispatch) {
			serve_dispatch(&worker, dispatch);
			if (worker.polls && scheduler.resident_groups)
				rest_if_polling(&worker, scheduler.resident_groups);
			continue;
		}
		if (linger() || find_dispatch())
			continue;
		scheduler.idle_workers++;
		pthread_cond_wait(&scheduler.work, &scheduler.lock);
		scheduler.idle_workers--;
	}
	return NULL;
}

static unsigned wanted_workers(void)
{
	cpu_set_t allowed;

	if (!scheduler.cores)
		scheduler.cores = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
					  ? CPU_COUNT(&allowed)
					  : 1;
	return smaller_of(core_options.threads ? core_options.threads : scheduler.cores,
			  MAX_WORKERS);
}

bool isa_has_every_core(void)
{
	const unsigned awake = scheduler.worker_count - scheduler.idle_workers;

	return scheduler.resident_groups && awake >= scheduler.cores;
}

/* The thread inherits a full mask, so the program's signals never land on it. */
static void start_worker(void)
{
	const uintptr_t index = scheduler.worker_count;
	sigset_t all;
	sigset_t before;
	pthread_t thread;

	scheduler.seen_epochs[index] = NOT_RUNNING;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, work, (void *)index) == 0) {
		pthread_detach(thread);
		scheduler.worker_count++;
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool call_worker(void)
{
	if (scheduler.lingering_workers)
		scheduler.calls++;
	else if (scheduler.idle_workers)
		pthread_cond_signal(&scheduler.work);
	else if (scheduler.worker_count < wanted_workers())
		start_worker();
	return scheduler.worker_count > 0;
}
