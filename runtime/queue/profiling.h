/* Timestamps of dispatches and copies, turned from a GPU's ticks into the system clock. */
#ifndef HSALITE_RUNTIME_QUEUE_PROFILING_H
#define HSALITE_RUNTIME_QUEUE_PROFILING_H

#include "runtime/queue/queue.h"

/* Any thread may call these. While there is a timeline, everything is timed. */
bool profiling_times_copies(void);
hsa_status_t profiling_time_dispatches(struct queue *queue, bool is_wanted);

/* Turns two of a GPU's ticks into system timestamps. */
hsa_status_t profiling_convert(struct agent *gpu, uint64_t *start, uint64_t *end);

void profiling_stop(void);

#endif
