/* Events and waiting, after Linux's amdkfd/kfd_events.c. */
#include "driver/events.h"

#include "driver/memory.h"

#include <stdlib.h>
#include <string.h>

#define OTHER_EVENTS 4096
#define KERNEL_PAGE_SLOTS 256
#define JIFFY (4 * MILLISECOND)
#define MOST_WAITED (1U << 20)

struct event {
	bool exists, auto_reset, is_set;
	uint32_t type;
	uint64_t age;
	struct event_data report; /* of a fault or a reset */
};

/* One thread inside WAIT_EVENTS. */
struct wait {
	struct wait *next;
	atomic_uint wakeups;
	uint32_t count;
	struct waiter {
		struct event *event; /* NULL once it is destroyed */
		bool queued, activated, tracks_age;
	} waiters[];
};

struct events {
	struct buffer *page;
	unsigned slot_count; /* 0 until there is a page, the program's or the kernel's */
	unsigned highest_signal;
	struct wait *waits;
	struct event signals[SIGNAL_EVENTS], others[OTHER_EVENTS];
};

static struct events *events(void)
{
	if (!process->events)
		process->events = must(calloc(1, sizeof(*process->events)));
	return process->events;
}

static struct event *event_of(uint32_t id)
{
	struct event *event = NULL;

	if (id < SIGNAL_EVENTS)
		event = &events()->signals[id];
	else if (id - FIRST_OTHER_EVENT < OTHER_EVENTS)
		event = &events()->others[id - FIRST_OTHER_EVENT];
	return event && event->exists ? event : NULL;
}

static _Atomic uint64_t *slot_of(uint32_t id)
{
	return (_Atomic uint64_t *)events()->page->object->memory->host + id;
}

static int adopt_page(uint64_t handle)
{
	struct buffer *page = buffer_of(handle);

	if (events()->slot_count)
		return refuse(EINVAL, RULE_REINIT, "the process has an event page already");
	if (!page || page->object->kind != ALLOC_GTT ||
	    page->object->memory->size < SIGNAL_EVENTS * sizeof(uint64_t))
		return refuse(EINVAL, RULE_EVENT_LIMITS,
			      "handle " HEX " is no event page: 32768 bytes of GTT", handle);
	memset(page->object->memory->host, 0xff, SIGNAL_EVENTS * sizeof(uint64_t));
	page->is_event_page = true;
	events()->page = page;
	events()->slot_count = SIGNAL_EVENTS;
	return 0;
}

static int pick_signal_id(struct create_event_args *args)
{
	uint32_t id = 1;

	if (!events()->slot_count) {
		explain(RULE_WAKEUPS, "a signal event comes before the event page, so the kernel "
				      "keeps a page that no GPU reaches");
		events()->slot_count = KERNEL_PAGE_SLOTS;
	}
	while (event_of(id))
		id++;
	if (id == events()->slot_count)
		return refuse(ENOSPC, RULE_EVENT_LIMITS, "all %u signal events are in use", id - 1);
	if (events()->page)
		*slot_of(id) = UNWRITTEN;
	if (id > events()->highest_signal)
		events()->highest_signal = id;
	args->id = args->slot = id;
	args->page = (uint64_t)MMAP_EVENTS << MMAP_TYPE_SHIFT;
	return 0;
}

static int pick_other_id(struct create_event_args *args)
{
	for (args->id = FIRST_OTHER_EVENT; event_of(args->id);)
		args->id++;
	return args->id - FIRST_OTHER_EVENT < OTHER_EVENTS ? 0 : -ENOMEM;
}

int create_event(struct create_event_args *args)
{
	bool has_slot = args->type == EVENT_SIGNAL || args->type == EVENT_DEBUG;
	int error = args->page ? adopt_page(args->page) : 0;

	if (error)
		return error;
	args->page = 0;
	error = has_slot ? pick_signal_id(args) : pick_other_id(args);
	if (error)
		return error;
	*(has_slot ? &events()->signals[args->id]
		   : &events()->others[args->id - FIRST_OTHER_EVENT]) = (struct event){
		.exists = true, .auto_reset = args->auto_reset, .type = args->type, .age = 1
	};
	args->trigger = args->id;
	return 0;
}

/* Wakes the event's waiters, and says whether there were any. */
static bool wake_waiters(const struct event *event)
{
	bool any = false;

	for (struct wait *wait = events()->waits; wait; wait = wait->next) {
		for (struct waiter *w = wait->waiters; w < wait->waiters + wait->count; w++) {
			if (w->event != event || !w->queued)
				continue;
			any = w->activated = true;
			if (!event->exists)
				w->event = NULL;
			wait->wakeups++;
			wake_sleepers(&wait->wakeups);
		}
	}
	return any;
}

static void fire(struct event *event)
{
	event->age++;
	event->is_set = !wake_waiters(event) || !event->auto_reset;
}

int destroy_event(struct id_args *args)
{
	struct event *event = event_of(args->id);

	if (!event)
		return refuse(EINVAL, NO_RULE, "there is no event %u", args->id);
	event->exists = false;
	wake_waiters(event);
	return 0;
}

static struct event *signal_event_of(uint32_t id)
{
	struct event *event = event_of(id);

	if (event && event->type == EVENT_SIGNAL)
		return event;
	explain(NO_RULE, "there is no signal event %u", id);
	return NULL;
}

int set_event(struct id_args *args)
{
	struct event *event = signal_event_of(args->id);

	if (!event)
		return -EINVAL;
	fire(event);
	return 0;
}

