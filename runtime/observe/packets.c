/*
 * Reads the dispatches in a ring when its doorbell is rung. That is the one point which every
 * launch passes, whether launch.h, HIP or the program itself has written the packet.
 */
#include "runtime/observe/packets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/activity.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/code/places.h"

/* How far a queue's ring has been read. */
struct cursor {
	struct range ring; /* the queue's handle */
	struct queue *queue;
	uint64_t index;
};

static struct registry cursors = REGISTRY_INIT;
static struct lock lock = LOCK_INIT(LOCK_PACKETS);

/* No other type of packet has the address of a kernel descriptor in that place. */
static bool find_name(const hsa_kernel_dispatch_packet_t *packet, struct escaped *name)
{
	link_map_lock();
	const struct code_symbol *kernel = kernel_at(packet->kernel_object);

	if (kernel)
		*name = kernel_name(kernel);
	link_map_unlock();
	return kernel;
}

static void report_dispatch(struct queue *queue, const hsa_kernel_dispatch_packet_t *packet,
			    uint64_t index)
{
	struct signal *completion = signal_from_handle(packet->completion_signal);
	struct activity launch = { .kind = "launch", .start = activity_start() };
	char queue_name[32];

	if (!find_name(packet, &launch.name))
		return;
	snprintf(queue_name, sizeof(queue_name), "queue %" PRIu64, queue->id);
	snprintf(launch.detail, sizeof(launch.detail),
		 "packet %" PRIu64
		 " of %s, grid %u x %u x %u, block %u x %u x %u, %u bytes of LDS, "
		 "%u of scratch per lane",
		 index, queue_name, packet->grid_size_x, packet->grid_size_y, packet->grid_size_z,
		 packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z,
		 packet->group_segment_size, packet->private_segment_size);
	if (completion)
		launch.gpu_work = (struct gpu_work){ queue->gpu,
						     queue,
						     queue_name,
						     completion,
						     &completion->abi.start_ts,
						     &completion->abi.end_ts };
	activity_report(&launch);
}

/* The GPU takes the header from a packet that it has read, and leaves the rest. */
static bool is_written(const hsa_queue_t *ring, const union aql_packet *slot, uint64_t index)
{
	uint8_t type = (uint8_t)__atomic_load_n(&slot->words[0], __ATOMIC_ACQUIRE);

	return type != HSA_PACKET_TYPE_INVALID || index < hsa_queue_load_read_index_scacquire(ring);
}

const union aql_packet *next_written_packet(const struct queue *queue, uint64_t *index)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;
	uint64_t end = hsa_queue_load_write_index_scacquire(ring);

	*index = max(*index, end - min(end, ring->size));

	const union aql_packet *slot = queue_slot(queue, *index);

	return *index < end && is_written(ring, slot, *index) ? slot : NULL;
}

static void read_new_packets(const hsa_queue_t *ring)
{
	lock_acquire(&lock);
	struct cursor *cursor = registry_find(&cursors, (uintptr_t)ring);

	for (const union aql_packet *slot;
	     cursor && (slot = next_written_packet(cursor->queue, &cursor->index)); cursor->index++)
		report_dispatch(cursor->queue, &slot->dispatch, cursor->index);
	lock_release(&lock);
}

static hsa_status_t add_cursor(struct queue *queue)
{
	if (!is_observed() || queue->kind == QUEUE_BLIT)
		return HSA_STATUS_SUCCESS;

	struct cursor *cursor = calloc(1, sizeof(*cursor));

	if (!cursor || !registry_add(&cursors, &cursor->ring, queue->abi, 1)) {
		free(cursor);
		return fail_for_memory("create a queue");
	}
	cursor->queue = queue;
	return HSA_STATUS_SUCCESS;
}

static void remove_cursor(struct queue *queue)
{
	lock_acquire(&lock);
	struct cursor *cursor = registry_find(&cursors, (uintptr_t)queue->abi);

	if (cursor)
		registry_remove(&cursors, &cursor->ring);
	lock_release(&lock);
	free(cursor);
}

SUBSCRIBE(.queue_started = add_cursor, .queue_stopping = remove_cursor,
	  .doorbell_ringing = read_new_packets)
