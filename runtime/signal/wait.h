/*
 * Waiting for signals: spin briefly, then sleep. Any thread may call anything between wait_start()
 * and wait_stop(). No wait is a cancellation point.
 */
#ifndef HSALITE_RUNTIME_SIGNAL_WAIT_H
#define HSALITE_RUNTIME_SIGNAL_WAIT_H

#include "runtime/base/failure.h"
#include "runtime/signal/sleeper.h"

#define WAIT_FOREVER UINT64_MAX

hsa_status_t wait_start(void);
void wait_stop(void);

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

/* The same in the child of a fork, where nobody sleeps and no lock can be trusted. */
void wait_give_up_in_child(const struct failure *failure);

/* Set on the thread that runs the program's callbacks, whose waits hold up all the others. */
extern _Thread_local bool is_callback_thread;

/* Fails with that failure, from then on. */
hsa_status_t wait_check(void);

/* The moment on CLOCK_MONOTONIC at which a timeout ends, and the way back. */
uint64_t deadline_after(uint64_t timeout);
uint64_t time_until(uint64_t deadline);

#endif
