/*
 * Driver events: how a thread sleeps until a GPU, or another thread, has something to tell it.
 *
 * To fire a signal event, the GPU writes to the event's mailbox, a slot in the event page, and
 * raises an interrupt. The caller serialises kfd_event_page_map(); any thread may call the rest.
 */
#ifndef HSALITE_KFD_EVENT_H
#define HSALITE_KFD_EVENT_H

#include "kfd/device.h"

/* An id of 0 is "no event". */
struct kfd_event {
	uint32_t id;
	uint64_t *mailbox; /* NULL unless it is a signal event */
};

/* Makes the process's one event page, unless it exists, and maps it on every device. */
int kfd_event_page_map(void);

/*
 * Whether a signal event counts its firings. A wait that is given an older count then ends at once,
 * so that several threads can wait for one event without losing a firing to each other.
 */
static inline bool kfd_has_event_ages(void)
{
	return kfd_minor_version() >= KFD_MINOR_EVENT_AGE;
}

/* A signal event resets itself once it has woken somebody. The other types stay set for good. */
int kfd_event_create(struct kfd_event *event, enum kfd_event_type type);
/* Takes "no event" too. */
void kfd_event_destroy(struct kfd_event *event);

void kfd_event_set(const struct kfd_event *event);

/*
 * Sleeps until one of the events is set or the time is over, and does not say which. The driver
 * fills in the entries of the events that fired.
 */
int kfd_event_wait(struct kfd_wait_entry *entries, uint32_t count, uint32_t timeout_ms);

#endif
