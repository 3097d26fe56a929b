/* The version, the clock and the extensions of the runtime as a whole. Any thread may ask. */
#ifndef HSALITE_RUNTIME_SYSTEM_SYSTEM_H
#define HSALITE_RUNTIME_SYSTEM_SYSTEM_H

#include <hsa/hsa_ven_amd_loader.h>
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

/* Fills the 128 bytes of an EXTENSIONS attribute. */
hsa_status_t answer_extensions(void *value);

extern const hsa_ven_amd_loader_1_03_pfn_t loader_extension;

#endif
