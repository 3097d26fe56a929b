/*
 * Reads a ring for its need of scratch: the command processor does not say which packet it is at.
 */
#include "runtime/queue/scratch_need.h"

#include "runtime/base/api.h"

/* The read index may lag, so any of so many packets from the first that does not fit may be it. */
#define PACKETS_CONSIDERED 64

/* gfx11 gives an engine so many lanes of small groups before it turns to the next (ROCr). */
#define LANES_PER_TURN 256

static uint64_t divide_up(uint64_t value, uint64_t divisor)
{
	return round_up(value, max(divisor, 1)) / max(divisor, 1);
}

/* Engines are not dealt exactly equal shares, so each gets room for twice its own. */
static void add_waves(struct scratch_need *need, const hsa_kernel_dispatch_packet_t *packet,
		      uint32_t lanes, uint32_t engines)
{
	uint64_t items = (uint64_t)packet->workgroup_size_x * packet->workgroup_size_y *
			 packet->workgroup_size_z;
	uint64_t waves = max(divide_up(min(items, MAX_GROUP_SIZE), lanes), 1);
	uint64_t groups =
		min(divide_up(packet->grid_size_x, packet->workgroup_size_x), UINT16_MAX) *
		min(divide_up(packet->grid_size_y, packet->workgroup_size_y), UINT16_MAX) *
		min(divide_up(packet->grid_size_z, packet->workgroup_size_z), UINT16_MAX);
	uint64_t on_engine = max(2 * divide_up(groups, engines), divide_up(LANES_PER_TURN, items));

	need->group_waves = (uint32_t)max(need->group_waves, waves);
	need->useful_waves = (uint32_t)max(need->useful_waves,
					   min(max(min(on_engine, groups), 1) * waves, UINT16_MAX));
}

hsa_status_t scratch_measure_need(const struct queue *queue, uint32_t lanes,
				  struct scratch_need *need)
{
	const struct scratch_format *format = family_of(queue->gpu)->scratch;
	const hsa_queue_t *ring = &queue->abi->hsa_queue;
	uint64_t index = hsa_queue_load_read_index_scacquire(ring);
	uint64_t end = min(hsa_queue_load_write_index_scacquire(ring), index + ring->size);

	*need = (struct scratch_need){ 0 };
	for (; index < end; index++) {
		const union aql_packet *slot = queue_slot(queue, index);
		uint8_t type = (uint8_t)__atomic_load_n(&slot->words[0], __ATOMIC_ACQUIRE);

		if (type != HSA_PACKET_TYPE_KERNEL_DISPATCH)
			continue;

		uint64_t size = round_up((uint64_t)slot->dispatch.private_segment_size * lanes,
					 format->granule);

		if (size > format->max_wave_size && !need->wave_size)
			return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
				    "a kernel wants %u bytes of scratch per lane, and the hardware "
				    "allows %u\nMove its large arrays off the stack",
				    slot->dispatch.private_segment_size,
				    format->max_wave_size / lanes);
		if (!size || size > format->max_wave_size)
			continue;
		/* After a repeated request, the stalled one may be among those that fit. */
		add_waves(need, &slot->dispatch, lanes, queue->gpu->node->engines);
		if (size <= queue->scratch.wave_size)
			continue;
		if (!need->wave_size) {
			need->wave_size = (uint32_t)size;
			end = min(end, index + PACKETS_CONSIDERED);
		}
		need->largest_wave_size = (uint32_t)max(need->largest_wave_size, size);
	}
	return HSA_STATUS_SUCCESS;
}
