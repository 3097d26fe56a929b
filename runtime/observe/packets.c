/*
 * Reads the dispatches in a ring when its doorbell is rung. That is the one point which every
 * launch passes, whether launch.h, HIP or the program itself has written the packet.
 */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/base/api.h"
#include "runtime/code/places.h"
#include "runtime/observe/timeline.h"
#include "runtime/queue/queue.h"

/* No other type of packet has the address of a kernel descriptor in that place. */
static bool find_name(const hsa_kernel_dispatch_packet_t *packet, struct escaped *name)
{
	link_map_lock();
	const struct code_symbol *kernel =
		kernel_at(part_at(packet->kernel_object), packet->kernel_object);

	if (kernel)
		*name = kernel_name(kernel);
	link_map_unlock();
	return kernel;
}

static void observe(struct queue *queue, const hsa_kernel_dispatch_packet_t *packet, uint64_t index)
{
	struct signal *completion = signal_from_handle(packet->completion_signal);
	struct activity launch = { .kind = "launch" };
	uint64_t now = timeline_now();
	char queue_name[32];

	if (!find_name(packet, &launch.name))
		return;
	snprintf(queue_name, sizeof(queue_name), "queue %" PRIu64, queue->abi->hsa_queue.id);
	snprintf(launch.detail, sizeof(launch.detail),
		 "packet %" PRIu64
		 " of %s, grid %u x %u x %u, block %u x %u x %u, %u bytes of LDS, "
		 "%u of scratch per lane",
		 index, queue_name, packet->grid_size_x, packet->grid_size_y, packet->grid_size_z,
		 packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z,
		 packet->group_segment_size, packet->private_segment_size);
	timeline_add(&launch, now);
	if (completion)
		timeline_follow(&launch,
				&(struct gpu_track){ queue->gpu, queue, queue_name,
						     &completion->abi.start_ts,
						     &completion->abi.end_ts },
				completion);
}

/* The GPU takes the header from a packet that it has read, and leaves the rest. */
static bool is_written(const hsa_queue_t *ring, const union aql_packet *slot, uint64_t index)
{
	uint8_t type = (uint8_t)__atomic_load_n(&slot->words[0], __ATOMIC_ACQUIRE);

	return type != HSA_PACKET_TYPE_INVALID || index < hsa_queue_load_read_index_scacquire(ring);
}

void observe_packets(const struct signal *doorbell)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const hsa_queue_t *ring = &doorbell->abi.queue_ptr->hsa_queue;
	struct queue *queue = queue_from_handle(ring);

	if (!queue || queue->is_for_blits)
		return;
	pthread_mutex_lock(&lock);
	uint64_t end = hsa_queue_load_write_index_scacquire(ring);
	uint64_t index = max(queue->observed, end - min(end, ring->size));

	for (; index < end && is_written(ring, queue_slot(queue, index), index); index++)
		observe(queue, &queue_slot(queue, index)->dispatch, index);
	queue->observed = index;
	pthread_mutex_unlock(&lock);
}
