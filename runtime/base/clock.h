/* The host's clocks, in nanoseconds. Any thread may read them. */
#ifndef HSALITE_RUNTIME_BASE_CLOCK_H
#define HSALITE_RUNTIME_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND UINT64_C(1000000000)
#define NS_PER_MS UINT64_C(1000000)

static inline uint64_t nanoseconds(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* HSA's system clock. It must be the one that the driver pairs with the GPU's. */
static inline uint64_t system_timestamp(void)
{
	return nanoseconds(CLOCK_BOOTTIME);
}

static inline struct timespec as_timespec(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND) };
}

#endif
