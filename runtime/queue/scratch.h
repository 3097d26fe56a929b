/*
 * Scratch: the VRAM that holds a queue's per-lane stacks. A queue starts with none. When a dispatch
 * needs more, the command processor stops before it and asks; only then may the service thread
 * change it.
 */
#ifndef HSALITE_RUNTIME_QUEUE_SCRATCH_H
#define HSALITE_RUNTIME_QUEUE_SCRATCH_H

#include <hsa/hsa.h>

struct queue;

/* All zeros is none. */
struct scratch {
	struct scratch_block *blocks; /* the one in use, then those that it replaced */
	uint32_t wave_size;	      /* bytes */
	uint32_t waves_per_xcc;
};

/* Writes the scratch fields of the queue's amd_queue_t. */
void scratch_describe(struct queue *queue);

/* Makes room for the dispatches in the ring, for waves of that many lanes. */
hsa_status_t scratch_grow(struct queue *queue, uint32_t lanes);

/* The share of the wave that has this slot on a shader engine. The queue must have scratch. */
char *scratch_of_wave(const struct queue *queue, uint32_t xcc, uint32_t engine, uint32_t slot);

/* Only once the queue is off the GPU. */
void scratch_free(struct scratch *scratch);

#endif
