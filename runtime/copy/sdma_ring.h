/*
 * Writes packets into the ring of an SDMA queue. Both of its pointers count bytes and never wrap.
 * The caller serialises the calls on a ring.
 */
#ifndef HSALITE_RUNTIME_COPY_SDMA_RING_H
#define HSALITE_RUNTIME_COPY_SDMA_RING_H

#include "kfd/queue.h"
#include "runtime/agent/agent.h"

/* The control page. */
struct sdma_control {
	volatile uint64_t read_pointer;
	volatile uint64_t write_pointer;
};

struct sdma_ring {
	struct agent *gpu;
	struct kfd_queue hardware;
	struct sdma_control *control;
	uint64_t written; /* ahead of the write pointer until the next submission */
};

struct sdma_engine {
	enum kfd_queue_type type;
	uint32_t id; /* if the type is KFD_QUEUE_SDMA_BY_ENG_ID */
};

/* Returns 0 or a negative errno. Destroy `hardware` afterwards, either way. */
int sdma_ring_start(struct sdma_ring *ring, struct agent *gpu, struct sdma_engine engine,
		    size_t size);

/* May wait for room. Once the GPU is lost, it drops the packet. */
void sdma_ring_write(struct sdma_ring *ring, const uint32_t *words, size_t size);

#define SDMA_WRITE(ring, ...)                                    \
	sdma_ring_write(ring, (const uint32_t[]){ __VA_ARGS__ }, \
			sizeof((uint32_t[]){ __VA_ARGS__ }))
#define SDMA_ADDRESS(pointer) (uint32_t)(uintptr_t)(pointer), (uint32_t)((uintptr_t)(pointer) >> 32)

/* Hands the engine what has been written. */
void sdma_ring_submit(struct sdma_ring *ring);

#endif
