/* Timestamps of dispatches and copies, turned from a GPU's ticks into the system clock. */
#ifndef HSALITE_RUNTIME_PROFILING_H
#define HSALITE_RUNTIME_PROFILING_H

#include <stdbool.h>

/* Whether copies are to be timed. Any thread may ask. */
bool profiling_times_copies(void);

void profiling_stop(void);

#endif
