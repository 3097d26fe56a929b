/* A thread's wait for one of several conditions. */
#include "runtime/signal/wait.h"

#include <sched.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"
#include "runtime/base/log.h"

#define FEW_CONDITIONS 4
#define LONG_CALLBACK_SECONDS 10

_Thread_local bool is_callback_thread;

static const struct failure *_Atomic final_failure;
static bool is_in_child;

hsa_status_t wait_start(void)
{
	return wake_events_start();
}

void wait_stop(void)
{
	sleepers_stop();
	wake_events_stop();
	final_failure = NULL;
}

void wait_give_up(const struct failure *failure)
{
	final_failure = failure;
	sleepers_interrupt_all();
}

void wait_give_up_in_child(const struct failure *failure)
{
	final_failure = failure;
	is_in_child = true;
}

hsa_status_t wait_check(void)
{
	const struct failure *failure = final_failure;

	return failure ? fail_with(failure) : HSA_STATUS_SUCCESS;
}

uint64_t deadline_after(uint64_t timeout)
{
	uint64_t now = nanoseconds(CLOCK_MONOTONIC);

	return timeout < WAIT_FOREVER - now ? now + timeout : WAIT_FOREVER;
}

uint64_t time_until(uint64_t deadline)
{
	if (deadline == WAIT_FOREVER)
		return WAIT_FOREVER;

	uint64_t now = nanoseconds(CLOCK_MONOTONIC);

	return deadline > now ? deadline - now : 0;
}

static size_t first_holding(const struct condition *conditions, size_t count, int64_t *value)
{
	size_t i = 0;

	while (i < count && !condition_holds(&conditions[i], value))
		i++;
	return i;
}

struct wait {
	const struct condition *conditions;
	size_t count, found;
	uint64_t start, deadline;
	bool is_programs;
	int64_t *value;
};

static bool is_over(struct wait *wait)
{
	wait->found = first_holding(wait->conditions, wait->count, wait->value);
	return wait->found < wait->count || time_until(wait->deadline) == 0 ||
	       (wait->is_programs && wait_check() != HSA_STATUS_SUCCESS);
}

/* Only the callback that would end such a wait can tell whether it ever will. */
static uint64_t warn_of_long_callback(const struct wait *wait)
{
	uint64_t moment = wait->start + LONG_CALLBACK_SECONDS * NS_PER_SECOND;

	if (!is_callback_thread || !wait->is_programs)
		return WAIT_FOREVER;
	if (time_until(moment) > 0)
		return moment;
	if (FIRST_TIME())
		log_warning(
			"a callback has waited for a signal for %d s, and no other callback can "
			"run until it returns\nIf another is to change that signal, wait on a "
			"thread of your own",
			LONG_CALLBACK_SECONDS);
	return WAIT_FOREVER;
}

static void sleep_with(struct wait *wait, struct watcher *watchers)
{
	struct sleeper sleeper;
	const struct watcher *due = NULL;

	sleeper_init(&sleeper);
	for (size_t i = 0; i < wait->count; i++) {
		watchers[i].when = wait->conditions[i];
		sleeper_watch(&sleeper, &watchers[i]);
	}
	while (!due && !is_over(wait))
		due = sleeper_wait(&sleeper, wait->start,
				   min(wait->deadline, warn_of_long_callback(wait)));
	for (size_t i = 0; i < wait->count; i++)
		watcher_drop(&watchers[i]);
	if (due) {
		wait->found = (size_t)(due - watchers);
		*wait->value = due->value;
	}
}

/* Returns false if there is no memory for that. */
static bool sleep_until_over(struct wait *wait)
{
	struct watcher few[FEW_CONDITIONS];
	struct watcher *watchers =
		wait->count > FEW_CONDITIONS ? calloc(wait->count, sizeof(*watchers)) : few;

	if (!watchers)
		return false;
	cancellation_suspend();
	sleep_with(wait, watchers);
	cancellation_resume();
	if (watchers != few)
		free(watchers);
	return true;
}

static size_t run_wait(struct wait *wait, uint64_t timeout, hsa_wait_state_t state)
{
	wait->found = first_holding(wait->conditions, wait->count, wait->value);
	if (is_in_child && FIRST_TIME())
		log_failure(HSALITE_LEVEL_WARNING, final_failure);
	if (wait->found < wait->count || timeout == 0)
		return wait->found;

	wait->start = nanoseconds(CLOCK_MONOTONIC);
	wait->deadline = wait->start + min(timeout, WAIT_FOREVER - wait->start);
	while (!is_over(wait)) {
		if (time_until(wait->start + SPIN_NS) > 0)
			continue;
		if (state != HSA_WAIT_STATE_ACTIVE && sleep_until_over(wait))
			break;
		/* An active wait never sleeps, but it need not keep another thread off this CPU. */
		warn_of_long_callback(wait);
		sched_yield();
	}
	return wait->found;
}

size_t wait_for_any(const struct condition *conditions, size_t count, uint64_t timeout,
		    hsa_wait_state_t state, int64_t *value)
{
	return run_wait(&(struct wait){ conditions, count, .value = value }, timeout, state);
}

size_t wait_for_program(const struct condition *conditions, size_t count, uint64_t timeout,
			hsa_wait_state_t state, int64_t *value)
{
	return run_wait(&(struct wait){ conditions, count, .is_programs = true, .value = value },
			timeout, state);
}
