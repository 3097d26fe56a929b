/* A kernel whose variables the host has to define before the load. */
#include "device.h"

extern __attribute__((visibility("default"))) uint32_t external_total;
extern __attribute__((visibility("default"))) const uint32_t external_factor;

KERNEL void accumulate(struct map_args args)
{
	external_total += *args.in * external_factor;
	*args.out = external_total;
}
