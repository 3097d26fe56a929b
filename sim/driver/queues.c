/* Creates, changes and destroys queues (Linux, amdkfd/kfd_chardev.c and the queue managers). */
#include "driver/queues.h"

#include "driver/debug.h"
#include "driver/memory.h"
#include "gpu/aql.h"
#include "gpu/caches.h"
#include "gpu/code.h"
#include "gpu/context.h"
#include "gpu/scheduler.h"
#include "gpu/sdma.h"

#include <stdlib.h>

#define LEAST_RING_BYTES 1024
#define HIGHEST_PRIORITY 15
#define MOST_CU_MASK_BITS 1024

struct queue *queue_below(unsigned id)
{
	for (id = smaller(id, process->queue_slots); id > 0; id--)
		if (process->queues[id - 1])
			return process->queues[id - 1];
	return NULL;
}

struct queue *queue_of(uint32_t id)
{
	if (id < process->queue_slots && process->queues[id])
		return process->queues[id];
	explain(RULE_TEARDOWN, "there is no queue %u", id);
	return NULL;
}

struct queue *queue_with_doorbell(const struct device *device, unsigned doorbell_id)
{
	FOR_EACH_QUEUE(queue)
		if (queue->device == device && queue->doorbell_id == doorbell_id)
			return queue;
	return NULL;
}

static int check_properties(uint32_t percentage, uint32_t priority, uint32_t *ring_size)
{
	if ((percentage & 0xff) > 100 || priority > HIGHEST_PRIORITY)
		return refuse(EINVAL, NO_RULE, "the percentage goes up to 100, the priority to 15");
	if (*ring_size & (*ring_size - 1))
		return refuse(EINVAL, RULE_RING_SIZE, "%u is not a power of two", *ring_size);
	if (*ring_size < LEAST_RING_BYTES)
		*ring_size = LEAST_RING_BYTES;
	return 0;
}

static int check_room(struct queue *queue, const struct create_queue_args *args)
{
	const struct device *device = queue->device;
	const struct gpu *gpu = device->gpu;

	if (device->queue_count >= (gpu->xccs > 1 ? 255 : 127) || queue->id == MAX_QUEUES)
		return refuse(ENOSPC, NO_RULE, "the process has too many queues");
	return args->type == QUEUE_AQL ? 0 : sdma_take_engine(queue, args);
}

/* Scattered over both pages, so that no program gets by with guessing. */
static unsigned free_doorbell(const struct queue *queue)
{
	unsigned id = (613 + 389 * queue->id) % DOORBELLS;

	while (queue_with_doorbell(queue->device, id))
		id = (id + 1) % DOORBELLS;
	return id;
}

static void start_queue(struct queue *queue, struct create_queue_args *args)
{
	struct device *device = queue->device;

	queue->off_gpu = !queue_is_active(queue);
	queue->doorbell_id = free_doorbell(queue);
	doorbell_take(queue);
	if (args->type == QUEUE_AQL) {
		queue->aql = aql_create(queue);
		scratch_connect(queue);
	} else {
		queue->sdma = sdma_create();
		LOG("queue %u is on SDMA engine %u of GPU %u", queue->id, queue->sdma_engine,
		    device->index);
	}
	device->queue_count++;
	process->queues[queue->id] = queue;
	if (queue->id == process->queue_slots)
		process->queue_slots++;
	args->queue_id = queue->id;
	args->doorbell_offset = (uint64_t)MMAP_DOORBELL << MMAP_TYPE_SHIFT |
				(uint64_t)args->gpu_id << MMAP_GPU_SHIFT |
				queue->doorbell_id * sizeof(uint64_t);
}

