/*
 * Deals signals out to events. An interrupt does not say which signal it is for, so it wakes that
 * event's listeners for any of them. A signal therefore has an event to itself while there are
 * enough.
 */
#include "runtime/signal/wake_event.h"

#include "runtime/base/api.h"
#include "runtime/base/locks.h"

struct wake_event wake_events[MAX_WAKE_EVENTS];
atomic_size_t wake_event_count;

static struct lock lock = LOCK_INIT(LOCK_WAKE_EVENTS);
static struct kfd_event service_event;

static struct wake_event *unused;
static size_t next_shared;

static hsa_status_t create_event(struct kfd_event *event)
{
	if (kfd_event_create(event, KFD_EVENT_SIGNAL))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot create an event: %s",
			    kfd_error());
	return HSA_STATUS_SUCCESS;
}

hsa_status_t wake_events_start(void)
{
	return create_event(&service_event);
}

void wake_events_stop(void)
{
	while (wake_event_count)
		kfd_event_destroy(&wake_events[--wake_event_count].driver);
	kfd_event_destroy(&service_event);
	unused = NULL;
}

const struct kfd_event *wait_service_event(void)
{
	return &service_event;
}

static hsa_status_t choose_event(struct wake_event **event)
{
	if (unused) {
		*event = unused;
		unused = unused->next_unused;
	} else if (wake_event_count == MAX_WAKE_EVENTS) {
		*event = &wake_events[next_shared++ % MAX_WAKE_EVENTS];
	} else {
		struct wake_event *fresh = &wake_events[wake_event_count];

		*fresh = (struct wake_event){ .age = KFD_FIRST_EVENT_AGE };
		TAILQ_INIT(&fresh->watchers);
		TRY(create_event(&fresh->driver));
		wake_event_count++;
		*event = fresh;
	}
	(*event)->signals++;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t wake_event_take(struct wake_event **event)
{
	lock_acquire(&lock);
	hsa_status_t status = choose_event(event);

	lock_release(&lock);
	return status;
}

void wake_event_give_back(struct wake_event *event)
{
	lock_acquire(&lock);
	if (--event->signals == 0) {
		event->next_unused = unused;
		unused = event;
	}
	lock_release(&lock);
}
