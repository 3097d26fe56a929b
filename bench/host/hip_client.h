/*
 * A small client of HIP and rocBLAS. hipcc makes a library of it, so that loading HIP can be timed.
 * Any failure ends the program with a message. For the main thread only.
 */
#ifndef BENCH_HOST_HIP_CLIENT_H
#define BENCH_HOST_HIP_CLIENT_H

#include <stddef.h>
#include <stdint.h>

struct hip_client {
	void *(*allocate)(size_t size);
	void (*release)(void *buffer);

	/* These launch a kernel of one thread, and do not wait for it. */
	void (*store)(uint64_t *word, uint64_t value);
	void (*add)(uint64_t *word, uint64_t value);

	void (*synchronize)(void);
	void (*copy)(void *to, const void *from, size_t size);

	/* Loads rocBLAS, and starts its SGEMM on square matrices, which are stored by columns. */
	void (*multiply)(float *product, const float *a, const float *b, int side);
};

#endif
