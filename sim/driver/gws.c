/* Cooperative queues, and the global wave sync that comes with one (Linux, amdkfd, pqm_set_gws). */
#include "driver/debug.h"
#include "driver/queues.h"

/* A process has one at most on each GPU. */
static struct queue *cooperative_queue_of(const struct device *device)
{
	FOR_EACH_QUEUE(queue)
		if (queue->device == device && queue->gws_grant)
			return queue;
	return NULL;
}

/* The firmware is told for the whole process, so its other queues have the resources too. */
uint32_t gws_grant_of(const struct device *device)
{
	const struct queue *holder = cooperative_queue_of(device);

	return holder ? holder->gws_grant : 0;
}

static int release_gws(const struct queue *queue, struct queue *holder)
{
	if (!holder || (holder != queue && !queue->device->target->gws_is_formality))
		return refuse(EINVAL, NO_RULE, "queue %u has no GWS to give back", queue->id);
	holder->gws_grant = 0;
	return 0;
}

/* Any count but 0 takes all the resources. */
int alloc_queue_gws(struct gws_args *args)
{
	static uint32_t grants;
	struct queue *queue = queue_of(args->queue_id);
	struct queue *holder;

	if (!queue)
		return -EINVAL;
	if (!queue->device->gpu->has_gws)
		return refuse(ENODEV, NO_RULE, "GPU %u has no GWS: its num_gws is 0",
			      queue->device->index);
	if (process->debugger.attached && debug_restricts(queue->device))
		return refuse(EBUSY, NO_RULE, "this GPU has no cooperative queues in debug mode");
	holder = cooperative_queue_of(queue->device);
	args->first = 0;
	if (!args->count)
		return release_gws(queue, holder);
	if (holder)
		return refuse(EBUSY, NO_RULE,
			      "queue %u has this GPU's GWS already: share that queue", holder->id);
	queue->gws_grant = ++grants;
	return 0;
}
