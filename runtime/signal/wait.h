/*
 * Waiting for signals: spin briefly, then sleep on the driver events that their mailboxes name.
 *
 * All signals share a handful of events, so there can be any number of them, and every id stays
 * below 1024: gfx1100 to gfx1102 read higher bits of a kernel's interrupt as exception codes.
 * Any thread may call anything between wait_start() and wait_stop().
 */
#ifndef HSALITE_RUNTIME_SIGNAL_WAIT_H
#define HSALITE_RUNTIME_SIGNAL_WAIT_H

#include "kfd/event.h"
#include "runtime/base/failure.h"
#include "runtime/signal/signal.h"

#define WAIT_FOREVER UINT64_MAX

struct wake_event {
	struct kfd_event driver;
	atomic_bool exists;   /* its store releases `driver` */
	_Atomic uint64_t age; /* the last that any sleeper saw */
};

hsa_status_t wait_start(void);
void wait_stop(void);

hsa_status_t wait_choose_event(enum signal_use use, struct wake_event **event);

/* The event of SIGNAL_FOR_SERVICE, on which only the service thread sleeps. */
const struct kfd_event *wait_service_event(void);

struct condition {
	struct signal *signal;
	hsa_signal_condition_t test;
	int64_t operand;
};

bool condition_holds(const struct condition *condition, int64_t *value);

/*
 * Returns the index of a condition that holds, with that signal's value; or `count` once the
 * timeout, in nanoseconds, is over, with the last signal's value.
 */
size_t wait_for_any(const struct condition *conditions, size_t count, uint64_t timeout,
		    hsa_wait_state_t state, int64_t *value);

/* The same for the program's own waits, which also end once wait_give_up() has been called. */
size_t wait_for_program(const struct condition *conditions, size_t count, uint64_t timeout,
			hsa_wait_state_t state, int64_t *value);

/*
 * A GPU has been reset. Any signal may be one that it was to change, so no wait is sure to end. The
 * failure must last until wait_stop().
 */
void wait_give_up(const struct failure *failure);

/* Fails with that failure, from then on. */
hsa_status_t wait_check(void);

/* The moment on CLOCK_MONOTONIC at which a timeout ends, and the way back. */
uint64_t deadline_after(uint64_t timeout);
uint64_t time_until(uint64_t deadline);

#endif
