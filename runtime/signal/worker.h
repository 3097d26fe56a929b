/*
 * Workers: threads that run a function when a signal meets a condition, one function at a time and
 * with no lock held. Each starts with its first job and sleeps when it has nothing to do.
 * Any thread may add and cancel jobs, a job included.
 */
#ifndef HSALITE_RUNTIME_SIGNAL_WORKER_H
#define HSALITE_RUNTIME_SIGNAL_WORKER_H

#include "runtime/signal/wait.h"

/* They are apart so that none can hold up another: a callback may wait for a copy or a printf. */
enum worker_name {
	CALLBACK_WORKER,
	HOSTCALL_WORKER,
	COPY_WORKER,	  /* starts and completes copies, and waits for none */
	HOST_COPY_WORKER, /* copies within the host */
	GPU_COPY_WORKERS, /* the first of one for each GPU, for copies that have to be staged */
	WORKER_COUNT = GPU_COPY_WORKERS + KFD_MAX_DEVICES
};

struct job {
	struct condition when; /* without a signal: as soon as possible */
	/* Returning true keeps the job, to run again whenever the condition holds. */
	bool (*run)(int64_t value, void *argument);
	void *argument;
	void (*discard)(
		void *argument); /* may be NULL; for a job that hsa_shut_down finds waiting */
};

/* Before any other of these. */
void workers_start(void);

/* Copies the job, and keeps its signal alive. */
hsa_status_t worker_add(enum worker_name worker, const struct job *job);

/* After this, no job with the argument runs or will run, unless it is the caller. */
void worker_cancel(enum worker_name worker, const void *argument);

/* WORKER_COUNT for any other thread, and after a job has called the last hsa_shut_down. */
enum worker_name worker_of_this_thread(void);

/*
 * Ends the threads. Once nothing can add a job any more, workers_clear() drops those that are left.
 */
void workers_stop(void);
void workers_clear(void);

#endif
