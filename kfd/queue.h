/*
 * Hardware queues as the driver sees them: a ring, a read and a write pointer, a doorbell and, for
 * compute, the memory into which running waves are saved. What goes into a ring is not known here.
 *
 * A queue belongs to its caller, who serialises the calls on it.
 */
#ifndef HSALITE_KFD_QUEUE_H
#define HSALITE_KFD_QUEUE_H

#include <stdatomic.h>

#include "kfd/event.h"
#include "kfd/memory.h"

/* Out of 15, as ROCr chooses them (libhsakmt, queues.c). */
enum kfd_priority {
	KFD_PRIORITY_LOW = 0,
	KFD_PRIORITY_NORMAL = 7,
	KFD_PRIORITY_HIGH = 11,
	KFD_PRIORITY_HIGHEST = 15,
};

/* Linux 6.12 wants each of the four buffers to be a whole mapping of exactly its size. */
struct kfd_queue {
	const struct kfd_device *device;
	enum kfd_queue_type type;
	struct kfd_buffer ring;
	struct kfd_buffer control; /* one page; the caller places both pointers in it */
	struct kfd_buffer eop;	   /* the firmware's own ring of completions */
	struct kfd_buffer save_area;
	uint32_t save_part_size; /* the area begins with one such part for each XCC */

	bool is_started;
	uint32_t id;
	uint64_t *doorbell;
	uint32_t doorbell_id; /* by which a wave knows its queue */
};

struct kfd_queue_setup {
	volatile uint64_t *read_pointer, *write_pointer;
	enum kfd_priority priority;
	uint32_t sdma_engine; /* for KFD_QUEUE_SDMA_BY_ENG_ID */

	/* For AQL: the driver ORs the bits of exceptions into the word and sets the event. */
	volatile int64_t *error_word;
	const struct kfd_event *error_event;
};

/*
 * Allocates the ring and the control page, which the devices of `feeders` can reach as well. The
 * ring's size is a power of two, and at least a page.
 */
int kfd_queue_allocate(struct kfd_queue *queue, const struct kfd_device *device,
		       enum kfd_queue_type type, size_t ring_size, kfd_device_set feeders);

/* Hands the queue to the GPU, which may read the ring and the control page from then on. */
int kfd_queue_start(struct kfd_queue *queue, const struct kfd_queue_setup *setup);

/* A queue that is not running has its waves saved, and fetches no packets. */
int kfd_queue_schedule(struct kfd_queue *queue, bool is_running, enum kfd_priority priority);

int kfd_queue_set_cu_mask(struct kfd_queue *queue, const uint32_t *mask, uint32_t words);

/* Lets its work-groups wait for each other. The driver allows a process one such queue on a GPU. */
int kfd_queue_take_gws(struct kfd_queue *queue);

/* Takes the queue from the GPU for good, and ends its waves. The buffers stay. */
void kfd_queue_stop(struct kfd_queue *queue);

/* Stops it and frees the buffers, after any failure too. */
void kfd_queue_destroy(struct kfd_queue *queue);

/*
 * A doorbell is a device register, and C's fences do not order stores to devices or to
 * write-combined memory. This barrier pairs with the GPU's reads of the packets and their
 * arguments.
 */
static inline void kfd_ring_doorbell(volatile uint64_t *doorbell, uint64_t value)
{
#if defined(__x86_64__)
	__builtin_ia32_sfence();
#elif defined(__aarch64__)
	__asm__ volatile("dmb oshst" ::: "memory");
#else
	atomic_thread_fence(memory_order_seq_cst);
#endif
	__atomic_store_n(doorbell, value, __ATOMIC_RELEASE);
}

#endif
