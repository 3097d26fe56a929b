/* The calls with which a program creates and destroys its queues. */
#include "runtime/base/api.h"
#include "runtime/queue/cooperative.h"

static hsa_status_t create_for_program(const struct queue *model, uint32_t packets,
				       hsa_queue_type32_t type, hsa_queue_t **result)
{
	struct queue *queue;

	if (!model->gpu->device)
		return fail(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION,
			    "cannot create a queue on %s: only GPUs have queues",
			    model->gpu->label);
	if (type == HSA_QUEUE_TYPE_COOPERATIVE)
		TRY(cooperative_queue_take(model->gpu, &queue));
	else if (packets <= QUEUE_MAX_PACKETS)
		TRY(queue_create_like(model, (uint32_t)max(packets, QUEUE_MIN_PACKETS),
				      signal_handle(NULL), &queue));
	else
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			    "cannot create a queue of %u packets on %s: ask for at most %d",
			    packets, model->gpu->label, QUEUE_MAX_PACKETS);
	*result = &queue->abi->hsa_queue;
	return HSA_STATUS_SUCCESS;
}

/* The two segment sizes are hints. Scratch grows when a dispatch needs it. */
hsa_status_t
hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
		 void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data), void *data,
		 uint32_t private_segment_size, uint32_t group_segment_size, hsa_queue_t **result)
{
	struct queue model = { .gpu = agent_from_handle(agent),
			       .kind = QUEUE_PROGRAM,
			       .callback = callback,
			       .callback_data = data };

	(void)private_segment_size;
	(void)group_segment_size;
	REQUIRE_HANDLE(model.gpu, AGENT, "agent");
	REQUIRE(result, "queue", NOT_NULL);
	REQUIRE(type <= HSA_QUEUE_TYPE_COOPERATIVE, "type", "be one of the three types of queue");
	REQUIRE(is_power_of_two(size), "size", "be a power of two");
	return create_for_program(&model, size, type, result);
}

static hsa_status_t tune_queue(const hsa_amd_queue_create_desc_t *wanted)
{
	const hsa_amd_compute_queue_params_t *compute = &wanted->engine.compute;

	if (wanted->priority != HSA_AMD_QUEUE_PRIORITY_NORMAL)
		TRY(hsa_amd_queue_set_priority(wanted->queue, wanted->priority));
	if (!compute->cu_mask_count)
		return HSA_STATUS_SUCCESS;

	hsa_status_t status =
		hsa_amd_queue_cu_set_mask(wanted->queue, compute->cu_mask_count, compute->cu_mask);

	return status == (hsa_status_t)HSA_STATUS_CU_MASK_REDUCED ? HSA_STATUS_SUCCESS : status;
}

static bool is_blank(const void *bytes, size_t size)
{
	while (size && !((const uint8_t *)bytes)[size - 1])
		size--;
	return size == 0;
}

/* A later ROCm may give them a meaning, which we would then ignore. */
static bool has_reserved_bits(const hsa_amd_queue_create_desc_t *wanted)
{
	return !is_blank(wanted->reserved_header, sizeof(wanted->reserved_header)) ||
	       !is_blank(wanted->engine.compute.reserved,
			 sizeof(wanted->engine.compute.reserved)) ||
	       !is_blank(wanted->reserved, sizeof(wanted->reserved));
}

static hsa_status_t create_as_described(const char *caller, struct agent *agent,
					hsa_amd_queue_create_desc_t *wanted)
{
	struct queue model = { .gpu = agent,
			       .kind = QUEUE_PROGRAM,
			       .callback = wanted->callback,
			       .callback_data = wanted->callback_data };
	uint32_t bytes = wanted->queue_size_bytes, type = wanted->engine.compute.type;

	wanted->queue = NULL;
	REQUIRE_FOR(caller, wanted->version == HSA_AMD_QUEUE_CREATE_DESC_VERSION, "descs",
		    "each have version 1");
	if (wanted->flags || wanted->engine_type)
		return fail(
			HSA_STATUS_ERROR_NOT_SUPPORTED,
			"cannot create that queue on %s: hsalite has only compute queues in host "
			"memory\nLeave `flags` and `engine_type` at 0",
			agent->label);
	REQUIRE_FOR(caller, !has_reserved_bits(wanted), "descs", "have 0 in all that is reserved");
	REQUIRE_FOR(caller, is_power_of_two(bytes) && bytes >= sizeof(union aql_packet), "descs",
		    "each have a size that is a power of two, and at least a packet");
	REQUIRE_FOR(caller, type <= HSA_QUEUE_TYPE_COOPERATIVE, "descs",
		    "each have one of the three types of queue");
	TRY(create_for_program(&model, bytes / sizeof(union aql_packet), type, &wanted->queue));

	hsa_status_t status = tune_queue(wanted);

	if (status != HSA_STATUS_SUCCESS) {
		hsa_queue_destroy(wanted->queue);
		wanted->queue = NULL;
	}
	return status;
}

hsa_status_t hsa_amd_queue_create(hsa_agent_t agent, hsa_amd_queue_create_desc_t *descs,
				  uint32_t num_descs)
{
	struct failure first = { 0 };

	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	REQUIRE_POINTER(descs);
	REQUIRE(num_descs > 0, "num_descs", NOT_ZERO);
	for (uint32_t i = 0; i < num_descs; i++)
		failure_keep_first(
			&first, create_as_described(__func__, agent_from_handle(agent), &descs[i]));
	return first.facts.status == HSA_STATUS_SUCCESS ? HSA_STATUS_SUCCESS : fail_with(&first);
}

hsa_status_t hsa_soft_queue_create(hsa_region_t region, uint32_t size, hsa_queue_type32_t type,
				   uint32_t features, hsa_signal_t doorbell_signal,
				   hsa_queue_t **result)
{
	struct queue *queue;

	REQUIRE_INIT();
	REQUIRE(region.handle != 0, "region", NOT_ZERO);
	REQUIRE(doorbell_signal.handle != 0, "doorbell_signal", NOT_ZERO);
	REQUIRE(result, "queue", NOT_NULL);
	REQUIRE(is_power_of_two(size), "size", "be a power of two");
	REQUIRE(type <= HSA_QUEUE_TYPE_SINGLE, "type", "be for one producer, or for several");
	REQUIRE(features != 0, "features", NOT_ZERO);
	REQUIRE_HANDLE(pool_from_handle(region.handle), REGION, "region");
	REQUIRE_HANDLE(signal_from_handle(doorbell_signal), SIGNAL, "doorbell_signal");
	TRY(queue_create_like(&(struct queue){ .kind = QUEUE_SOFT }, size, doorbell_signal,
			      &queue));
	queue->abi->hsa_queue.type = type;
	queue->abi->hsa_queue.features = features;
	*result = &queue->abi->hsa_queue;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *handle)
{
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_INIT();
	REQUIRE(handle, "queue", NOT_NULL);
	/* The queue that launch.h hands out is not the program's to destroy. */
	REQUIRE_HANDLE(queue && (queue->kind == QUEUE_PROGRAM || queue->kind == QUEUE_SOFT), QUEUE,
		       "queue");
	if (queue->is_cooperative)
		cooperative_queue_give_back(queue);
	else
		queue_destroy(queue);
	return HSA_STATUS_SUCCESS;
}
