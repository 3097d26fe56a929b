/*
 * Deals out the queues of the copy engines (Linux, allocate_sdma_queue in
 * amdkfd/kfd_device_queue_manager.c). The host-facing engines have the low numbers, and the xGMI
 * engines follow. The driver numbers each kind's queues across its engines and takes the lowest
 * that no process holds, so a queue's engine depends on what else runs on the machine.
 */
#include "driver/queues.h"

static bool is_taken(const struct device *device, unsigned engine, unsigned slot)
{
	unsigned host_engines = device->gpu->sdma_engines;

	if (engine < host_engines && slot * host_engines + engine < run_machine()->held_sdma_queues)
		return true;
	FOR_EACH_QUEUE(queue)
		if (queue->device == device && queue->sdma && queue->sdma_engine == engine &&
		    queue->sdma_slot == slot)
			return true;
	return false;
}

static bool take_from(struct queue *queue, unsigned first, unsigned count)
{
	for (unsigned slot = 0; slot < queue->device->gpu->sdma_queues_per_engine; slot++) {
		for (unsigned engine = first; engine < first + count; engine++) {
			if (is_taken(queue->device, engine, slot))
				continue;
			queue->sdma_engine = engine;
			queue->sdma_slot = slot;
			return true;
		}
	}
	return false;
}

int sdma_take_engine(struct queue *queue, const struct create_queue_args *args)
{
	const struct gpu *gpu = queue->device->gpu;
	bool xgmi = args->type == QUEUE_SDMA_XGMI;

	if (args->type != QUEUE_SDMA_BY_ENGINE) {
		if (take_from(queue, xgmi ? gpu->sdma_engines : 0,
			      xgmi ? gpu->sdma_xgmi_engines : gpu->sdma_engines))
			return 0;
		return refuse(ENOMEM, NO_RULE, "GPU %u has no %s SDMA queue left",
			      queue->device->index, xgmi ? "xGMI" : "host-facing");
	}
	if (args->sdma_engine >= gpu->sdma_engines + gpu->sdma_xgmi_engines)
		return refuse(EINVAL, RULE_SDMA, "there is no SDMA engine %u", args->sdma_engine);
	if (take_from(queue, args->sdma_engine, 1))
		return 0;
	return refuse(ENOMEM, NO_RULE, "SDMA engine %u of GPU %u has no queue left",
		      args->sdma_engine, queue->device->index);
}
