/*
 * Scratch: the VRAM that holds a queue's per-lane stacks. A queue starts with none. When a dispatch
 * needs more, the command processor lets the earlier ones end, stops before it, and asks.
 *
 * A block for all the waves that the GPU can run is kept while it is small. Otherwise the block is
 * sized by the dispatch and lent to it alone: the command processor stops again to give it back.
 * All this happens under queues_lock.
 */
#ifndef HSALITE_RUNTIME_QUEUE_SCRATCH_H
#define HSALITE_RUNTIME_QUEUE_SCRATCH_H

#include <hsa/hsa.h>

#include "kfd/memory.h"

/* Bits of a queue's inactive signal (ROCr, amd_aql_queue.cpp). */
#define NEEDS_WAVE64_SCRATCH (1U << 0)
#define RETURNS_SCRATCH (1U << 9)
#define NEEDS_WAVE32_SCRATCH (1U << 10)
#define SCRATCH_REASONS (NEEDS_WAVE64_SCRATCH | RETURNS_SCRATCH | NEEDS_WAVE32_SCRATCH)

/* The two fields of an amd_queue_t's compute_tmpring_size. The same file. */
#define TMPRING_WAVE_SIZE_SHIFT 12
#define TMPRING_MAX_WAVES 4095

struct agent;
struct queue;

/* All zeros is none. */
struct scratch {
	struct kfd_buffer block;
	uint32_t wave_size; /* bytes; 0 if the block is only a spare for the next dispatch */
	uint32_t waves_per_xcc;
	bool is_lent;
	uint64_t spare_until, waits_until; /* on CLOCK_MONOTONIC */

	uint64_t last_request; /* the read index then */
	unsigned repeats;
};

/* Writes the scratch fields of the queue's amd_queue_t. */
void scratch_describe(struct queue *queue);

/* Answers such a reason, now or at a later call. */
hsa_status_t scratch_serve(struct queue *queue, uint64_t reason);

/* For the service thread: frees a spare block whose time is over. */
void scratch_expire(struct scratch *scratch);

/* The share of the wave that has this slot on a shader engine. The queue must have scratch. */
char *scratch_of_wave(const struct queue *queue, uint32_t xcc, uint32_t engine, uint32_t slot);

/* The largest block that a queue of this GPU can have, and that it keeps. For any thread. */
uint64_t scratch_largest(const struct agent *gpu);
uint64_t scratch_largest_kept(const struct agent *gpu);

/* Only once the queue is off the GPU. */
void scratch_free(struct scratch *scratch);

#endif
