/* Changes how a live queue is scheduled: its priority, its CUs, or no longer at all. */
#include "runtime/base/api.h"
#include "runtime/queue/queue.h"

#define EVEN_BITS 0x55555555U

hsa_status_t hsa_queue_inactivate(hsa_queue_t *handle)
{
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_INIT();
	REQUIRE(handle, "queue", NOT_NULL);
	REQUIRE_HANDLE(queue, QUEUE, "queue");
	queue_announce_stop(queue);
	lock_acquire(&queue->lock);
	kfd_queue_stop(&queue->hardware);
	lock_release(&queue->lock);
	return HSA_STATUS_SUCCESS;
}

/* With the lock held. Rescheduling a queue that has failed would let it run on. */
static hsa_status_t check_running(const struct queue *queue)
{
	if (queue->hardware.is_started && !queue_has_failed(queue))
		return HSA_STATUS_SUCCESS;
	return fail(
		HSA_STATUS_ERROR_INVALID_QUEUE,
		"cannot change a queue that is soft, inactivated or has failed\nCreate a new one");
}

static hsa_status_t fail_to_change(const struct queue *queue, const char *what)
{
	return fail(HSA_STATUS_ERROR, "cannot set the %s of a queue on %s: %s", what,
		    queue->gpu->label, kfd_error());
}

static hsa_status_t set_priority(struct queue *queue, enum kfd_priority priority)
{
	TRY(check_running(queue));
	if (priority != queue->priority && kfd_queue_schedule(&queue->hardware, true, priority))
		return fail_to_change(queue, "priority");
	queue->priority = priority;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *handle, hsa_amd_queue_priority_t priority)
{
	static const enum kfd_priority levels[] = { KFD_PRIORITY_LOW, KFD_PRIORITY_NORMAL,
						    KFD_PRIORITY_HIGH };
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_INIT();
	REQUIRE(handle, "queue", NOT_NULL);
	REQUIRE(priority <= HSA_AMD_QUEUE_PRIORITY_HIGH, "priority",
		"be one of the three priorities");
	REQUIRE_HANDLE(queue, QUEUE, "queue");
	lock_acquire(&queue->lock);
	hsa_status_t status = set_priority(queue, levels[priority]);

	lock_release(&queue->lock);
	return status;
}

/* The bits of one word of a mask that stand for CUs which the GPU has. */
static uint32_t existing_cus(const struct agent *gpu, uint32_t word)
{
	uint32_t cus = word < MAX_CU_MASK_WORDS ? gpu->node->cus : 0;

	if (cus <= word * 32)
		return 0;
	return UINT32_MAX >> (32 - min(cus - word * 32, 32));
}

/* No words at all mean every CU. */
static hsa_status_t set_mask(struct queue *queue, const uint32_t *wanted, uint32_t wanted_words)
{
	uint32_t mask[MAX_CU_MASK_WORDS] = { 0 }, words = 0;

	TRY(check_running(queue));
	for (uint32_t all; (all = existing_cus(queue->gpu, words)); words++) {
		if (!wanted_words || words < wanted_words)
			mask[words] = wanted_words ? wanted[words] & all : all;
		if (family_of(queue->gpu)->pairs_cus &&
		    ((mask[words] ^ mask[words] >> 1) & EVEN_BITS))
			return fail(
				HSA_STATUS_ERROR_INVALID_ARGUMENT,
				"cannot set that CU mask on %s: its CUs work in pairs, so bits 2n "
				"and 2n+1 must be equal",
				queue->gpu->label);
	}
	if (kfd_queue_set_cu_mask(&queue->hardware, mask, words))
		return fail_to_change(queue, "CU mask");
	for (uint32_t i = 0; i < words; i++)
		queue->disabled_cus[i] = ~mask[i];
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t *handle, uint32_t num_cu_mask_count,
				       const uint32_t *cu_mask)
{
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_HANDLE(queue, QUEUE, "queue");
	REQUIRE(num_cu_mask_count % 32 == 0, "num_cu_mask_count", "be a multiple of 32");
	REQUIRE(cu_mask != NULL || num_cu_mask_count == 0, "cu_mask",
		"not be NULL, unless the count is 0");
	lock_acquire(&queue->lock);
	hsa_status_t status = set_mask(queue, cu_mask, num_cu_mask_count / 32);

	lock_release(&queue->lock);
	return status;
}

hsa_status_t hsa_amd_queue_cu_get_mask(const hsa_queue_t *handle, uint32_t num_cu_mask_count,
				       uint32_t *cu_mask)
{
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_HANDLE(queue && queue->gpu, QUEUE, "queue");
	REQUIRE(num_cu_mask_count > 0, "num_cu_mask_count", NOT_ZERO);
	REQUIRE(num_cu_mask_count % 32 == 0, "num_cu_mask_count", "be a multiple of 32");
	REQUIRE_POINTER(cu_mask);
	lock_acquire(&queue->lock);
	for (uint32_t i = 0; i < num_cu_mask_count / 32; i++) {
		uint32_t all = existing_cus(queue->gpu, i);

		cu_mask[i] = all ? all & ~queue->disabled_cus[i] : 0;
	}
	lock_release(&queue->lock);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_queue_get_info(hsa_queue_t *handle, hsa_queue_info_attribute_t attribute,
				    void *value)
{
	const struct queue *queue = queue_from_handle(handle);

	REQUIRE_HANDLE(queue && queue->gpu, QUEUE, "queue");
	REQUIRE_POINTER(value);
	switch (attribute) {
	case HSA_AMD_QUEUE_INFO_AGENT:
		return ANSWER(value, uint64_t, agent_handle(queue->gpu).handle);
	case HSA_AMD_QUEUE_INFO_DOORBELL_ID:
		return ANSWER(value, uint64_t, (uintptr_t)queue->hardware.doorbell);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}
