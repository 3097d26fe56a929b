/*
 * Counts what a runtime asks of the system, from outside it. The program defines the C library's
 * functions itself, so each call passes here first, then the simulator, then the C library.
 * Any thread may call a wrapper or read the tally.
 */
#ifndef BENCH_HOST_WRAPPERS_H
#define BENCH_HOST_WRAPPERS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

/* Running totals for the process. */
struct tally {
	_Atomic int64_t driver_ns; /* CPU time in ioctls, and in opening or mapping a device */
	_Atomic int64_t timing_ns; /* what it cost to read the clocks around those */
	_Atomic int64_t ioctls;	   /* on /dev/kfd */
	_Atomic int64_t waits;	   /* the WAIT_EVENTS among them, whose number depends on timing */
	_Atomic int64_t drm_ioctls;
	_Atomic int64_t sysfs_opens;
	_Atomic int64_t allocations;
	_Atomic int64_t gpu_bytes; /* right for one GPU */
};

extern struct tally tally;

/* Above zero while this thread works for the simulator or the meter. Nothing is counted then. */
extern _Thread_local int unmetered;

/* Whether a mapping holds the stack of one of the simulator's threads. */
bool holds_simulator_stack(uintptr_t start, uintptr_t end);

/* heap.c: what is allocated while unmetered lies in a mapping of its own. */
bool is_unmetered_heap(uintptr_t address);
void *unmetered_allocate(size_t size);

static inline int64_t read_clock(clockid_t clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

#define EXPORT_AS(name, wrapper) \
	extern __typeof__(wrapper) export_##name __asm__(#name) __attribute__((alias(#wrapper)))

#endif
