/* Takes locks, and checks their order on every path that runs, not only where threads meet. */
#include "runtime/base/locks.h"

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static _Thread_local struct {
	unsigned suspensions;
	int cancel_state; /* the program's own */
	uint64_t held_ranks;
} thread;

static_assert(LOCK_RANK_COUNT <= 64, "a rank is a bit of one word");

void cancellation_suspend(void)
{
	if (thread.suspensions++ == 0)
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread.cancel_state);
}

void cancellation_resume(void)
{
	if (--thread.suspensions == 0)
		pthread_setcancelstate(thread.cancel_state, NULL);
}

void lock_acquire_bare(struct lock *lock)
{
#ifndef NDEBUG
	if (thread.held_ranks >> lock->rank) {
		/* The message sink has a lock too, so this goes straight out. */
		fprintf(stderr,
			"hsalite: a thread takes a lock of rank %d while it holds one of rank %d, "
			"against the order in runtime/base/locks.h. Report this as a bug\n",
			lock->rank, 63 - __builtin_clzll(thread.held_ranks));
		abort();
	}
	thread.held_ranks |= UINT64_C(1) << lock->rank;
#endif
	pthread_mutex_lock(&lock->mutex);
}

void lock_release_bare(struct lock *lock)
{
#ifndef NDEBUG
	thread.held_ranks &= ~(UINT64_C(1) << lock->rank);
#endif
	pthread_mutex_unlock(&lock->mutex);
}

void lock_acquire(struct lock *lock)
{
	cancellation_suspend();
	lock_acquire_bare(lock);
}

void lock_release(struct lock *lock)
{
	lock_release_bare(lock);
	cancellation_resume();
}
