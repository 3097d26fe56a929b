/* Kernels that every compiler and code object version can build. ADDEND tells two builds apart. */
#include "device.h"

#ifndef ADDEND
#define ADDEND 1000
#endif

static uint32_t even = 20;
static uint32_t odd = 300;
/* Needs relocations, whatever the version. */
EXPORTED uint32_t *by_parity[] = { &even, &odd };

KERNEL void add_constants(struct map_args args)
{
	uint32_t value = args.in[global_x()];

	args.out[global_x()] = value + *by_parity[value % 2] + ADDEND;
}

KERNEL void step(struct map_args args)
{
	args.out[global_x()] = next_step(args.in[global_x()]);
}

KERNEL void trap(void)
{
	__builtin_trap();
}
