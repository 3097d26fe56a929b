/*
 * The state that the workers share with the functions of dispatch.h. One lock guards it, together
 * with the "locked" members of objects.h. No callback is made while it is held.
 */
#ifndef SIM_ISA_SCHEDULE_SCHEDULER_H
#define SIM_ISA_SCHEDULE_SCHEDULER_H

#include "isa/schedule/objects.h"

#include <pthread.h>

#define MAX_WORKERS 256

struct scheduler {
	pthread_mutex_t lock;
	pthread_cond_t work;	/* a group may be waiting for a worker */
	pthread_cond_t arrival; /* a dispatch has been started */
	pthread_cond_t quiet;	/* a worker has left a queue, or has seen a new epoch */
	TAILQ_HEAD(, dispatch) dispatches;
	/* Raised, under the lock, to make every worker drop its spans and look at its queue. */
	_Atomic uint64_t epoch;
	uint64_t seen_epochs[MAX_WORKERS]; /* NOT_RUNNING while a worker has no group */
	unsigned lingering_workers;
	/* These change under the lock, but are also read without it. */
	atomic_uint calls; /* to the workers that linger */
	atomic_uint cores; /* that the process may use; set before the first worker starts */
	atomic_uint worker_count;
	atomic_uint idle_workers; /* asleep */
	atomic_uint resident_groups;
	uint64_t random;
};

#define NOT_RUNNING UINT64_MAX

extern struct scheduler scheduler;

uint64_t monotonic_ns(void);

/* These need the lock. */

/* Wakes a worker, or starts one more if all are busy. False if there is none and none can start. */
bool call_worker(void);
/* NULL without memory. */
struct shared_code *acquire_code(struct isa_gpu *gpu);
void release_code(struct shared_code *code);
/* Fills in what a core must know to run the waves of this queue. */
void connect_core(struct core *core, const struct isa_queue *queue, const struct shared_code *code);
/* Takes the dispatch off the list and releases its groups. */
void remove_dispatch(struct dispatch *dispatch);

/* Returns with the lock, once every worker has left the queue. */
void pause_and_lock(struct isa_queue *queue);

/* Without the lock: tells the driver, and frees the dispatch. */
void retire_dispatch(struct dispatch *dispatch, bool finished);

#endif
