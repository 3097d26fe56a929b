/*
 * HSALITE_TRACE: a timeline in Chrome's trace format. The file is valid JSON after every event, so
 * it survives an abort. Any thread may add events, though not with an agent's `lock` held.
 */
#ifndef HSALITE_RUNTIME_OBSERVE_TIMELINE_H
#define HSALITE_RUNTIME_OBSERVE_TIMELINE_H

#include "runtime/agent/agent.h"
#include "runtime/base/log.h"
#include "runtime/signal/signal.h"
#include "runtime/system/system.h"

/* Something that takes time. The text must be printable ASCII, as escape() makes it. */
struct activity {
	const char *kind; /* "load", "launch" or "copy" */
	struct escaped name;
	char detail[256];
};

/* Whether anybody wants to hear of activities. Describe none otherwise. */
static inline bool is_observed(void)
{
	return settings.log_level || settings.trace_file;
}

/* The start of an activity on this thread. */
static inline uint64_t timeline_now(void)
{
	return is_observed() ? system_timestamp() : 0;
}

/* Logs what this thread has done since `start`, and puts it on the thread's track. */
void timeline_add(const struct activity *activity, uint64_t start);

/* Where a GPU works, and where it will leave the times of an activity. */
struct gpu_track {
	struct agent *gpu;
	const void *queue; /* tells the tracks apart */
	const char *name;
	const volatile uint64_t *start_tick, *end_tick;
};

/* Call it before the GPU is given the work, which ends by taking the signal from 1 to 0. */
void timeline_follow(const struct activity *activity, const struct gpu_track *track,
		     struct signal *completion);

/* Reports the dispatches that the queue of a doorbell has been given since its last ring. */
void observe_packets(const struct signal *doorbell);

/* Both under the lock of hsa_init: once the settings are read, and before the signals go. */
void timeline_start(void);
void timeline_stop(void);

#endif
