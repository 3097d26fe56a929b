/* The events that wait for the program, oldest first. */
#include <stdlib.h>
#include <sys/eventfd.h>

#include "runtime/base/clock.h"
#include "runtime/debug/session.h"
#include "runtime/signal/wait.h"

static struct registry by_wave = REGISTRY_INIT;

void wake_waiters(void)
{
	eventfd_write(debugger.has_events, 1);
	pthread_cond_broadcast(&debugger.has_changed);
}

hsa_status_t event_post(hsalite_debug_event public, const struct queue *queue)
{
	/* A detach must get its waves going without memory too. */
	if (!debugger.is_attached)
		return HSA_STATUS_SUCCESS;

	struct event *event = calloc(1, sizeof(*event));
	/* Only a damaged save area has two waves with one id. */
	bool is_indexed = public.wave && !registry_find(&by_wave, public.wave);

	if (!event ||
	    (is_indexed && !registry_add(&by_wave, &event->wave, (void *)public.wave, 1))) {
		free(event);
		log_warning("a debug event is late or lost: the host is out of memory");
		return fail_for_memory("keep a debug event");
	}
	event->public = public;
	event->queue = queue;
	TAILQ_INSERT_TAIL(&debugger.events, event, by_age);
	wake_waiters();
	return HSA_STATUS_SUCCESS;
}

static hsalite_debug_event take_event(struct event *event)
{
	hsalite_debug_event public = event->public;
	struct wave *wave;
	eventfd_t unused;

	TAILQ_REMOVE(&debugger.events, event, by_age);
	registry_remove(&by_wave, &event->wave);
	free(event);
	if (TAILQ_EMPTY(&debugger.events))
		eventfd_read(debugger.has_events, &unused);
	if (public.kind == HSALITE_EVENT_WAVE_STOPPED && !wave_find(public.wave, &wave)) {
		struct note note = note_of(wave);

		note.is_taken = true;
		set_note(wave, note);
		if (!debugger.lowest_taken || public.wave < debugger.lowest_taken)
			debugger.lowest_taken = public.wave;
		debugger.highest_taken = max(debugger.highest_taken, public.wave);
	}
	return public;
}

bool event_take_of_wave(uint64_t wave, hsalite_debug_event *result)
{
	struct event *event = registry_find(&by_wave, wave);

	if (!event)
		return false;

	hsalite_debug_event taken = take_event(event);

	if (result)
		sized_struct_write("hsalite_debug_step", "event", result, &taken, sizeof(taken));
	return true;
}

bool has_wave_events(void)
{
	return registry_any(&by_wave);
}

void events_drop(const struct queue *queue)
{
	for (struct event *event = TAILQ_FIRST(&debugger.events), *next; event; event = next) {
		next = TAILQ_NEXT(event, by_age);
		if (!queue || event->queue == queue)
			take_event(event);
	}
}

bool await_event(uint64_t deadline)
{
	struct timespec until = as_timespec(deadline);

	return pthread_cond_clockwait(&debugger.has_changed, &debugger.lock.mutex, CLOCK_MONOTONIC,
				      &until) == 0;
}

static bool stops_queues(const struct event *event)
{
	return event->public.wave || event->public.kind == HSALITE_EVENT_MEMORY_FAULT;
}

hsa_status_t hsalite_debug_wait(hsalite_debug *session, uint64_t timeout_ns,
				hsalite_debug_event *event)
{
	uint64_t deadline = deadline_after(timeout_ns);

	ENTER_TO_READ(session, core);
	REQUIRE(event != NULL && event->size >= sizeof(event->size), "event", SIZED_STRUCT);
	if (core)
		return core_session_take_event(core, event);
	dispatches_look();
	do {
		TRY(wait_check());
		if (debugger.is_behind)
			TRY(catch_up());
		/* Since the event was posted, the program may have resumed the queues. */
		if (!TAILQ_EMPTY(&debugger.events) && stops_queues(TAILQ_FIRST(&debugger.events)))
			TRY(hold_all());
		if (!TAILQ_EMPTY(&debugger.events)) {
			hsalite_debug_event oldest = take_event(TAILQ_FIRST(&debugger.events));

			return ANSWER_SIZED(event, oldest);
		}
	} while (await_event(deadline));
	if (TAILQ_EMPTY(&debugger.events)) /* a failure has woken the waiters, and has passed */
		eventfd_read(debugger.has_events, &(eventfd_t){ 0 });
	return fail(HSALITE_STATUS_TIMEOUT, "no wave has stopped, and no code has come or gone");
}

int hsalite_debug_descriptor(const hsalite_debug *session)
{
	return session == &debugger ? debugger.has_events : -1;
}
