/* Many threads that each wait for a kernel of their own, as the workers of a server do. */
#include "measures.h"
#include "meter.h"

#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

#define WAITERS 64
/* Odd, so that stepping by it visits every thread once, and not in the order of their waits. */
#define STRIDE 27

static struct waiter {
	hsa_signal_t done;
	sem_t may_wait;
	atomic_long wakings;
} waiters[WAITERS];

static sem_t has_woken;

__attribute__((noreturn)) static void *waiter_main(void *argument)
{
	struct waiter *waiter = argument;

	for (;;) {
		sem_wait(&waiter->may_wait);
		wait_until_done(waiter->done, HSA_WAIT_STATE_BLOCKED);
		waiter->wakings++;
		sem_post(&has_woken);
	}
}

static void start_waiters(void)
{
	sem_init(&has_woken, 0, 0);
	for (int i = 0; i < WAITERS; i++) {
		pthread_t thread;

		CALL(signal_create, 1, 0, NULL, &waiters[i].done);
		sem_init(&waiters[i].may_wait, 0, 0);
		if (pthread_create(&thread, NULL, waiter_main, &waiters[i]))
			errx(1, "cannot start %d threads", WAITERS);
	}
	usleep(SETTLING_MICROSECONDS);
}

static void let_all_wait(void)
{
	for (int i = 0; i < WAITERS; i++) {
		hsa.signal_silent_store_relaxed(waiters[i].done, 1);
		sem_post(&waiters[i].may_wait);
	}
	usleep(SETTLING_MICROSECONDS);
}

static void wake_each(long round)
{
	for (int i = 0; i < WAITERS; i++) {
		struct waiter *waiter = &waiters[i * STRIDE % WAITERS];
		long before = waiter->wakings;

		dispatch(&client, waiter->done);
		sem_wait(&has_woken);
		if (before != round || waiter->wakings != round + 1)
			errx(1, "a thread's wait did not end with its own kernel");
	}
}

/* Most of a wait is its spinning, which would hide the cost of waking, so that is a figure too. */
void measure_waiters(long rounds)
{
	struct meter waiting = { 0 }, waking = { 0 };

	start_waiters();
	for (long round = 0; round < rounds; round++) {
		meter_start(&waiting);
		let_all_wait();
		meter_stop(&waiting);
		meter_start(&waking);
		wake_each(round);
		meter_stop(&waking);
	}
	for (int i = 0; i < COST_COUNT; i++)
		waiting.costs[i] += waking.costs[i];
	meter_print(&waiting, "wait", rounds * WAITERS);
	meter_print(&waking, "wake", rounds * WAITERS);
}
