/* Gives queues scratch and takes it back, and describes it in the form that the firmware wants. */
#include "runtime/queue/scratch.h"

#include <inttypes.h>
#include <unistd.h>

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/base/clock.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/memory/blocks.h"
#include "runtime/queue/scratch_need.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/wait.h"

#define SHARE_OF_VRAM 8 /* beyond one part in so many, fewer waves run at once */

/*
 * A block that has come back waits so long for the next dispatch, which spares the driver's work.
 */
#define SPARE_NS (100 * NS_PER_MS)

#define PATIENCE_NS (5 * NS_PER_SECOND) /* of a request, with other queues that are busy */
#define SETTLING_NS (200 * NS_PER_MS)
#define SETTLING_LOOK_US 100

/* A preemption, or each of a GPU's command processors, may ask again for what it has been given. */
#define MAX_REPEATS 16

/* Marks a request that has to wait, as ROCr does. The command processor goes on only at 0. */
#define IS_PENDING (UINT64_C(1) << 63)

/* From hsa_amd_agent_set_async_scratch_limit. Until then it is HSA_SCRATCH_SINGLE_LIMIT. */
static _Atomic size_t limits[KFD_MAX_DEVICES];

static const struct scratch_format *format_of(const struct queue *queue)
{
	return family_of(queue->gpu)->scratch;
}

void scratch_describe(struct queue *queue)
{
	const struct scratch_format *format = format_of(queue);
	const struct kfd_node *node = queue->gpu->node;
	const struct scratch *scratch = &queue->scratch;
	uint64_t base = scratch->wave_size ? (uintptr_t)scratch->block.address : 0;
	uint64_t bytes_per_xcc = (uint64_t)scratch->wave_size * scratch->waves_per_xcc;
	uint32_t waves =
		(uint32_t)min(scratch->waves_per_xcc, node->cus * node->scratch_slots_per_cu);
	amd_queue_t *abi = queue->abi;

	if (format->counts_waves_per_engine)
		waves /= node->engines;
	abi->compute_tmpring_size = waves | scratch->wave_size / format->granule
						    << TMPRING_WAVE_SIZE_SHIFT;
	abi->scratch_resource_descriptor[0] = (uint32_t)base;
	abi->scratch_resource_descriptor[1] = (uint32_t)(base >> 32) | format->descriptor_word1;
	abi->scratch_resource_descriptor[2] = (uint32_t)min(bytes_per_xcc, UINT32_MAX);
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

	return (char *)scratch->block.address + place * scratch->wave_size;
}

void scratch_free(struct scratch *scratch)
{
	kfd_buffer_destroy(&scratch->block);
}

static bool is_spare(const struct scratch *scratch)
{
	return scratch->block.address && !scratch->wave_size;
}

void scratch_expire(struct scratch *scratch)
{
	if (is_spare(scratch) && time_until(scratch->spare_until) == 0)
		scratch_free(scratch);
	if (is_spare(scratch))
		service_retry();
}

/* The block stays, as a spare. */
static void withdraw_block(struct queue *queue)
{
	queue->scratch.wave_size = queue->scratch.waves_per_xcc = 0;
	queue->scratch.is_lent = false;
	scratch_describe(queue);
}

/* A program destroys a completion signal only once the GPU is done with it. */
static bool has_completed(hsa_signal_t handle)
{
	const struct signal *completion = signal_from_handle(handle);

	return completion ? signal_load(completion) < 1 : handle.handle != 0;
}

/* Only a hint, and a race on purpose: the program may still be writing that packet. */
__attribute__((no_sanitize("thread"), noinline)) static hsa_signal_t
peek_at_newest_signal(const struct queue *queue)
{
	uint64_t end = hsa_queue_load_write_index_scacquire(&queue->abi->hsa_queue);
	const volatile union aql_packet *slot = queue_slot(queue, end - 1);

	return (hsa_signal_t){ slot->dispatch.completion_signal.handle };
}

static bool has_read_all(const struct queue *queue)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;

	return hsa_queue_load_read_index_scacquire(ring) ==
	       hsa_queue_load_write_index_scacquire(ring);
}

/*
 * Packets are launched in order, so only the last can have waves that have yet to start. The GPU
 * has taken its header, and the rest is still there.
 */
static bool has_launched_all(const struct queue *queue)
{
	const hsa_queue_t *ring = &queue->abi->hsa_queue;
	uint64_t read = hsa_queue_load_read_index_scacquire(ring);
	const hsa_kernel_dispatch_packet_t *last = &queue_slot(queue, read - 1)->dispatch;

	return hsa_queue_load_write_index_scacquire(ring) == read &&
	       (!last->private_segment_size || has_completed(last->completion_signal));
}

/* The program may see its work end before the read index moves, or a lent block is handed back. */
static void let_queue_settle(struct queue *queue)
{
	uint64_t deadline = deadline_after(SETTLING_NS);

	for (;;) {
		if (signal_load(queue->stop_reason) == RETURNS_SCRATCH)
			scratch_serve(queue, RETURNS_SCRATCH);
		if (!queue->scratch.wave_size || (!queue->scratch.is_lent && has_read_all(queue)) ||
		    !has_completed(peek_at_newest_signal(queue)) || time_until(deadline) == 0)
			return;
		usleep(SETTLING_LOOK_US);
	}
}

