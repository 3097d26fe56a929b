/* Which CUs a queue's waves may run on: those that the program asks for and HSA_CU_MASK allows. */
#include <errno.h>

#include "runtime/agent/withheld_cus.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/queue/control.h"

struct cu_mask {
	uint32_t words[MAX_CU_MASK_WORDS];
	uint32_t count;	 /* of the words that the GPU has CUs for */
	bool is_reduced; /* a CU that was asked for is withheld */
};

/* No words at all ask for every CU. */
static struct cu_mask grant_cus(const struct agent *gpu, const uint32_t *wanted, uint32_t count)
{
	struct cu_mask mask = { 0 };

	for (uint32_t i = 0; existing_cus(gpu, i); i++) {
		uint32_t cus = existing_cus(gpu, i);

		if (count)
			cus &= i < count ? wanted[i] : 0;
		mask.is_reduced |= (cus & gpu->withheld_cus[i]) != 0;
		mask.words[mask.count++] = cus & ~gpu->withheld_cus[i];
	}
	return mask;
}

/* With the queue's lock held. Returns the driver's error. */
static int apply_mask(struct queue *queue, const struct cu_mask *mask)
{
	int error = kfd_queue_set_cu_mask(&queue->hardware, mask->words, mask->count);

	for (uint32_t i = 0; !error && i < mask->count; i++)
		queue->disabled_cus[i] = ~mask->words[i];
	return error;
}

/* As in ROCr, the runtime's own queues are confined too: a copy must not take another's CUs. */
static hsa_status_t confine_new_queue(struct queue *queue)
{
	struct cu_mask mask = grant_cus(queue->gpu, NULL, 0);

	if (!mask.is_reduced || !settings.masks_new_queues)
		return HSA_STATUS_SUCCESS;
	lock_acquire(&queue->lock);
	int error = apply_mask(queue, &mask);

	lock_release(&queue->lock);
	if (error == -EBUSY && FIRST_TIME())
		log_warning("ignoring HSA_CU_MASK for the new queues of %s: the driver takes no CU "
			    "mask for that GPU while it is debugged\nRun without the debugger to "
			    "have the mask",
			    queue->gpu->label);
	if (error && error != -EBUSY)
		return fail(
			HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			"cannot create a queue on %s with the CUs of HSA_CU_MASK: %s\nUnset the "
			"variable to use them all",
			queue->gpu->label, kfd_error());
	return HSA_STATUS_SUCCESS;
}

SUBSCRIBE(.queue_started = confine_new_queue)

static hsa_status_t set_mask(struct queue *queue, const uint32_t *wanted, uint32_t count)
{
	TRY(queue_check_running(queue));

	const struct agent *gpu = queue->gpu;
	struct cu_mask mask = grant_cus(gpu, wanted, count);

	if (!has_any_cu(mask.words))
		return fail(
			HSA_STATUS_ERROR_INVALID_ARGUMENT,
			"cannot set that CU mask on %s: it has no CU that %s, so no kernel would "
			"ever finish\nPass a count of 0 for all that the queue may use",
			gpu->label, mask.is_reduced ? "HSA_CU_MASK allows" : "the GPU has");
	if (splits_a_pair(gpu, mask.words))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			    "cannot set that CU mask on %s: its CUs work in pairs, so bits 2n "
			    "and 2n+1 must be equal",
			    gpu->label);
	if (apply_mask(queue, &mask))
		return queue_fail_to_change(queue, "CU mask");
	if (mask.is_reduced)
		return fail(HSA_STATUS_CU_MASK_REDUCED,
			    "the queue on %s has only some of those CUs: HSA_CU_MASK withholds the "
			    "rest\nAsk hsa_amd_queue_cu_get_mask which it has",
			    gpu->label);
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
