/* Puts packets into a queue: for the runtime itself, and the index operations for programs. */
#include <sched.h>

#include "runtime/base/api.h"
#include "runtime/base/orderings.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/wait.h"

static inline amd_queue_t *abi_of(const hsa_queue_t *queue)
{
	return (amd_queue_t *)queue;
}

/* A slot is free once the read index has passed it. That does not mean that its kernel is done. */
static bool has_room(const hsa_queue_t *queue, uint64_t index)
{
	return index - hsa_queue_load_read_index_relaxed(queue) < queue->size;
}

/*
 * The packet processor may read a slot as soon as its type is valid, so the header goes last.
 * Pairs with the processor's acquire of the same word.
 */
static void publish(union aql_packet *slot, const union aql_packet *packet)
{
	memcpy(slot->words + 1, packet->words + 1, sizeof(*slot) - sizeof(slot->words[0]));
	__atomic_store_n(&slot->words[0], packet->words[0], __ATOMIC_RELEASE);
}

hsa_status_t queue_submit(struct queue *queue, const union aql_packet *packet)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;
	uint64_t index = hsa_queue_add_write_index_relaxed(ring, 1);

	while (!has_room(ring, index)) {
		TRY(queue_check(queue));
		sched_yield();
	}
	publish(queue_slot(queue, index), packet);
	signal_store(queue->doorbell, (int64_t)index);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t queue_wait(const struct queue *queue, struct signal *completion, uint64_t timeout)
{
	const struct condition ends[] = {
		{ completion, HSA_SIGNAL_CONDITION_LT, 1 },
		{ queue->failed, HSA_SIGNAL_CONDITION_NE, 0 },
	};
	int64_t value;
	size_t end = wait_for_any(ends, ARRAY_SIZE(ends), timeout, HSA_WAIT_STATE_BLOCKED, &value);

	if (end == ARRAY_SIZE(ends))
		return fail(HSALITE_STATUS_TIMEOUT, "%s is still busy", queue->gpu->label);
	return end == 0 ? HSA_STATUS_SUCCESS : queue_check(queue);
}

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue)
{
	return __atomic_load_n(&abi_of(queue)->read_dispatch_id, __ATOMIC_ACQUIRE);
}
ALSO_ACQUIRING(hsa_queue_load_read_index);

void hsa_queue_store_read_index_relaxed(const hsa_queue_t *queue, uint64_t value)
{
	__atomic_store_n(&abi_of(queue)->read_dispatch_id, value, __ATOMIC_RELEASE);
}
ALSO_RELEASING(hsa_queue_store_read_index);

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue)
{
	return __atomic_load_n(&abi_of(queue)->write_dispatch_id, __ATOMIC_ACQUIRE);
}
ALSO_ACQUIRING(hsa_queue_load_write_index);

void hsa_queue_store_write_index_relaxed(const hsa_queue_t *queue, uint64_t value)
{
	__atomic_store_n(&abi_of(queue)->write_dispatch_id, value, __ATOMIC_RELEASE);
}
ALSO_RELEASING(hsa_queue_store_write_index);

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t value)
{
	return __atomic_fetch_add(&abi_of(queue)->write_dispatch_id, value, __ATOMIC_SEQ_CST);
}
IN_EVERY_ORDERING(hsa_queue_add_write_index);

uint64_t hsa_queue_cas_write_index_relaxed(const hsa_queue_t *queue, uint64_t expected,
					   uint64_t value)
{
	__atomic_compare_exchange_n(&abi_of(queue)->write_dispatch_id, &expected, value, false,
				    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	return expected;
}
IN_EVERY_ORDERING(hsa_queue_cas_write_index);
