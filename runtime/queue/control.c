/* Changes how a live queue is scheduled: at which priority, or no longer at all. */
#include "runtime/queue/control.h"

#include "kfd/debug.h"
#include "runtime/base/api.h"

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

hsa_status_t queue_check_running(const struct queue *queue)
{
	if (queue->hardware.is_started && !queue_has_failed(queue))
		return HSA_STATUS_SUCCESS;
	return fail(
		HSA_STATUS_ERROR_INVALID_QUEUE,
		"cannot change a queue that is soft, inactivated or has failed\nCreate a new one");
}

hsa_status_t queue_fail_to_change(const struct queue *queue, const char *what)
{
	return fail(HSA_STATUS_ERROR, "cannot set the %s of a queue on %s: %s", what,
		    queue->gpu->label, kfd_error());
}

static hsa_status_t set_priority(struct queue *queue, enum kfd_priority priority)
{
	TRY(queue_check_running(queue));
	if (priority != queue->priority && kfd_queue_schedule(&queue->hardware, true, priority))
		return queue_fail_to_change(queue, "priority");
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
	case HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_DISPATCH_PKT_VERSION_MAJOR ... HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_BARRIER_PKT_VERSION_MINOR:
		return ANSWER(value, uint8_t, UINT8_MAX);
	case HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_RING_BUFFER:
		return ANSWER(value, uint64_t, 0);
	case HSA_AMD_QUEUE_INFO_VM_FAULT_STATUS:
		return ANSWER(value, bool,
			      signal_load(queue->exceptions) & KFD_WAVE_MEMORY_VIOLATION);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}