/*
 * The firmware works from its own copy of the scratch fields, which it reads again only when the
 * queue returns to the GPU. Taking the queue off also shows whether it still has waves.
 */
static void take_from_idle_queue(struct queue *queue)
{
	lock_acquire(&queue->lock);
	if (queue->hardware.is_started && !queue_has_failed(queue) &&
	    !signal_load(queue->exceptions) && has_launched_all(queue) &&
	    kfd_queue_schedule(&queue->hardware, false, queue->priority) == 0) {
		if (has_launched_all(queue) && kfd_queue_has_no_waves(&queue->hardware))
			withdraw_block(queue);
		kfd_queue_schedule(&queue->hardware, true, queue->priority);
	}
	lock_release(&queue->lock);
}

static bool reclaim_scratch(const struct agent *gpu)
{
	bool was_freed = false;

	FOR_EACH_QUEUE(queue) {
		struct scratch *scratch = &queue->scratch;

		if (queue->gpu != gpu)
			continue;
		if (!queue->is_stopping && !queue_has_failed(queue))
			let_queue_settle(queue);
		if (scratch->wave_size && !scratch->is_lent && !settings.keeps_scratch)
			take_from_idle_queue(queue);
		if (is_spare(scratch)) {
			log_step("took %zu KiB of scratch from queue %" PRIu64 ", as VRAM is short",
				 scratch->block.size >> 10, queue->id);
			scratch_free(scratch);
			was_freed = true;
		}
	}
	return was_freed;
}

static void reclaim_for_others(const struct agent *gpu, bool *was_freed)
{
	lock_acquire(&queues_lock);
	*was_freed |= reclaim_scratch(gpu);
	lock_release(&queues_lock);
}

static void reset_limits(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		limits[i] = settings.keeps_scratch ? SIZE_MAX : settings.scratch_limit;
}

SUBSCRIBE(.runtime_starting = reset_limits, .vram_running_out = reclaim_for_others)

uint64_t scratch_largest(const struct agent *gpu)
{
	return (family_of(gpu)->scratch->max_size_per_xcc + 1) * gpu->node->xccs;
}

uint64_t scratch_largest_kept(const struct agent *gpu)
{
	return min(limits[gpu->index], scratch_largest(gpu));
}

/* A busy queue keeps its block until VRAM is short. */
hsa_status_t hsa_amd_agent_set_async_scratch_limit(hsa_agent_t agent, size_t threshold)
{
	const struct agent *gpu = gpu_from_handle(agent);
	bool was_freed = false;

	REQUIRE_HANDLE(gpu, AGENT, "agent");
	REQUIRE(threshold <= scratch_largest(gpu), "threshold",
		"be at most the agent's HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX");
	if (atomic_exchange(&limits[gpu->index], threshold) > threshold)
		reclaim_for_others(gpu, &was_freed);
	return HSA_STATUS_SUCCESS;
}

/* Gives the queue a block with so many slots on each engine, unless the driver has none. */
static bool provide_block(struct queue *queue, uint32_t wave_size, uint64_t waves, bool is_lent)
{
	const struct kfd_node *node = queue->gpu->node;
	struct scratch *scratch = &queue->scratch;
	struct kfd_buffer_request request = {
		.device = queue->gpu->device,
		.size = waves * node->engines * wave_size,
		.flags = KFD_ALLOC_VRAM,
		.map_on = queue->gpu->device->bit,
		.reclaims_nothing = true,
	};

	/* A spare that is too large must not come to be kept. */
	if (scratch->block.size < request.size || !is_lent) {
		scratch_free(scratch);
		if (kfd_buffer_create(&scratch->block, &request))
			return false;
	}
	scratch->wave_size = wave_size;
	scratch->waves_per_xcc = (uint32_t)(waves * node->engines / node->xccs);
	scratch->is_lent = is_lent;
	scratch->waits_until = 0;
	log_step("%s queue %" PRIu64 " %zu KiB of scratch: %u bytes each for %" PRIu64 " waves",
		 is_lent ? "lent" : "gave", queue->id, request.size >> 10, wave_size,
		 waves * node->engines);
	return true;
}

/* The slots on each engine that the GPU can fill, and that the registers can describe. */
static uint64_t most_waves(const struct queue *queue, uint32_t wave_size)
{
	const struct kfd_node *node = queue->gpu->node;
	uint32_t engines = node->engines / node->xccs;
	uint64_t waves =
		round_up(node->cus, node->engines) / node->engines * node->scratch_slots_per_cu;

	return min(waves, min(TMPRING_MAX_WAVES, format_of(queue)->max_size_per_xcc / wave_size) /
				  engines);
}

/*
 * A block that is kept must hold a work-group of any later dispatch, so it is always a whole one.
 */
