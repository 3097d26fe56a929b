/*
 * A store from the host checks the signal's watchers itself. A GPU can only fire the signal's
 * event, so for each event some sleeper listens in the driver, and checks all of that event's
 * watchers. The other sleepers stay on their semaphores, and one of them takes over when the last
 * listener goes.
 *
 * No wake-up is lost. A watcher is checked once it is listed. An event that fires while nobody
 * listens stays set. And a second listener, which could miss a firing that the first consumes, is
 * allowed only where the driver has event ages.
 */
#include "runtime/signal/sleeper.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/locks.h"

/*
 * Two, so that a thread which waits for a kernel hears of it first-hand while a worker listens too.
 */
#define MAX_LISTENERS 2

/* While a sleeper is awake, it reads so many of its oldest signals, and so many others in turn. */
#define SIGNALS_PER_LOOK 32
#define LOOK_INTERVAL_NS 2000

/* A polled signal is looked at again after this share of the time waited, within these bounds. */
#define POLL_DIVISOR 16
#define MIN_POLL_NS 50000
#define MAX_POLL_NS (4 * NS_PER_MS)

/* What a listener sleeps on. The first entry is an event of its own, by which the host wakes it. */
static struct ear {
	struct ear *next;
	struct kfd_event event;
	uint32_t count;
	struct kfd_wait_entry entries[1 + MAX_WAKE_EVENTS];
	struct wake_event *sources[1 + MAX_WAKE_EVENTS];
} *spare_ears;

static struct lock lock = LOCK_INIT(LOCK_SLEEPERS);
static LIST_HEAD(, sleeper) asleep;
static unsigned interruptions_of_all;

/* For a store from a POSIX signal's handler that has interrupted the holder of the lock. */
static _Thread_local struct {
	volatile bool is_inside, has_missed_store;
} thread;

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

static void wake(struct sleeper *sleeper)
{
	if (atomic_exchange(&sleeper->has_news, true) || !sleeper->is_asleep)
		return;
	if (sleeper->ear)
		kfd_event_set(&sleeper->ear->event);
	else
		sem_post(&sleeper->semaphore);
}

static struct watcher_list *event_list_of(const struct watcher *watcher)
{
	return watcher->event ? &watcher->event->watchers : &watcher->owner->polled;
}

static void unlist_watcher(struct watcher *watcher)
{
	struct sleeper *owner = watcher->owner;
	struct signal *signal = watcher->when.signal;

	if (owner->next_to_read == watcher)
		owner->next_to_read = TAILQ_NEXT(watcher, of_owner);
	TAILQ_REMOVE(&owner->watching, watcher, of_owner);
	TAILQ_REMOVE(&signal->watchers, &watcher->of_signal, siblings);
	TAILQ_REMOVE(event_list_of(watcher), &watcher->of_event, siblings);
	if (watcher->event)
		owner->watchers_of[watcher->event - wake_events]--;
	signal->watcher_count--;
}

static void make_due(struct watcher *watcher)
{
	watcher->is_due = true;
	TAILQ_INSERT_TAIL(&watcher->owner->due, watcher, of_owner);
	wake(watcher->owner);
}

static void check_watcher(struct watcher *watcher)
{
	if (!condition_holds(&watcher->when, &watcher->value))
		return;
	unlist_watcher(watcher);
	make_due(watcher);
}

/* Takes the next before each check, which may take the watcher off the list. */
static void check_watchers(struct watcher_list *list)
{
	for (struct watcher_link *link = TAILQ_FIRST(list), *next; link; link = next) {
		next = TAILQ_NEXT(link, siblings);
		check_watcher(link->watcher);
	}
}

static void enter(void)
{
	thread.is_inside = true;
	lock_acquire(&lock);
}

static void leave(void)
{
	for (;;) {
		lock_release(&lock);
		thread.is_inside = false;
		if (!thread.has_missed_store)
			return;
		enter();
		thread.has_missed_store = false;
		for (size_t i = 0; i < wake_event_count; i++)
			check_watchers(&wake_events[i].watchers);
	}
}

void signal_changed(struct signal *signal)
{
	if (thread.is_inside) {
		thread.has_missed_store = true;
		return;
	}

	int error = errno;

	enter();
	check_watchers(&signal->watchers);
	leave();
	errno = error;
}

void sleeper_init(struct sleeper *sleeper)
{
	*sleeper = (struct sleeper){ 0 };
	TAILQ_INIT(&sleeper->watching);
	TAILQ_INIT(&sleeper->due);
	TAILQ_INIT(&sleeper->polled);
	sem_init(&sleeper->semaphore, 0, 0);
}

