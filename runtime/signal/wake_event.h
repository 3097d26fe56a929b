/*
 * The driver events that the mailboxes of signals name. Beyond the last, signals share them, so
 * there can be any number of signals, and every id stays below 1024: gfx1100 to gfx1102 read higher
 * bits of a kernel's interrupt as exception codes.
 *
 * Any thread may call anything between wake_events_start() and wake_events_stop().
 */
#ifndef HSALITE_RUNTIME_SIGNAL_WAKE_EVENT_H
#define HSALITE_RUNTIME_SIGNAL_WAKE_EVENT_H

#include "kfd/event.h"
#include "runtime/signal/signal.h"

#define MAX_WAKE_EVENTS 256

struct wake_event {
	struct kfd_event driver;
	unsigned signals; /* that name it */
	struct wake_event *next_unused;

	/* These are sleeper.c's. */
	struct watcher_list watchers;
	uint64_t age; /* its watchers have all been checked since it had this one */
	unsigned sleepers, listeners;
};

/* Those below the count exist. Its store releases a new one. */
extern struct wake_event wake_events[MAX_WAKE_EVENTS];
extern atomic_size_t wake_event_count;

hsa_status_t wake_events_start(void);
void wake_events_stop(void);

/* For one signal. */
hsa_status_t wake_event_take(struct wake_event **event);
void wake_event_give_back(struct wake_event *event);

/* The event of SIGNAL_FOR_SERVICE, on which only the service thread sleeps. */
const struct kfd_event *wait_service_event(void);

#endif