static bool give_block(struct queue *queue, uint32_t wave_size)
{
	const struct kfd_node *node = queue->gpu->node;
	uint64_t waves = most_waves(queue, wave_size);

	return waves * node->engines * wave_size <= limits[queue->gpu->index] &&
	       provide_block(queue, wave_size, waves, false);
}

/* A lent block is sure to come back. A kept one can be had if its queue falls idle. */
static bool is_worth_waiting(struct queue *needy)
{
	struct scratch *own = &needy->scratch;

	if (!own->waits_until)
		own->waits_until = deadline_after(PATIENCE_NS);
	FOR_EACH_QUEUE(queue) {
		if (queue->gpu != needy->gpu || queue->is_stopping || queue_has_failed(queue))
			continue;
		if (queue->scratch.is_lent ||
		    (queue->scratch.wave_size && !settings.keeps_scratch &&
		     time_until(own->waits_until) > 0))
			return true;
	}
	return false;
}

/* Leaves the queue without scratch, and succeeds, if another may give some back. */
static hsa_status_t find_block(struct queue *queue, const struct scratch_need *need, uint32_t lanes)
{
	const struct kfd_node *node = queue->gpu->node;
	uint64_t group_size = (uint64_t)need->group_waves * node->engines * need->wave_size;
	uint64_t groups =
		min(need->useful_waves, most_waves(queue, need->wave_size)) / need->group_waves;
	/* The groups of a cooperative launch wait for each other, so none may wait for a slot. */
	bool may_cut_waves = settings.limits_scratch_waves && !queue->is_cooperative;

	if (give_block(queue, need->largest_wave_size) ||
	    (need->wave_size < need->largest_wave_size && give_block(queue, need->wave_size)))
		return HSA_STATUS_SUCCESS;
	if (may_cut_waves)
		groups = min(groups, node->memory_size / SHARE_OF_VRAM / group_size);
	groups = max(groups, 1);
	for (bool has_reclaimed = false;; has_reclaimed = true) {
		if (provide_block(queue, need->wave_size, groups * need->group_waves, true))
			return HSA_STATUS_SUCCESS;
		if (!has_reclaimed) {
			blocks_trim();
			reclaim_scratch(queue->gpu);
		} else if (groups > 1 && may_cut_waves) {
			groups /= 2;
		} else {
			break;
		}
	}
	if (is_worth_waiting(queue))
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		    "a kernel wants %u bytes of scratch per lane, and so at least %" PRIu64
		    " MiB of VRAM, but %s",
		    need->wave_size / lanes, round_up(groups * group_size, 1 << 20) >> 20,
		    kfd_error_or_else("Free some VRAM, or move its large arrays off the stack"));
}

static hsa_status_t count_repeat(struct queue *queue)
{
	struct scratch *scratch = &queue->scratch;
	uint64_t index = hsa_queue_load_read_index_scacquire(&queue->abi->hsa_queue);

	scratch->repeats = index == scratch->last_request ? scratch->repeats + 1 : 1;
	scratch->last_request = index;
	if (scratch->wave_size && scratch->repeats <= MAX_REPEATS)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR,
		    "the GPU asks for scratch, but no packet in the ring needs more\nLeave a "
		    "packet alone until the read index has passed it");
}

/* Each store pairs with the command processor's polling, and releases the fields to it. */
static void mark_as_lent(struct queue *queue, bool is_lent)
{
	uint32_t bit = AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE;

	if (is_lent)
		__atomic_fetch_or(&queue->abi->queue_properties, bit, __ATOMIC_RELEASE);
	else
		__atomic_fetch_and(&queue->abi->queue_properties, ~bit, __ATOMIC_RELEASE);
}

static hsa_status_t answer_request(struct queue *queue, uint64_t reason)
{
	uint32_t lanes = reason & NEEDS_WAVE32_SCRATCH ? 32 : 64;
	struct scratch_need need;

	TRY(scratch_measure_need(queue, lanes, &need));
	if (need.wave_size) {
		withdraw_block(queue);
		TRY(find_block(queue, &need, lanes));
	} else {
		TRY(count_repeat(queue));
	}
	if (!queue->scratch.wave_size) {
		signal_store(queue->stop_reason, (int64_t)(reason | IS_PENDING));
		service_retry();
		return HSA_STATUS_SUCCESS;
	}
	scratch_describe(queue);
	mark_as_lent(queue, queue->scratch.is_lent);
	signal_store(queue->stop_reason, 0);
	return HSA_STATUS_SUCCESS;
}

/* After a return it is the property that the command processor waits for, so that goes last. */
hsa_status_t scratch_serve(struct queue *queue, uint64_t reason)
{
	if (reason != RETURNS_SCRATCH)
		return answer_request(queue, reason);
	withdraw_block(queue);
	queue->scratch.spare_until = deadline_after(SPARE_NS);
	signal_store(queue->stop_reason, 0);
	mark_as_lent(queue, false);
	return HSA_STATUS_SUCCESS;
}
