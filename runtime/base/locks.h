/*
 * Every lock of the runtime, and the order in which a thread may take them: only one that stands
 * lower in this list than all that it holds. A build without NDEBUG checks that at each lock.
 *
 * No lock is held while the program is called, except for its message sink. kfd/ has one lock of
 * its own, for the doorbell pages.
 */
#ifndef HSALITE_RUNTIME_BASE_LOCKS_H
#define HSALITE_RUNTIME_BASE_LOCKS_H

#include <pthread.h>

enum lock_rank {
	/* These may be held while waiting for a GPU, or for another thread. */
	LOCK_RUNTIME,	  /* the count of hsa_init calls, and starting and stopping */
	LOCK_LAUNCHER,	  /* an hsalite_gpu's launches and modules */
	LOCK_SERVICES,	  /* an hsalite_services' buffers */
	LOCK_EXECUTABLE,  /* changes to one executable */
	LOCK_COOPERATIVE, /* making and destroying the cooperative queues */
	LOCK_ATTACH,	  /* attaching and detaching the debugger */
	LOCK_DEBUGGER,	  /* all of the debug session */
	LOCK_VIRTUAL,	  /* all reservations, backings and views of virtual memory */
	LOCK_PINNING,	  /* locking and unlocking host memory, which faults its pages in */
	LOCK_LANE,	  /* making a queue for copies, and writing to it */

	/* The service thread takes these, so their holders must not wait for it. */
	LOCK_SERVICE_THREAD, /* its watches, also while they are checked */
	LOCK_QUEUE_LIST,     /* keeps every listed queue alive */
	LOCK_QUEUE,	     /* the driver's calls on one queue */
	LOCK_WORKER,	     /* a worker's jobs */
	LOCK_MEMORY,	     /* the contents of every allocation */
	LOCK_PACKETS,	     /* how far each ring has been read for the log and the timeline */
	LOCK_CODE,	     /* the link map; keeps all loaded code alive */
	LOCK_TIMELINE,	     /* its file, and the work that it follows */
	LOCK_CLOCK,	     /* the samples of a GPU's clock */
	LOCK_AGENT,	     /* what an agent reads or makes on first need */

	/* Each of these guards one small table. */
	LOCK_SERVICES_SETTINGS,
	LOCK_EXECUTABLE_LIST,
	LOCK_NAMES,
	LOCK_METADATA,
	LOCK_ISAS,
	LOCK_EXPORTS,
	LOCK_SHARED_SIGNALS,
	LOCK_PREFETCHES,
	LOCK_SIGNAL_SLABS,
	LOCK_WAKE_EVENTS,
	LOCK_SLEEPERS,
	LOCK_BLOCKS,
	LOCK_REGISTRY,
	LOCK_SINK,
	LOCK_RANK_COUNT
};

struct lock {
	pthread_mutex_t mutex;
	enum lock_rank rank;
};

#define LOCK_INIT(rank) { PTHREAD_MUTEX_INITIALIZER, rank }

static inline void lock_init(struct lock *lock, enum lock_rank rank)
{
	pthread_mutex_init(&lock->mutex, NULL);
	lock->rank = rank;
}

/* A thread cannot be cancelled while it holds a lock, nor between these two. They nest. */
void cancellation_suspend(void);
void cancellation_resume(void);

void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

/* These cost half as much, and are for a holder that passes no cancellation point. */
void lock_acquire_bare(struct lock *lock);
void lock_release_bare(struct lock *lock);

#endif
