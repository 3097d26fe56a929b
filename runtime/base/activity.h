/* Loads, launches and copies, as the log and the timeline show them. Any thread may report one. */
#ifndef HSALITE_RUNTIME_BASE_ACTIVITY_H
#define HSALITE_RUNTIME_BASE_ACTIVITY_H

#include "runtime/base/clock.h"
#include "runtime/base/settings.h"

/* Work that a GPU is about to be given, and that ends by taking its signal from 1 to 0. */
struct gpu_work {
	struct agent *gpu;
	const void *queue; /* tells the timeline's tracks apart */
	const char *queue_name;
	struct signal *completion;
	const volatile uint64_t *start_tick, *end_tick; /* where the GPU will leave its times */
};

/* The text must be printable ASCII, as escape() makes it. */
struct activity {
	const char *kind; /* "load", "launch" or "copy" */
	struct escaped name;
	char detail[256];
	uint64_t start;		  /* on this thread; it ends when it is reported */
	struct gpu_work gpu_work; /* all zeros for none */
};

/* Whether anybody wants to hear of activities. Describe none otherwise. */
static inline bool is_observed(void)
{
	return settings.log_level || settings.trace_file;
}

static inline uint64_t activity_start(void)
{
	return is_observed() ? system_timestamp() : 0;
}

void activity_report(const struct activity *activity);

#endif
