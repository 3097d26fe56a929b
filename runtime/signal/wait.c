/*
 * Sleeping without losing a wake-up. The danger is a signal that changes after a thread's last look
 * at it and before that thread is asleep, while another sleeper consumes the event.
 *
 * From KFD 1.14 on, an event counts its firings, and a wait returns at once if the count, its age,
 * is not the one from before the look. Older drivers lack that. There, all signals share one event,
 * only one thread at a time sleeps on it, and that thread wakes the rest.
 */
#include "runtime/signal/wait.h"

#include <sched.h>

#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"

#define SPIN_NS 200000 /* longer than a short kernel, and a few times what a wake-up takes */
#define NAP_NS 200000

/* A polled signal is looked at again after this share of the time waited, within these bounds. */
#define POLL_DIVISOR 16
#define MAX_POLL_NS (50 * NS_PER_MS)

/* Each thread's signals get one of the program's events, so that threads seldom wake each other. */
enum {
	SERVICE_EVENT,
	WORKER_EVENT,
	FIRST_PROGRAM_EVENT,
	EVENT_COUNT = FIRST_PROGRAM_EVENT + 8
};

static struct wake_event events[EVENT_COUNT];
static struct lock lock = LOCK_INIT(LOCK_WAIT_EVENTS);

static const struct failure *_Atomic reset;

/* For drivers without ages. The lock guards these too. */
static pthread_cond_t turn_is_over = PTHREAD_COND_INITIALIZER;
static bool has_sleeper;
static _Atomic uint64_t turn;

static bool has_ages(void)
{
	return kfd_minor_version() >= KFD_MINOR_EVENT_AGE;
}

static hsa_status_t open_event(struct wake_event *event)
{
	int error = 0;

	if (event->exists)
		return HSA_STATUS_SUCCESS;
	lock_acquire(&lock);
	if (!event->exists) {
		error = kfd_event_create(&event->driver, KFD_EVENT_SIGNAL);
		event->age = 1;
		event->exists = !error;
	}
	lock_release(&lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot create an event: %s",
			    kfd_error());
	return HSA_STATUS_SUCCESS;
}

hsa_status_t wait_start(void)
{
	return open_event(&events[SERVICE_EVENT]);
}

void wait_stop(void)
{
	for (size_t i = 0; i < EVENT_COUNT; i++) {
		kfd_event_destroy(&events[i].driver);
		events[i].exists = false;
	}
	reset = NULL;
}

const struct kfd_event *wait_service_event(void)
{
	return &events[SERVICE_EVENT].driver;
}

static size_t event_of_this_thread(void)
{
	static atomic_uint threads;
	static _Thread_local size_t index;

	if (!index)
		index = FIRST_PROGRAM_EVENT + threads++ % (EVENT_COUNT - FIRST_PROGRAM_EVENT);
	return index;
}

hsa_status_t wait_choose_event(enum signal_use use, struct wake_event **event)
{
	if (use == SIGNAL_FOR_SERVICE)
		*event = &events[SERVICE_EVENT];
	else if (use == SIGNAL_FOR_WORKER || !has_ages())
		*event = &events[WORKER_EVENT];
	else
		*event = &events[event_of_this_thread()];
	return open_event(*event);
}

void wait_give_up(const struct failure *failure)
{
	reset = failure;
	for (size_t i = WORKER_EVENT; i < EVENT_COUNT; i++)
		if (events[i].exists)
			kfd_event_set(&events[i].driver);
}