int create_queue(struct create_queue_args *args)
{
	struct queue draft = {
		.ring = args->ring,
		.write_pointer = args->write_pointer,
		.read_pointer = args->read_pointer,
		.save_area = args->save_area,
		.save_bytes = args->save_size,
		.percentage = args->percentage & 0xff,
	};
	struct queue *queue;
	int error = check_properties(args->percentage, args->priority, &args->ring_size);

	if (error)
		return error;
	if (is_linux_7_3() && (args->metadata_size & (args->metadata_size - 1)))
		return refuse(EINVAL, RULE_RING_SIZE, "metadata_ring_size %u is not a power of two",
			      args->metadata_size);
	if (args->type == QUEUE_AQL && is_linux_7_3())
		draft.metadata_bytes = args->metadata_size;
	if (args->type > (is_linux_6_1() ? QUEUE_SDMA_XGMI : QUEUE_SDMA_BY_ENGINE))
		return refuse(KERNEL_ENOTSUPP, RULE_SETUP_ORDER, "queue type %u is unknown",
			      args->type);
	if (args->type == QUEUE_PM4)
		return refuse(KERNEL_ENOTSUPP, NO_RULE, "PM4 queues are not modelled");
	while (draft.id < MAX_QUEUES && process->queues[draft.id])
		draft.id++;
	draft.ring_bytes = args->ring_size;
	error = device_acquired(args->gpu_id, ESRCH, &draft.device);
	if (!error)
		error = check_room(&draft, args);
	if (!error && (!device_doorbells(draft.device) || !scheduler_start()))
		error = -ENOMEM;
	if (!error)
		error = queue_hold_buffers(&draft, args);
	if (error)
		return error;
	queue = must(malloc(sizeof(*queue)));
	*queue = draft;
	start_queue(queue, args);
	debug_raise(&queue->exceptions, EXCEPTION_BIT(EXCEPTION_QUEUE_NEW));
	return 0;
}

/* A debugger may be reading the save area of a queue that it has suspended. */
static int await_resumption(struct queue *queue)
{
	if (queue->dying)
		return refuse(EBUSY, RULE_TEARDOWN, "queue %u is being destroyed", queue->id);
	if (queue->suspended)
		explain(RULE_TEARDOWN, "queue %u is suspended, so DESTROY_QUEUE waits", queue->id);
	queue->dying = true;
	while (queue->suspended) {
		if (!debug_wait() && queue->suspended) {
			queue->dying = false;
			return refuse(EINTR, RULE_EINTR, "a signal interrupts DESTROY_QUEUE");
		}
	}
	return 0;
}

int destroy_queue(struct id_args *args)
{
	struct queue *queue = queue_of(args->id);
	int error = queue ? await_resumption(queue) : -EINVAL;
	struct device *device;

	if (error)
		return error;
	device = queue->device;
	debug_raise(&device->exceptions, EXCEPTION_BIT(EXCEPTION_QUEUE_DELETED));
	if (queue->waves)
		isa_queue_destroy(queue->waves);
	/* Taking a queue off the hardware writes the caches back, and an idle GPU loses them. */
	cache_write_back(device);
	if (--device->queue_count == 0)
		code_invalidate(device);
	queue_release_buffers(queue);
	process->queues[queue->id] = NULL;
	free(queue->saved);
	free(queue->aql);
	free(queue->sdma);
	free(queue);
	return 0;
}

int update_queue(struct update_queue_args *args)
{
	struct queue *queue = queue_of(args->queue_id);
	int error = check_properties(args->percentage, args->priority, &args->ring_size);

	if (error)
		return error;
	if (!queue || (args->ring && queue_hold_new_ring(queue, args->ring, args->ring_size) != 0))
		return -EFAULT;
	queue->ring = args->ring;
	queue->ring_bytes = args->ring_size;
	queue->percentage = args->percentage & 0xff;
	queue->unrung_since = 0;
	if (queue->aql)
		scratch_reconnect(queue);
	contexts_follow_queues();
	return 0;
}

/* The mask is checked and then has no effect: waves are not placed on compute units. */
int set_cu_mask(struct cu_mask_args *args)
{
	const uint32_t even_bits = 0x55555555;
	uint32_t mask[MOST_CU_MASK_BITS / 32];
	uint32_t words = (args->bits < MOST_CU_MASK_BITS ? args->bits : MOST_CU_MASK_BITS) / 32;
	struct queue *queue = queue_of(args->queue_id);

	if (args->bits == 0 || args->bits % 32)
		return refuse(EINVAL, NO_RULE, "a CU mask is a multiple of 32 bits");
	if (copy_from_user(mask, args->mask, words * sizeof(*mask)) != 0 || !queue)
		return -EFAULT;
	if (debug_is_active() && debug_restricts(queue->device))
		return refuse(EBUSY, NO_RULE, "this GPU takes no CU mask in debug mode");
	for (uint32_t i = 0; i < words; i++)
		if (queue->device->target->family->simds_per_unit == 2 &&
		    ((mask[i] ^ mask[i] >> 1) & even_bits))
			return refuse(EINVAL, NO_RULE, "compute units are enabled in pairs");
	queue->has_cu_mask = true;
	return 0;
}
