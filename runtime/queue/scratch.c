/* Sizes a queue's scratch, and describes it in the form that the firmware wants. */
#include "runtime/queue/scratch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/queue/queue.h"

#define TMPRING_WAVE_SIZE_SHIFT 12
#define TMPRING_MAX_WAVES 4095
#define MAX_BYTES_PER_XCC UINT32_MAX /* word 2 of the buffer descriptor */
#define SHARE_OF_VRAM 16	     /* beyond one part in so many, fewer waves run at once */

/*
 * Nothing tells us when the waves that use an old block have ended, so it stays until the queue
 * goes. Each block gives a wave at least twice what the last did, so there are few.
 */
struct scratch_block {
	struct scratch_block *replaced;
	struct kfd_buffer buffer;
};

static const struct scratch_format *format_of(const struct queue *queue)
{
	return family_of(queue->gpu)->scratch;
}

void scratch_describe(struct queue *queue)
{
	const struct scratch_format *format = format_of(queue);
	const struct kfd_node *node = queue->gpu->node;
	const struct scratch *scratch = &queue->scratch;
	uint64_t base = scratch->blocks ? (uintptr_t)scratch->blocks->buffer.address : 0;
	uint32_t bytes_per_xcc = scratch->wave_size * scratch->waves_per_xcc;
	uint32_t waves =
		(uint32_t)min(scratch->waves_per_xcc, node->cus * node->scratch_slots_per_cu);
	amd_queue_t *abi = queue->abi;

	if (format->counts_waves_per_engine)
		waves /= node->engines;
	abi->compute_tmpring_size = waves | scratch->wave_size / format->granule
						    << TMPRING_WAVE_SIZE_SHIFT;
	abi->scratch_resource_descriptor[0] = (uint32_t)base;
	abi->scratch_resource_descriptor[1] = (uint32_t)(base >> 32) | format->descriptor_word1;
	abi->scratch_resource_descriptor[2] = bytes_per_xcc;
	abi->scratch_resource_descriptor[3] = format->descriptor_word3;
	abi->scratch_backing_memory_location = base;
	abi->scratch_backing_memory_byte_size = bytes_per_xcc;
	abi->scratch_wave64_lane_byte_size = scratch->wave_size / 64;
}

char *scratch_of_wave(const struct queue *queue, uint32_t xcc, uint32_t engine, uint32_t slot)
{
	const struct kfd_node *node = queue->gpu->node;
	const struct scratch *scratch = &queue->scratch;
	uint64_t per_engine = queue->abi->compute_tmpring_size & TMPRING_MAX_WAVES;

	if (!format_of(queue)->counts_waves_per_engine)
		per_engine /= node->engines / node->xccs;

	uint64_t place = (uint64_t)xcc * scratch->waves_per_xcc + engine * per_engine + slot;

	return (char *)scratch->blocks->buffer.address + place * scratch->wave_size;
}

/* What a wave of a packet's kernel needs. Anything but a dispatch needs nothing. */
static uint64_t need_of(const struct queue *queue, uint64_t index, uint32_t lanes)
{
	const union aql_packet *packet = queue_slot(queue, index);
	uint8_t type = (uint8_t)__atomic_load_n(&packet->words[0], __ATOMIC_ACQUIRE);

	if (type != HSA_PACKET_TYPE_KERNEL_DISPATCH)
		return 0;
	return (uint64_t)packet->dispatch.private_segment_size * lanes;
}

/*
 * The read index may lag, so the stalled packet is somewhere between it and the write index. It is
 * taken to be the first that does not fit; the size suits every later one that can be suited.
 */
