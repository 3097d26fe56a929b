/*
 * Measures what a stretch of the program costs the runtime: on the calling thread and on the
 * runtime's own, but not on the simulator's. For the main thread only.
 */
#ifndef BENCH_HOST_METER_H
#define BENCH_HOST_METER_H

#include <stdint.h>

enum cost {
	OWN_NS,	   /* CPU time outside the simulated driver */
	DRIVER_NS, /* CPU time inside it */
	WALL_NS,
	IOCTLS,
	WAITS,
	DRM_IOCTLS,
	SYSFS_OPENS,
	ALLOCATIONS,
	GPU_BYTES,
	RESIDENT_BYTES,
	PEAK_BYTES,	  /* the whole process's highest so far, less its size at meter_start */
	THREADS,	  /* beside the main one */
	THREADS_NS,	  /* their CPU time */
	THREADS_SWITCHES, /* how often they left a CPU: once for each wake-up */
	COST_COUNT
};

/* Starts as zeros, and adds up the stretches between meter_start and meter_stop. */
struct meter {
	int64_t costs[COST_COUNT];
};

/* Call once, before the runtime is opened. */
void meter_prepare(void);

/* Gives the main thread a CPU on which no other thread of the process runs, if there are two. */
void meter_take_own_cpu(void);

void meter_start(struct meter *meter);
void meter_stop(struct meter *meter);

/* One line: the figure's name, then NAME=VALUE for the count of operations and for each total. */
void meter_print(const struct meter *meter, const char *figure, long operations);

#endif
