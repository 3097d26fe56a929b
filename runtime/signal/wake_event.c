/* Deals signals out to events, so that an interrupt seldom concerns another thread, or many
 * signals. */
#include "runtime/signal/wake_event.h"

#include "runtime/base/api.h"
#include "runtime/base/locks.h"

/* An interrupt does not say which signal it is for, so every watched one of its event is read. */
#define SIGNALS_PER_EVENT 512

/* So many threads get an event to themselves. Later ones share with them. */
#define THREAD_EVENTS 16

struct wake_event wake_events[MAX_WAKE_EVENTS];
atomic_size_t wake_event_count;

static struct lock lock = LOCK_INIT(LOCK_WAKE_EVENTS);
static struct kfd_event service_event;

/* The event that each user of signals is filling, or NULL. */
static struct wake_event *_Atomic worker_event, *_Atomic thread_events[THREAD_EVENTS];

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
	worker_event = NULL;
	for (size_t i = 0; i < THREAD_EVENTS; i++)
		thread_events[i] = NULL;
}

const struct kfd_event *wait_service_event(void)
{
	return &service_event;
}

/* A user's first event is a new one. Later, one that has emptied will do. */
static hsa_status_t replace_event(struct wake_event *_Atomic *current)
{
	struct wake_event *emptiest = wake_events;
	size_t count = wake_event_count;

	for (size_t i = 1; i < count; i++)
		if (wake_events[i].signals < emptiest->signals)
			emptiest = &wake_events[i];
	if (count < MAX_WAKE_EVENTS && (!*current || emptiest->signals > SIGNALS_PER_EVENT / 2)) {
		emptiest = &wake_events[count];
		*emptiest = (struct wake_event){ .age = KFD_FIRST_EVENT_AGE };
		TAILQ_INIT(&emptiest->watchers);
		TRY(create_event(&emptiest->driver));
		wake_event_count++;
	}
	*current = emptiest;
	return HSA_STATUS_SUCCESS;
}

static struct wake_event *_Atomic *event_of_this_thread(void)
{
	static atomic_uint threads;
	static _Thread_local struct wake_event *_Atomic *current;

	if (!current)
		current = &thread_events[threads++ % THREAD_EVENTS];
	return current;
}

/* Once no event has room, the choice is still made anew only every so many signals. */
static bool is_full(const struct wake_event *event)
{
	unsigned signals = event ? event->signals : 0;

	return !event || (signals && signals % SIGNALS_PER_EVENT == 0);
}

hsa_status_t wake_event_take(bool is_for_worker, struct wake_event **event)
{
	struct wake_event *_Atomic *current =
		is_for_worker ? &worker_event : event_of_this_thread();

	if (is_full(*current)) {
		lock_acquire(&lock);
		hsa_status_t status =
			is_full(*current) ? replace_event(current) : HSA_STATUS_SUCCESS;

		lock_release(&lock);
		if (status != HSA_STATUS_SUCCESS)
			return status;
	}
	*event = *current;
	(*event)->signals++;
	return HSA_STATUS_SUCCESS;
}