static void list_watcher(struct sleeper *sleeper, struct watcher *watcher)
{
	struct signal *signal = watcher->when.signal;
	struct wake_event *event = watcher->event = signal->event;

	TAILQ_INSERT_TAIL(&sleeper->watching, watcher, of_owner);
	watcher->of_signal.watcher = watcher->of_event.watcher = watcher;
	TAILQ_INSERT_TAIL(&signal->watchers, &watcher->of_signal, siblings);
	TAILQ_INSERT_TAIL(event_list_of(watcher), &watcher->of_event, siblings);
	if (event)
		sleeper->watchers_of[event - wake_events]++;
	if (!event || !sleeper->needs[event - wake_events])
		wake(sleeper);
	/* Pairs with wake_sleepers(): either that sees the count, or the check sees the value. */
	signal->watcher_count++;
	check_watcher(watcher);
}

void sleeper_watch(struct sleeper *sleeper, struct watcher *watcher)
{
	*watcher = (struct watcher){ watcher->when, .owner = sleeper };
	enter();
	if (watcher->when.signal)
		list_watcher(sleeper, watcher);
	else
		make_due(watcher);
	leave();
}

static void forget_watcher(struct watcher *watcher)
{
	if (watcher->is_due)
		TAILQ_REMOVE(&watcher->owner->due, watcher, of_owner);
	else
		unlist_watcher(watcher);
	watcher->owner = NULL;
}

bool watcher_drop(struct watcher *watcher)
{
	enter();
	bool was_listed = watcher->owner;

	if (was_listed)
		forget_watcher(watcher);
	leave();
	return was_listed;
}

void sleeper_interrupt(struct sleeper *sleeper)
{
	enter();
	sleeper->is_interrupted = true;
	wake(sleeper);
	leave();
}

/* One that is awake would miss a mere flag, so each compares a count with what it has seen. */
void sleepers_interrupt_all(void)
{
	enter();
	interruptions_of_all++;
	for (struct sleeper *sleeper = LIST_FIRST(&asleep); sleeper;
	     sleeper = LIST_NEXT(sleeper, asleep))
		wake(sleeper);
	leave();
}

static bool is_interrupted(const struct sleeper *sleeper)
{
	return sleeper->is_interrupted || sleeper->interruptions_seen != interruptions_of_all;
}

/* Checks some watchers from this one on, and gives the next. */
static struct watcher *read_some(struct watcher *watcher)
{
	for (int i = 0; watcher && i < SIGNALS_PER_LOOK; i++) {
		struct watcher *next = TAILQ_NEXT(watcher, of_owner);

		check_watcher(watcher);
		watcher = next;
	}
	return watcher;
}

static void look_at_signals(struct sleeper *sleeper)
{
	struct watcher *rest = read_some(TAILQ_FIRST(&sleeper->watching));

	sleeper->next_to_read = read_some(sleeper->next_to_read ? sleeper->next_to_read : rest);
}

/* For each event that the sleeper needed and nobody listens to, wakes another that needs it. */
static void hand_over(const struct sleeper *sleeper)
{
	for (size_t i = 0; i < wake_event_count; i++) {
		if (!sleeper->needs[i] || wake_events[i].listeners || !wake_events[i].sleepers)
			continue;

		struct sleeper *heir = LIST_FIRST(&asleep);

		while (!heir->needs[i] || !heir->can_listen)
			heir = LIST_NEXT(heir, asleep);
		wake(heir);
	}
}

static struct ear *make_ear(void)
{
	struct ear *ear = malloc(sizeof(*ear));

	if (!ear || kfd_event_create(&ear->event, KFD_EVENT_SIGNAL)) {
		free(ear);
		return NULL;
	}
	ear->entries[0] = (struct kfd_wait_entry){ .event_id = ear->event.id,
						   .last_event_age = KFD_FIRST_EVENT_AGE };
	return ear;
}

static bool give_ear(struct sleeper *sleeper)
{
	struct ear *ear = spare_ears ? spare_ears : make_ear();

	if (!ear)
		return false;
	if (ear == spare_ears)
		spare_ears = ear->next;
	ear->count = 1;
	sleeper->ear = ear;
	return true;
}

/* Becomes a listener of those events that lack one. Returns false if it had to and could not. */
static bool choose_events(struct sleeper *sleeper)
{
	unsigned most = kfd_has_event_ages() ? MAX_LISTENERS : 1;

	for (size_t i = 0; i < wake_event_count; i++) {
		struct wake_event *event = &wake_events[i];

		if (!sleeper->needs[i] || event->listeners >= most)
			continue;
		if (!sleeper->ear && !give_ear(sleeper))
			return false;

		struct ear *ear = sleeper->ear;

		event->listeners++;
		ear->sources[ear->count] = event;
		ear->entries[ear->count++] =
			(struct kfd_wait_entry){ .event_id = event->driver.id,
						 .last_event_age = event->age };
	}
	return true;
}

