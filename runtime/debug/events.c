/* The events that wait for the program, oldest first. */
#include <stdlib.h>
#include <sys/eventfd.h>

#include "runtime/base/clock.h"
#include "runtime/debug/session.h"
#include "runtime/signal/wait.h"

static struct event **end = &debugger.events;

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

	struct event *event = malloc(sizeof(*event));

	if (!event) {
		log_warning("a debug event is late or lost: the host is out of memory");
		return fail_for_memory("keep a debug event");
	}
	*event = (struct event){ NULL, public, queue };
	*end = event;
	end = &event->next;
	wake_waiters();
	return HSA_STATUS_SUCCESS;
}

static hsalite_debug_event take_event(struct event **link)
{
	struct event *event = *link;
	hsalite_debug_event public = event->public;
	struct wave *wave;
	eventfd_t unused;

	*link = event->next;
	if (!*link)
		end = link;
	free(event);
	if (!debugger.events)
		eventfd_read(debugger.has_events, &unused);
	if (public.kind == HSALITE_EVENT_WAVE_STOPPED && !wave_find(public.wave, &wave)) {
		struct note note = note_of(wave);

		note.is_taken = true;
		set_note(wave, note);
	}
	return public;
}

bool event_take_of_wave(uint64_t wave, hsalite_debug_event *result)
{
	for (struct event **link = &debugger.events; *link; link = &(*link)->next) {
		if ((*link)->public.wave != wave)
			continue;

		hsalite_debug_event event = take_event(link);

		if (result)
			sized_struct_write("hsalite_debug_step", "event", result, &event,
					   sizeof(event));
		return true;
	}
	return false;
}

void events_drop(const struct queue *queue)
{
	for (struct event **link = &debugger.events; *link;)
		if (!queue || (*link)->queue == queue)
			take_event(link);
		else
			link = &(*link)->next;
}

bool await_event(uint64_t deadline)
{
	struct timespec until = as_timespec(deadline);

	return pthread_cond_clockwait(&debugger.has_changed, &debugger.lock.mutex, CLOCK_MONOTONIC,
				      &until) == 0;
}

hsa_status_t hsalite_debug_wait(hsalite_debug *session, uint64_t timeout_ns,
				hsalite_debug_event *event)
{
	uint64_t deadline = deadline_after(timeout_ns);

	ENTER(session);
	REQUIRE(event != NULL && event->size >= sizeof(event->size), "event", SIZED_STRUCT);
	do {
		TRY(wait_check());
		if (debugger.is_behind)
			TRY(catch_up());
		/* Since the event was posted, the program may have resumed the queues. */
		if (debugger.events && !debugger.events->public.code)
			TRY(hold_all());
		if (debugger.events) {
			hsalite_debug_event oldest = take_event(&debugger.events);

			return ANSWER_SIZED(event, oldest);
		}
	} while (await_event(deadline));
	if (!debugger.events) /* a failure has woken the waiters, and has passed */
		eventfd_read(debugger.has_events, &(eventfd_t){ 0 });
	return fail(HSALITE_STATUS_TIMEOUT, "no wave has stopped, and no code has come or gone");
}

int hsalite_debug_descriptor(const hsalite_debug *session)
{
	return session == &debugger ? debugger.has_events : -1;
}
