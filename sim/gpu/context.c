/*
 * Where saved waves go. Each XCC has a part of the area: a header, a control stack that grows down
 * and wave data that grows up. A save leaves the header alone, and on gfx9 writes the stack to the
 * kernel's memory (Linux, amdkfd/kfd_mqd_manager_v9.c and _v11.c).
 */
#include "gpu/context.h"

#include "driver/memory.h"
#include "gpu/aql.h"
#include "gpu/caches.h"
#include "gpu/cores.h"

#include <stdlib.h>

/* The kernel's control stacks follow the descriptions, in one allocation. */
static uint8_t *kernel_stack(const struct queue *queue, unsigned xcc)
{
	const struct gpu *gpu = queue->device->gpu;

	return (uint8_t *)&queue->saved[gpu->xccs] + (size_t)xcc * gpu->stack_bytes;
}

static uint8_t *reach_area(const struct queue *queue)
{
	const struct gpu *gpu = queue->device->gpu;
	uint64_t end = queue->save_area + (uint64_t)save_stride(queue) * gpu->xccs;
	uint8_t *start = NULL;
	struct reach reach;

	for (uint64_t at = queue->save_area; at < end; at += reach_left(&reach, at)) {
		if (!vm_translate(queue->device, at, ISA_WRITE, &reach) ||
		    (start && reach_at(&reach, at) != start + (at - queue->save_area)))
			rule_broken(RULE_SAVE_AREA,
				    "queue %u is preempted, and its save area at " HEX
				    " is not one writable mapping",
				    queue->id, queue->save_area);
		if (!start)
			start = reach_at(&reach, at);
	}
	return start;
}

/* Done for each save and restore, since the program may have moved its mapping of the pages. */
static void locate_areas(const struct queue *queue)
{
	const struct gpu *gpu = queue->device->gpu;
	uint8_t *part = reach_area(queue);

	for (unsigned xcc = 0; xcc < gpu->xccs; xcc++, part += save_stride(queue)) {
		struct isa_save_area *area = &queue->saved[xcc];
		bool in_kernel = queue->device->target->family->stack_in_kernel;

		area->stack_end = (in_kernel ? kernel_stack(queue, xcc) : part) + gpu->stack_bytes;
		area->stack_room = gpu->stack_bytes - sizeof(struct save_header);
		area->data = part + gpu->stack_bytes;
		area->data_room = save_stride(queue) - gpu->stack_bytes;
	}
}

static void save_waves(struct queue *queue)
{
	const struct gpu *gpu = queue->device->gpu;
	size_t xcc_bytes = sizeof(struct isa_save_area) + gpu->stack_bytes;

	free(queue->saved);
	queue->saved = NULL;
	if (!queue->waves || !queue->aql->in_flight || run_machine()->no_cwsr)
		return;
	queue->saved = must(calloc(gpu->xccs, xcc_bytes));
	locate_areas(queue);
	isa_queue_save(queue->waves, queue->saved);
	LOG("queue %u: its waves are saved", queue->id);
}

static void save(struct queue *queue)
{
	if (queue->off_gpu)
		return;
	queue->off_gpu = true;
	save_waves(queue);
	cache_write_back(queue->device);
}

static void restore(struct queue *queue)
{
	if (queue->off_gpu && queue->saved) {
		locate_areas(queue);
		isa_queue_restore(queue->waves, queue->saved);
	}
	queue->off_gpu = false;
}

void contexts_follow_queues(void)
{
	FOR_EACH_QUEUE(queue) {
		if (queue_is_active(queue))
			restore(queue);
		else
			save(queue);
	}
	cores_follow_queues();
}

void contexts_save_all(void)
{
	FOR_EACH_QUEUE(queue)
		save(queue);
}

static struct save_extent extent_of(const struct queue *queue, unsigned xcc)
{
	uint32_t border = queue->device->gpu->stack_bytes;
	uint32_t stack = queue->saved ? queue->saved[xcc].stack_used : 0;
	uint32_t data = queue->saved ? queue->saved[xcc].data_used : 0;

	return (struct save_extent){ border - stack, stack, border + data, data };
}

/* Linux 6.1 writes no header. */
int context_publish(const struct queue *queue, uint64_t area)
{
	const struct gpu *gpu = queue->device->gpu;
	int error = 0;

	for (unsigned xcc = 0; !error && xcc < gpu->xccs; xcc++, area += save_stride(queue)) {
		struct save_extent extent = extent_of(queue, xcc);

		if (!is_linux_6_1())
			error = copy_to_user(area, &extent, sizeof(extent));
		if (!error && extent.stack_size && queue->device->target->family->stack_in_kernel)
			error = copy_to_user(area + extent.stack_offset,
					     kernel_stack(queue, xcc) + extent.stack_offset,
					     extent.stack_size);
	}
	return error;
}

int get_wave_state(struct wave_state_args *args)
{
	const struct queue *queue = queue_of(args->queue_id);

	if (!queue)
		return -EFAULT;
	if (!queue->aql || queue_is_active(queue))
		return refuse(EINVAL, NO_RULE, "queue %u is no compute queue that is off the GPU",
			      queue->id);
	if (run_machine()->no_cwsr)
		return refuse(EINVAL, NO_RULE, "without CWSR no wave is saved");
	args->stack_size = extent_of(queue, 0).stack_size;
	args->waves_size = extent_of(queue, 0).waves_size;
	return context_publish(queue, args->area);
}