hsa_status_t wait_check(void)
{
	const struct failure *failure = reset;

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

bool condition_holds(const struct condition *condition, int64_t *value)
{
	*value = signal_load(condition->signal);
	switch (condition->test) {
	case HSA_SIGNAL_CONDITION_EQ:
		return *value == condition->operand;
	case HSA_SIGNAL_CONDITION_NE:
		return *value != condition->operand;
	case HSA_SIGNAL_CONDITION_LT:
		return *value < condition->operand;
	case HSA_SIGNAL_CONDITION_GTE:
		return *value >= condition->operand;
	}
	return true; /* no such test: HSA lets a wait end early, and that beats never */
}

static size_t first_holding(const struct condition *conditions, size_t count, int64_t *value)
{
	size_t i = 0;

	while (i < count && !condition_holds(&conditions[i], value))
		i++;
	return i;
}

/* What a thread notes before its last look at the values, to tell later whether it is too late. */
struct sleep {
	struct kfd_wait_entry entries[EVENT_COUNT];
	struct wake_event *events[EVENT_COUNT];
	uint32_t count;
	bool must_poll;
	uint64_t turn;
};

static void prepare_sleep(struct sleep *sleep, const struct condition *conditions, size_t count)
{
	bool is_listed[EVENT_COUNT] = { false };

	sleep->count = 0;
	sleep->must_poll = false;
	sleep->turn = turn;
	for (size_t i = 0; i < count; i++) {
		struct wake_event *event = conditions[i].signal->event;

		sleep->must_poll |= conditions[i].signal->is_polled;
		if (is_listed[event - events])
			continue;
		is_listed[event - events] = true;
		sleep->events[sleep->count] = event;
		sleep->entries[sleep->count++] =
			(struct kfd_wait_entry){ .event_id = event->driver.id,
						 .last_event_age = event->age };
	}
}

static void nap(uint64_t deadline)
{
	struct timespec length = as_timespec(min(time_until(deadline), NAP_NS));

	nanosleep(&length, NULL);
}

static void sleep_in_driver(struct sleep *sleep, uint64_t deadline)
{
	uint64_t left = time_until(deadline);
	uint64_t ms = left == WAIT_FOREVER ? KFD_WAIT_FOREVER : min(left / NS_PER_MS, INT32_MAX);

	/* The driver counts whole milliseconds, so the last fraction of one is polled. */
	if (ms == 0 || kfd_event_wait(sleep->entries, sleep->count, (uint32_t)ms) != 0)
		nap(deadline);
	for (uint32_t i = 0; i < sleep->count; i++)
		sleep->events[i]->age = sleep->entries[i].last_event_age;
}

static void sleep_in_turns(struct sleep *sleep, uint64_t deadline)
{
	struct timespec end = as_timespec(deadline);

	lock_acquire(&lock);
	if (turn == sleep->turn && has_sleeper) {
		pthread_cond_clockwait(&turn_is_over, &lock.mutex, CLOCK_MONOTONIC, &end);
	} else if (turn == sleep->turn) {
		has_sleeper = true;
		lock_release(&lock);
		sleep_in_driver(sleep, deadline);
		lock_acquire(&lock);
		has_sleeper = false;
		turn++;
		pthread_cond_broadcast(&turn_is_over);
	}
	lock_release(&lock);
}

/* Pairs with wake_sleepers(). */
static void count_sleeper(const struct condition *conditions, size_t count, int change)
{
	for (size_t i = 0; i < count; i++)
		conditions[i].signal->sleepers += change;
}

struct wait {
	const struct condition *conditions;
	size_t count, found;
	uint64_t start, deadline;
	bool ends_on_reset;
	int64_t *value;
};

static bool is_over(struct wait *wait)
{
	wait->found = first_holding(wait->conditions, wait->count, wait->value);
	return wait->found < wait->count || time_until(wait->deadline) == 0 ||
	       (wait->ends_on_reset && wait_check() != HSA_STATUS_SUCCESS);
}

static uint64_t next_look(const struct wait *wait, bool must_poll)
{
	uint64_t now = nanoseconds(CLOCK_MONOTONIC);
	uint64_t pause = max(min((now - wait->start) / POLL_DIVISOR, MAX_POLL_NS), NAP_NS);

	return must_poll ? min(wait->deadline, now + pause) : wait->deadline;
}

static void sleep_until_over(struct wait *wait)
{
	struct sleep sleep;

	count_sleeper(wait->conditions, wait->count, +1);
	for (;;) {
		prepare_sleep(&sleep, wait->conditions, wait->count);
		if (is_over(wait))
			break;
		if (has_ages())
			sleep_in_driver(&sleep, next_look(wait, sleep.must_poll));
		else
			sleep_in_turns(&sleep, next_look(wait, sleep.must_poll));
	}
	count_sleeper(wait->conditions, wait->count, -1);
}

static size_t run_wait(struct wait *wait, uint64_t timeout, hsa_wait_state_t state)
{
	wait->found = first_holding(wait->conditions, wait->count, wait->value);
	if (wait->found < wait->count || timeout == 0)
		return wait->found;

	wait->start = nanoseconds(CLOCK_MONOTONIC);
	wait->deadline = wait->start + min(timeout, WAIT_FOREVER - wait->start);
	while (!is_over(wait)) {
		if (time_until(wait->start + SPIN_NS) > 0)
			continue;
		if (state != HSA_WAIT_STATE_ACTIVE) {
			sleep_until_over(wait);
			break;
		}
		/* An active wait never sleeps, but it need not keep another thread off this CPU. */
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
	return run_wait(&(struct wait){ conditions, count, .ends_on_reset = true, .value = value },
			timeout, state);
}
