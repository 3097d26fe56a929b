/*
 * The service thread. It sleeps until the driver has an event for the runtime itself: a queue that
 * wants scratch or has failed, a finished copy, a memory fault, a reset. It never runs the
 * program's code, so the program cannot hold it up. It starts with the first watch.
 *
 * Any other thread may call these. A check runs under the service's lock.
 */
#ifndef HSALITE_RUNTIME_SIGNAL_SERVICE_THREAD_H
#define HSALITE_RUNTIME_SIGNAL_SERVICE_THREAD_H

#include <hsa/hsa.h>

#include "kfd/abi.h"

/* A member of whatever is watched. Its owner has the GPU fire wait_service_event(). */
struct watch {
	struct watch *next;
	void (*check)(struct watch *watch); /* called after every wake-up, whatever it was for */
};

/* Does nothing for one that is watched already. With NULL, it only listens for faults. */
hsa_status_t service_watch(struct watch *watch, void (*check)(struct watch *watch));

/* Takes one that is not watched too. Afterwards its check is not running. */
void service_unwatch(struct watch *watch);

/* For a check that could not finish: has them all run again soon, even without an event. */
void service_retry(void);

/* These are called with no lock held, and the watches are checked after them. */
struct fault_listener {
	void (*memory_fault)(const struct kfd_memory_fault *fault);
	void (*reset)(const struct kfd_reset *reset);
};

/* Before the first watch. */
void service_set_fault_listener(const struct fault_listener *listener);

void service_stop(void);

#endif