int reset_event(struct id_args *args)
{
	struct event *event = signal_event_of(args->id);

	if (!event)
		return -EINVAL;
	event->is_set = false;
	return 0;
}

static bool fire_if_written(uint32_t id)
{
	if (id >= SIGNAL_EVENTS || !events()->page || !event_of(id) ||
	    atomic_exchange(slot_of(id), UNWRITTEN) == UNWRITTEN)
		return false;
	LOG("an interrupt sets event %u", id);
	fire(event_of(id));
	return true;
}

void events_interrupt(uint32_t id)
{
	bool any = false;

	if (fire_if_written(id))
		return;
	for (uint32_t other = 1; other <= events()->highest_signal; other++)
		any |= fire_if_written(other);
	if (!any)
		explain(RULE_WAKEUPS, "the interrupt for event %u finds no slot written", id);
}

bool events_report(uint32_t type, const struct event_data *report)
{
	bool any = false;

	for (struct event *event = events()->others; event < events()->others + OTHER_EVENTS;
	     event++) {
		if (!event->exists || event->type != type)
			continue;
		event->report = *report;
		fire(event);
		any = true;
	}
	return any;
}

static int start_waiter(struct waiter *waiter, const struct event_data *data)
{
	struct event *event = event_of(data->id);

	if (!event)
		return refuse(EINVAL, NO_RULE, "there is no event %u", data->id);
	waiter->event = event;
	waiter->tracks_age = event->type == EVENT_SIGNAL && !is_linux_6_1() && data->age;
	if (event->type == EVENT_SIGNAL && !is_linux_6_1() && !data->age)
		LOG("a wait for event %u passes no age", data->id);
	waiter->activated = event->is_set || (waiter->tracks_age && data->age != event->age);
	waiter->queued = !waiter->activated;
	event->is_set &= !event->auto_reset;
	return 0;
}

static uint32_t outcome(const struct wait *wait, bool all)
{
	uint32_t activated = 0;

	for (uint32_t i = 0; i < wait->count; i++) {
		if (!wait->waiters[i].event)
			return WAIT_FAILED;
		if (wait->waiters[i].activated && !all)
			return WAIT_COMPLETE;
		activated += wait->waiters[i].activated;
	}
	return activated == wait->count ? WAIT_COMPLETE : WAIT_TIMEOUT;
}

static int sleep_until_done(struct wait *wait, struct wait_args *args)
{
	uint64_t deadline = now() + args->timeout_ms * MILLISECOND + (args->timeout_ms ? JIFFY : 0);
	bool forever = args->timeout_ms == WAIT_FOREVER, undisturbed = true;

	while ((args->result = outcome(wait, args->all)) == WAIT_TIMEOUT) {
		unsigned wakeups = wait->wakeups;
		uint64_t time = now();

		if (time >= deadline) {
			EXPLAIN_ONCE(RULE_EVENT_LIMITS, "a wait on %u events times out",
				     wait->count);
			return 0;
		}
		if (!undisturbed) {
			if (!forever)
				args->timeout_ms = deadline - time > JIFFY
							   ? (deadline - time - JIFFY) / MILLISECOND
							   : 0;
			return -EINTR;
		}
		driver_unlock();
		undisturbed =
			sleep_on(&wait->wakeups, wakeups, forever ? FOREVER : deadline - time);
		driver_lock();
	}
	return args->result == WAIT_FAILED ? -EIO : 0;
}

static int copy_results(const struct wait *wait, struct event_data *data)
{
	for (uint32_t i = 0; i < wait->count; i++) {
		const struct waiter *waiter = &wait->waiters[i];

		if (!waiter->event)
			return -EINVAL;
		if (waiter->activated && waiter->event->type == EVENT_MEMORY)
			data[i].fault = waiter->event->report.fault;
		else if (waiter->activated && waiter->event->type == EVENT_HARDWARE)
			data[i].reset = waiter->event->report.reset;
		else if (waiter->activated && waiter->tracks_age)
			data[i].age = waiter->event->age;
	}
	return 0;
}

static void end_wait(struct wait *wait, bool interrupted)
{
	struct wait **link = &events()->waits;

	while (*link != wait)
		link = &(*link)->next;
	*link = wait->next;
	/* What an interrupted wait has consumed is put back for the repeated call. */
	for (struct waiter *w = wait->waiters; interrupted && w < wait->waiters + wait->count; w++)
		if (w->event && w->activated && w->event->auto_reset)
			fire(w->event);
	free(wait);
}

int wait_events(struct wait_args *args)
{
	struct event_data *data = (struct event_data *)args->events;
	struct wait *wait;
	int error = 0;

	args->result = WAIT_FAILED;
	if (args->count > MOST_WAITED)
		return -ENOMEM;
	if (!host_allows(args->events, args->count * sizeof(*data), true))
		return refuse(EFAULT, NO_RULE, "the events at " HEX " are not there", args->events);
	wait = must(calloc(1, sizeof(*wait) + args->count * sizeof(*wait->waiters)));
	wait->count = args->count;
	wait->next = events()->waits;
	events()->waits = wait;
	for (uint32_t i = 0; !error && i < args->count; i++)
		error = start_waiter(&wait->waiters[i], &data[i]);
	if (!error)
		error = sleep_until_done(wait, args);
	if (!error && args->result == WAIT_COMPLETE)
		error = copy_results(wait, data);
	end_wait(wait, error == -EINTR);
	if (error)
		args->result = WAIT_FAILED;
	return error;
}
