/*
 * The service thread. It sleeps until the driver has news for the runtime itself: a queue that
 * wants scratch or has failed, a finished copy, a memory fault, a reset. It never runs the
 * program's code, so the program cannot hold it up. It starts with the first watch.
 *
 * Any other thread may call these. A check runs under the service's lock.
 */
#ifndef HSALITE_RUNTIME_SIGNAL_SERVICE_THREAD_H
#define HSALITE_RUNTIME_SIGNAL_SERVICE_THREAD_H

#include <hsa/hsa.h>

/* A member of whatever is watched. Its owner has the GPU fire wait_service_event(). */
struct watch {
	struct watch *next;
	void (*check)(struct watch *watch); /* called after every wake-up, news or not */
};

hsa_status_t service_watch(struct watch *watch, void (*check)(struct watch *watch));

/* Takes one that is not watched too. Afterwards its check is not running. */
void service_unwatch(struct watch *watch);

/* For a check that could not finish: has them all run again soon, even without news. */
void service_retry(void);

/* The first of them all. Only for the service thread, while it holds its lock. */
struct watch *service_watches(void);

void service_stop(void);

#endif
