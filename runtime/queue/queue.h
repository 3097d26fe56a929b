/*
 * AQL queues: the ring of packets that a GPU's command processor reads, and its amd_queue_t.
 *
 * Any number of threads may submit to a queue. The service thread grows its scratch and reports
 * its failure. `lock` serialises the calls to the driver.
 */
#ifndef HSALITE_RUNTIME_QUEUE_QUEUE_H
#define HSALITE_RUNTIME_QUEUE_QUEUE_H

#include <sys/queue.h>

#include "kfd/queue.h"
#include "runtime/agent/agent.h"
#include "runtime/base/registry.h"
#include "runtime/queue/scratch.h"
#include "runtime/signal/signal.h"

#define QUEUE_MIN_PACKETS 64
#define QUEUE_MAX_PACKETS 131072

union aql_packet {
	uint32_t words[16];
	hsa_kernel_dispatch_packet_t dispatch;
	hsa_barrier_and_packet_t barrier;
};

/* Waits for all earlier packets, and shares all memory with the host before and after. */
#define ORDERED_HEADER(type)                                                 \
	((type) << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER | \
	 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
	 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

enum queue_kind {
	QUEUE_PROGRAM,	/* from hsa_queue_create */
	QUEUE_SOFT,	/* from hsa_soft_queue_create: it has its two buffers, and no GPU */
	QUEUE_LAUNCHER, /* behind an hsalite_gpu */
	QUEUE_BLIT,	/* the runtime's own, for copies and code */
};

struct queue {
	struct range handle;
	enum queue_kind kind;
	bool is_cooperative;
	size_t sharers;	   /* of such a one, beyond the first; under LOCK_COOPERATIVE */
	uint64_t id;	   /* counts up; the program can overwrite the copy in `abi` */
	amd_queue_t *abi;  /* in the control page; its address is the handle */
	struct agent *gpu; /* NULL for a soft queue */
	struct signal *doorbell;
	LIST_ENTRY(queue) siblings;
	atomic_bool is_stopping; /* it has been inactivated, or is being destroyed */

	struct lock lock;
	struct kfd_queue hardware;
	enum kfd_priority priority;
	uint32_t disabled_cus[MAX_CU_MASK_WORDS];

	/* The service thread's. */
	struct signal *stop_reason; /* where the command processor says why it has stopped */
	struct signal *exceptions;  /* where the driver collects what waves and packets raise */
	struct scratch scratch;

	/* 0, or the status with which the queue failed. The store releases `failure`. */
	struct signal *failed;
	struct failure failure;

	/* A program's queue tells of its failure through a callback. Waits on ours watch for it. */
	void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data);
	void *callback_data;
	bool owes_callback; /* it has failed, and the callback is not on its way yet */
	bool stays_on_gpu;  /* though it has failed, since taking it off could reset the GPU */
};

/* Every queue that a GPU has, the newest first. The lock keeps them alive. */
extern LIST_HEAD(queue_list, queue) queues;
extern struct lock queues_lock;

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the name. */
#define FOR_EACH_QUEUE(queue) \
	for (struct queue *queue = LIST_FIRST(&queues); queue; queue = LIST_NEXT(queue, siblings))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline bool queue_has_failed(const struct queue *queue)
{
	return signal_load(queue->failed);
}

static inline union aql_packet *queue_slot(const struct queue *queue, uint64_t index)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;

	return (union aql_packet *)ring->base_address + (index & (ring->size - 1));
}

/* The model gives the members that the caller chooses. A soft queue is given its doorbell. */
hsa_status_t queue_create_like(const struct queue *model, uint32_t packets, hsa_signal_t doorbell,
			       struct queue **queue);

/* For the runtime's own use. */
hsa_status_t queue_create(struct agent *gpu, enum queue_kind kind, uint32_t packets,
			  struct queue **queue);

/* Tells the subscribers that the queue is about to leave its GPU for good. */
void queue_announce_stop(struct queue *queue);

/* Takes NULL too. */
void queue_destroy(struct queue *queue);
void queues_destroy_all(void);

/* After a fork: gives each queue a page that no GPU reads, for the calls that cannot fail. */
void queues_disarm_in_child(void);

/* Returns NULL unless it is a live queue. */
struct queue *queue_from_handle(const hsa_queue_t *handle);

/* Fails, with the queue's message, once the queue has failed. */
hsa_status_t queue_check(const struct queue *queue);

/* Waits for a free slot, writes the packet and rings the doorbell. */
hsa_status_t queue_submit(struct queue *queue, const union aql_packet *packet);

/* Waits until a completion signal is 0, the queue has failed, or the time is over. */
hsa_status_t queue_wait(const struct queue *queue, struct signal *completion, uint64_t timeout);

/*
 * Exceptions of our own, beyond the driver's codes. Set one in `exceptions`, and wake the service.
 */
#define EXCEPTION_CORRUPT_HOSTCALL (UINT64_C(1) << 62)
#define EXCEPTION_FAILED_ASSERT (UINT64_C(1) << 61)
#define EXCEPTION_CLOSED_PIPE (UINT64_C(1) << 60)

/* For the service thread, with the list locked: answers for scratch, and reports a failure. */
void queue_serve(struct queue *queue);

#endif
