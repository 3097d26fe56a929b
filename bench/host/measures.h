/* What the files of measures share. Each measure prints a line for each of its figures. */
#ifndef BENCH_HOST_MEASURES_H
#define BENCH_HOST_MEASURES_H

#include "client.h"

/* Long enough for threads that have begun to wait to fall asleep. */
#define SETTLING_MICROSECONDS 100000

extern const char *library;
extern struct client client;

/* waiters.c, once the client has started. */
void measure_waiters(long rounds);

/* hip_measures.c. These open the runtime and HIP themselves. */
void measure_hip_start(long count);
void measure_hip_launch(long count);
void measure_hip_memory(long count);
void measure_rocblas(long count);

#endif