/* Without ages the driver does not say which events have fired. */
static void stop_listening(struct sleeper *sleeper)
{
	struct ear *ear = sleeper->ear;

	sleeper->ear = NULL;
	for (uint32_t i = 1; i < ear->count; i++) {
		struct wake_event *event = ear->sources[i];
		uint64_t age = ear->entries[i].last_event_age;

		event->listeners--;
		if (age > event->age || !kfd_has_event_ages())
			check_watchers(&event->watchers);
		event->age = max(event->age, age);
	}
	ear->next = spare_ears;
	spare_ears = ear;
}

static void set_asleep(struct sleeper *sleeper, bool is_asleep)
{
	sleeper->is_asleep = is_asleep;
	if (is_asleep)
		LIST_INSERT_HEAD(&asleep, sleeper, asleep);
	else
		LIST_REMOVE(sleeper, asleep);
	for (size_t i = 0; sleeper->can_listen && i < wake_event_count; i++)
		if (sleeper->needs[i])
			wake_events[i].sleepers += is_asleep ? 1 : -1;
}

static void block_until(struct sleeper *sleeper, uint64_t now, uint64_t end)
{
	struct ear *ear = sleeper->ear;

	if (ear) {
		uint64_t ms = end == UINT64_MAX ? KFD_WAIT_FOREVER
						: min((end - now) / NS_PER_MS, INT32_MAX);

		if (kfd_event_wait(ear->entries, ear->count, (uint32_t)ms) == 0)
			return;
		end = now + MAX_POLL_NS; /* the driver will not let us sleep, as after a reset */
	}

	struct timespec time = as_timespec(end);

	sem_clockwait(&sleeper->semaphore, CLOCK_MONOTONIC, &time);
}

/*
 * The driver counts whole milliseconds, so a shorter sleep is made of naps, as is one without it.
 */
static void sleep_once(struct sleeper *sleeper, uint64_t start, uint64_t now, uint64_t deadline)
{
	uint64_t next_poll = now + max(min((now - start) / POLL_DIVISOR, MAX_POLL_NS), MIN_POLL_NS);
	uint64_t end = TAILQ_EMPTY(&sleeper->polled) ? deadline : min(deadline, next_poll);

	for (size_t i = 0; i < wake_event_count; i++)
		sleeper->needs[i] |= sleeper->watchers_of[i] > 0;
	sleeper->can_listen = end - now >= NS_PER_MS && choose_events(sleeper);
	if (!sleeper->can_listen) {
		end = min(end, min(next_poll, now + SPIN_NS));
		hand_over(sleeper);
	}
	set_asleep(sleeper, true);
	leave();
	block_until(sleeper, now, end);
	enter();
	set_asleep(sleeper, false);
	look_at_signals(sleeper); /* first, so that what has come together is due oldest first */
	if (sleeper->ear)
		stop_listening(sleeper);
	check_watchers(&sleeper->polled);
}

/* Others need the lock to bring news, so it is left alone between looks. */
static void spin_once(const struct sleeper *sleeper, uint64_t now)
{
	leave();
	while (!sleeper->has_news && nanoseconds(CLOCK_MONOTONIC) < now + LOOK_INTERVAL_NS)
		continue;
	enter();
}

struct watcher *sleeper_wait(struct sleeper *sleeper, uint64_t start, uint64_t deadline)
{
	struct watcher *due;
	bool has_slept = false;

	cancellation_suspend();
	enter();
	for (;;) {
		look_at_signals(sleeper);
		due = TAILQ_FIRST(&sleeper->due);
		sleeper->has_news = false;

		uint64_t now = due ? 0 : nanoseconds(CLOCK_MONOTONIC);

		if (due || is_interrupted(sleeper) || now >= deadline)
			break;
		has_slept |= now - start >= SPIN_NS;
		if (has_slept)
			sleep_once(sleeper, start, now, deadline);
		else
			spin_once(sleeper, now);
	}
	if (due) {
		forget_watcher(due);
	} else {
		sleeper->is_interrupted = false;
		sleeper->interruptions_seen = interruptions_of_all;
	}
	if (has_slept) {
		hand_over(sleeper);
		memset(sleeper->needs, 0, sizeof(sleeper->needs));
	}
	leave();
	cancellation_resume();
	return due;
}

void sleepers_stop(void)
{
	for (struct ear *ear; (ear = spare_ears); free(ear)) {
		spare_ears = ear->next;
		kfd_event_destroy(&ear->event);
	}
}
