/*
 * The thread that stands for the GPUs' packet processors, and the doorbells that it watches.
 * Locking is as driver/process.h says.
 */
#ifndef SIM_GPU_SCHEDULER_H
#define SIM_GPU_SCHEDULER_H

#include "driver/queues.h"

/* What a packet processor's turn came to. Ordered: the highest decides how the thread waits. */
enum turn {
	TURN_IDLE,
	TURN_WAVES_RUN, /* their end will wake the thread */
	TURN_WORKED,
};

/* Starts the thread, if it is not there yet. */
bool scheduler_start(void);

/* Needs no lock. */
void scheduler_wake(void);

/* What was last written to the doorbell, or UNWRITTEN if nothing was since the last call. */
uint64_t doorbell_take(struct queue *queue);

/* Call on every turn in which work stands in the ring unannounced. Ends the run in the end. */
void doorbell_miss(struct queue *queue, const char *unit, uint64_t position);

/* Whether something has been waited for too long. Starts the count if since is 0. */
bool patience_is_over(uint64_t *since);

#endif
