/* Timestamps of dispatches and copies: whether GPUs are to record them. */
#ifndef HSALITE_RUNTIME_QUEUE_PROFILING_H
#define HSALITE_RUNTIME_QUEUE_PROFILING_H

#include "runtime/queue/queue.h"

/* Any thread may call these. While there is a timeline, everything is timed. */
bool profiling_times_copies(void);
hsa_status_t profiling_time_dispatches(struct queue *queue, bool is_wanted);

void profiling_stop(void);

#endif
