/* What write_kernels.c and generated.c have to agree on. */
#ifndef TESTS_FORMAT_GENERATED_H
#define TESTS_FORMAT_GENERATED_H

#include "unit/printf/calls.h"

/* A file has kernels calls_N(int *results, unsigned zero), where N is their first call's number. */
#define CALLS_PER_KERNEL 50

static const struct batch {
	const char *name;
	enum language language;
	unsigned seed, count;
} hostcall_batch = { "hostcall", HIP, 1, 2000 }, buffered_batch = { "buffered", HIP, 2, 300 },
  opencl_batch = { "opencl", OPENCL, 3, 300 };

#endif
