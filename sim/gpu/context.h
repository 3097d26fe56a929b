/*
 * Context save: a queue that is off the GPU has its waves in its save area, and takes them from
 * there when it returns. Locking is as driver/process.h says.
 */
#ifndef SIM_GPU_CONTEXT_H
#define SIM_GPU_CONTEXT_H

#include "driver/queues.h"

/* Saves the queues that have become inactive, and restores those that have become active. */
void contexts_follow_queues(void);

/* Takes every queue off the GPU, until the next contexts_follow_queues. */
void contexts_save_all(void);

/* Describes the queue's last save in a copy of its area, as the kernel does when asked. */
int context_publish(const struct queue *queue, uint64_t area);

int get_wave_state(struct wave_state_args *args);

#endif