static hsa_status_t measure_need(const struct queue *queue, uint32_t lanes, uint64_t *largest)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;
	uint64_t first = hsa_queue_load_read_index_scacquire(ring);
	uint64_t end = min(hsa_queue_load_write_index_scacquire(ring), first + ring->size);
	uint32_t most = format_of(queue)->max_wave_size;

	*largest = 0;
	for (uint64_t index = first; index < end; index++) {
		uint64_t need = need_of(queue, index, lanes);

		if (need > most && !*largest)
			return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
				    "a kernel wants %" PRIu64 " bytes of scratch per lane, and the "
				    "hardware allows %u\nMove its large arrays off the stack",
				    need / lanes, most / lanes);
		if (need > queue->scratch.wave_size && need <= most)
			*largest = max(*largest, need);
	}
	if (!*largest)
		return fail(
			HSA_STATUS_ERROR,
			"the GPU asks for scratch, but no packet in the ring needs more\nLeave a "
			"packet alone until the read index has passed it");
	return HSA_STATUS_SUCCESS;
}

/*
 * The hardware deals the slots out evenly among the shader engines. The least that will do is one
 * CU's worth on each, which holds the largest work-group.
 */
static hsa_status_t allocate_block(struct queue *queue, struct kfd_buffer *buffer, uint64_t need,
				   uint32_t lanes)
{
	const struct kfd_node *node = queue->gpu->node;
	uint32_t wave_size = (uint32_t)round_up(need, format_of(queue)->granule);
	uint64_t least_waves = node->engines / node->xccs * node->scratch_slots_per_cu;
	uint64_t least_bytes = least_waves * wave_size;
	uint64_t budget = min(node->memory_size / SHARE_OF_VRAM / node->xccs, MAX_BYTES_PER_XCC);
	uint64_t cus_per_engine = round_up(node->cus, node->engines) / node->engines;

	cus_per_engine = min(cus_per_engine, TMPRING_MAX_WAVES / least_waves);
	cus_per_engine = min(cus_per_engine, max(budget / least_bytes, 1));
	for (; cus_per_engine > 0; cus_per_engine /= 2) {
		if (kfd_buffer_create_on(buffer, queue->gpu->device,
					 least_bytes * cus_per_engine * node->xccs, KFD_ALLOC_VRAM))
			continue;
		queue->scratch.wave_size = wave_size;
		queue->scratch.waves_per_xcc = (uint32_t)(least_waves * cus_per_engine);
		return HSA_STATUS_SUCCESS;
	}
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		    "a kernel wants %" PRIu64 " bytes of scratch per lane, and so at least %" PRIu64
		    " MiB of VRAM, but %s\nFree some VRAM, or move its large arrays off the stack",
		    need / lanes, least_bytes * node->xccs >> 20, kfd_error());
}

hsa_status_t scratch_grow(struct queue *queue, uint32_t lanes)
{
	struct scratch *scratch = &queue->scratch;
	uint64_t need;

	TRY(measure_need(queue, lanes, &need));

	struct scratch_block *block = malloc(sizeof(*block));
	uint64_t ample = max(need, min(2 * scratch->wave_size, format_of(queue)->max_wave_size));

	if (!block)
		return fail_for_memory("grow the scratch");

	hsa_status_t status = allocate_block(queue, &block->buffer, ample, lanes);

	if (status != HSA_STATUS_SUCCESS && need < ample)
		status = allocate_block(queue, &block->buffer, need, lanes);
	if (status != HSA_STATUS_SUCCESS) {
		free(block);
		return status;
	}
	block->replaced = scratch->blocks;
	scratch->blocks = block;
	log_step("gave queue %" PRIu64 " %zu KiB of scratch: %u bytes each for %u waves", queue->id,
		 block->buffer.size >> 10, scratch->wave_size,
		 scratch->waves_per_xcc * queue->gpu->node->xccs);
	scratch_describe(queue);
	return HSA_STATUS_SUCCESS;
}

void scratch_free(struct scratch *scratch)
{
	for (struct scratch_block *block; (block = scratch->blocks); free(block)) {
		scratch->blocks = block->replaced;
		kfd_buffer_destroy(&block->buffer);
	}
}
