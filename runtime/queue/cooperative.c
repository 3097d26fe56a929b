/* Counts the users of each GPU's cooperative queue. */
#include "runtime/queue/cooperative.h"

#include "kfd/debug.h"
#include "runtime/agent/withheld_cus.h"
#include "runtime/base/api.h"

#define COOPERATIVE_PACKETS 16384 /* as in ROCr, whatever size is asked for */

static struct lock lock = LOCK_INIT(LOCK_COOPERATIVE);

/*
 * Debug mode and GWS exclude each other on some GPUs (Linux, kfd_ioctl_alloc_queue_gws). HIP would
 * then fail to make the queue for its own copies, so it is better not offered.
 */
bool has_cooperative_queue(const struct agent *gpu)
{
	return gpu->node->has_gws &&
	       !(gpu->device->processor->runs_with_traps_off && kfd_debug_is_enabled());
}

/* A grid that is sized for CUs which HSA_CU_MASK withholds would never pass its first barrier. */
uint32_t cooperative_cus(const struct agent *gpu)
{
	uint32_t count = 0;

	for (uint32_t i = 0; existing_cus(gpu, i); i++)
		count += (uint32_t)__builtin_popcount(existing_cus(gpu, i) & ~gpu->withheld_cus[i]);
	return count;
}

static struct queue *find_cooperative_queue(const struct agent *gpu)
{
	struct queue *found = NULL;

	lock_acquire(&queues_lock);
	FOR_EACH_QUEUE(queue)
		if (queue->gpu == gpu && queue->is_cooperative)
			found = queue;
	lock_release(&queues_lock);
	return found;
}

/* It has no callback, since the one who made it may be gone when it fails. */
hsa_status_t cooperative_queue_take(struct agent *gpu, struct queue **queue)
{
	const struct queue model = { .kind = QUEUE_PROGRAM, .is_cooperative = true, .gpu = gpu };
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (!has_cooperative_queue(gpu))
		return fail(
			HSA_STATUS_ERROR_INVALID_QUEUE_CREATION,
			"cannot create a cooperative queue on %s: %s", gpu->label,
			gpu->node->has_gws
				? "the driver allows none while it is debugged\nRun without the debugger"
				: "the driver offers no global wave sync\nUpdate the GPU's firmware");
	lock_acquire(&lock);
	*queue = find_cooperative_queue(gpu);
	if (*queue)
		(*queue)->sharers++;
	else
		status = queue_create_like(&model, COOPERATIVE_PACKETS, signal_handle(NULL), queue);
	lock_release(&lock);
	return status;
}

void cooperative_queue_give_back(struct queue *queue)
{
	lock_acquire(&lock);
	if (queue->sharers)
		queue->sharers--;
	else
		queue_destroy(queue);
	lock_release(&lock);
}
