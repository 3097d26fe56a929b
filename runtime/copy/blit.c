/* Runs the copy and fill kernels, and the instruction-cache flush. */
#include "runtime/copy/blit.h"

#include "gpu/pm4.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/copy/kernels.h"
#include "runtime/queue/profiling.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/wait.h"

#define GROUPS_PER_CU 8 /* enough waves to hide the latency of memory */
#define SIGNALS_PER_BARRIER 5

/* So many pieces of work may be under way. The ring holds all their packets, so no writer waits. */
#define MAX_MARKS 128
#define RING_PACKETS 512
static_assert(RING_PACKETS > 2 * MAX_MARKS + 1, "a copy has a dispatch and a barrier for its mark");
static_assert(RING_PACKETS > MAX_WAITING_COPIES * (2 + MAX_WAITS_ON_GPU / SIGNALS_PER_BARRIER) + 1,
	      "and may have barriers before it");

/* AMD's vendor packet that runs a buffer of PM4 commands (ROCr, AqlQueue::ExecutePM4). */
#define VENDOR_FORMAT_PM4 (1 << 16)
#define PM4_WORDS_LEFT_IN_PACKET 10

union arguments {
	alignas(64) struct blit_copy_args copy;
	struct blit_fill_args fill;
};

/* Everything that the GPU reads for us, in one buffer of host memory. */
struct shared {
	union arguments arguments[MAX_MARKS]; /* by mark */
	alignas(64) uint32_t pm4[8];
	alignas(BLIT_IMAGE_ALIGNMENT) char image[];
};

static struct blitter {
	struct lane lane;
	struct queue *queue; /* NULL until it is started */
	struct kfd_buffer buffer;
	bool is_unavailable; /* for one that copies can do without: the driver had no queue */
} blitters[KFD_MAX_DEVICES][LANE_USES];

void blit_start(void)
{
	for (size_t i = 0; i < KFD_MAX_DEVICES; i++)
		for (size_t use = 0; use < LANE_USES; use++)
			lane_init(&blitters[i][use].lane);
}

static struct shared *shared_of(const struct blitter *blitter)
{
	return blitter->buffer.address;
}

static union arguments *arguments_of(const struct blitter *blitter, int64_t mark)
{
	return &shared_of(blitter)->arguments[(uint64_t)mark % MAX_MARKS];
}

/* Marks must be passed in order, so like every packet here it waits for those before it. */
static union aql_packet flush_packet(const struct blitter *blitter)
{
	uint64_t commands = (uintptr_t)shared_of(blitter)->pm4;

	return (union aql_packet){ .words = {
					   HSA_PACKET_TYPE_VENDOR_SPECIFIC |
						   1 << HSA_PACKET_HEADER_BARRIER |
						   VENDOR_FORMAT_PM4,
					   PM4_HEADER(PM4_INDIRECT_BUFFER,
						      PM4_INDIRECT_BUFFER_WORDS),
					   (uint32_t)commands,
					   (uint32_t)(commands >> 32),
					   family_of(blitter->lane.gpu)->code_flush->word_count |
						   PM4_IB_VALID,
					   PM4_WORDS_LEFT_IN_PACKET,
				   } };
}

static union aql_packet kernel_packet(const struct blitter *blitter, uint32_t descriptor_offset,
				      size_t size, int64_t mark)
{
	uint64_t groups = min(size / (BLIT_GROUP_SIZE * BLIT_STEP_BYTES) + 1,
			      blitter->lane.gpu->node->cus * GROUPS_PER_CU);

	return (union aql_packet){ .dispatch = {
					   .header =
						   ORDERED_HEADER(HSA_PACKET_TYPE_KERNEL_DISPATCH),
					   .setup = 1
						    << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
					   .workgroup_size_x = BLIT_GROUP_SIZE,
					   .workgroup_size_y = 1,
					   .workgroup_size_z = 1,
					   .grid_size_x = (uint32_t)groups * BLIT_GROUP_SIZE,
					   .grid_size_y = 1,
					   .grid_size_z = 1,
					   .kernel_object = (uintptr_t)shared_of(blitter)->image +
							    descriptor_offset,
					   .kernarg_address = arguments_of(blitter, mark),
				   } };
}

static union aql_packet copy_packet(const struct blitter *blitter, void *destination,
				    const void *source, size_t size, int64_t mark)
{
	union aql_packet packet = kernel_packet(
		blitter, family_of(blitter->lane.gpu)->blit_kernels->copy_offset, size, mark);

	arguments_of(blitter, mark)->copy =
		(struct blit_copy_args){ (uintptr_t)destination, (uintptr_t)source, size,
					 packet.dispatch.grid_size_x };
	return packet;
}

/* Every kind of packet has its completion signal at the same place. */
static hsa_status_t submit(struct blitter *blitter, union aql_packet packet,
			   const struct signal *completion)
{
	packet.dispatch.completion_signal = signal_handle(completion);
	return queue_submit(blitter->queue, &packet);
}

static hsa_status_t submit_with_mark(struct blitter *blitter, union aql_packet packet,
				     int64_t *mark)
{
	*mark = --blitter->lane.last_mark;
	return submit(blitter, packet, blitter->lane.progress);
}

static hsa_status_t blitter_start(struct blitter *blitter, struct agent *gpu)
{
	const struct blit_kernels *kernels = family_of(gpu)->blit_kernels;
	int64_t mark;

	if (kfd_buffer_create_on(&blitter->buffer, gpu->device,
				 sizeof(struct shared) + kernels->size, KFD_SHARED_MEMORY))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot prepare a copy on %s: %s",
			    gpu->label, kfd_error());
	memcpy(shared_of(blitter)->image, kernels->image, kernels->size);
	memcpy(shared_of(blitter)->pm4, family_of(gpu)->code_flush->words,
	       sizeof(shared_of(blitter)->pm4));

	TRY(lane_start(&blitter->lane, gpu, SIGNAL_FOR_SLEEPERS));
	TRY(queue_create(gpu, QUEUE_BLIT, RING_PACKETS, &blitter->queue));
	/* The kernels and the trap handler may lie where other code once was. */
	return submit_with_mark(blitter, flush_packet(blitter), &mark);
}

static void blitter_stop(struct blitter *blitter)
{
	queue_destroy(blitter->queue);
	blitter->queue = NULL;
	blitter->is_unavailable = false;
	kfd_buffer_destroy(&blitter->buffer);
	lane_stop(&blitter->lane);
}

void blit_stop(struct agent *gpu)
{
	for (size_t use = 0; use < LANE_USES; use++)
		blitter_stop(&blitters[gpu->index][use]);
}

/* With the lock held. */
static hsa_status_t blitter_check(struct blitter *blitter, struct agent *gpu)
{
	if (blitter->queue)
		return queue_check(blitter->queue);

	hsa_status_t status = blitter_start(blitter, gpu);

	if (status != HSA_STATUS_SUCCESS)
		blitter_stop(blitter);
	return status;
}

/* The mark whose arguments the next piece of work overwrites. */
static int64_t mark_in_the_way(const struct blitter *blitter)
{
	return blitter->lane.last_mark - 1 + MAX_MARKS;
}

/* The queue stays until hsa_shut_down, so this needs no lock. */
hsa_status_t blit_wait(struct agent *gpu, int64_t mark)
{
	const struct blitter *blitter = &blitters[gpu->index][LANE_READY];
	const struct condition ends[] = {
		{ blitter->lane.progress, HSA_SIGNAL_CONDITION_LT, mark + 1 },
		{ blitter->queue->failed, HSA_SIGNAL_CONDITION_NE, 0 },
	};
	int64_t value;

	if (wait_for_any(ends, ARRAY_SIZE(ends), WAIT_FOREVER, HSA_WAIT_STATE_BLOCKED, &value) == 0)
		return HSA_STATUS_SUCCESS;
	return queue_check(blitter->queue);
}

/* On success there is room for a piece of work, and the caller holds the lock. */
static hsa_status_t blitter_lock(struct agent *gpu, struct blitter **result)
{
	struct blitter *blitter = *result = &blitters[gpu->index][LANE_READY];

	for (;;) {
		lock_acquire(&blitter->lane.lock);
		hsa_status_t status = blitter_check(blitter, gpu);
		int64_t mark = mark_in_the_way(blitter);

		if (status == HSA_STATUS_SUCCESS && lane_has_passed(&blitter->lane, mark))
			return status;
		lock_release(&blitter->lane.lock);
		if (status != HSA_STATUS_SUCCESS)
			return status;
		TRY(blit_wait(gpu, mark));
	}
}

static hsa_status_t submit_and_unlock(struct blitter *blitter, union aql_packet packet,
				      int64_t *mark)
{
	hsa_status_t status = submit_with_mark(blitter, packet, mark);

	lock_release(&blitter->lane.lock);
	return status;
}

/* A program may go on to take every queue that the GPU has, and must still be able to load code. */
static hsa_status_t reserve_blitter(struct queue *queue)
{
	struct blitter *blitter = &blitters[queue->gpu->index][LANE_READY];

	if (queue->kind == QUEUE_BLIT)
		return HSA_STATUS_SUCCESS;
	lock_acquire(&blitter->lane.lock);
	hsa_status_t status =
		blitter->queue ? HSA_STATUS_SUCCESS : blitter_check(blitter, queue->gpu);

	lock_release(&blitter->lane.lock);
	return status;
}

SUBSCRIBE(.queue_started = reserve_blitter)

hsa_status_t blit_start_copy(struct agent *gpu, void *destination, const void *source, size_t size,
			     int64_t *mark)
{
	struct blitter *blitter;

	TRY(blitter_lock(gpu, &blitter));
	return submit_and_unlock(
		blitter,
		copy_packet(blitter, destination, source, size, blitter->lane.last_mark - 1), mark);
}

hsa_status_t blit_copy(struct agent *gpu, void *destination, const void *source, size_t size)
{
	int64_t mark;

	TRY(blit_start_copy(gpu, destination, source, size, &mark));
	return blit_wait(gpu, mark);
}

hsa_status_t blit_fill(struct agent *gpu, void *destination, uint32_t pattern, size_t count)
{
	struct blitter *blitter;

	TRY(blitter_lock(gpu, &blitter));

	int64_t mark = blitter->lane.last_mark - 1;
	union aql_packet packet = kernel_packet(blitter, family_of(gpu)->blit_kernels->fill_offset,
						count * sizeof(pattern), mark);

	arguments_of(blitter, mark)->fill =
		(struct blit_fill_args){ (uintptr_t)destination, count, pattern,
					 packet.dispatch.grid_size_x };
	TRY(submit_and_unlock(blitter, packet, &mark));
	return blit_wait(gpu, mark);
}

hsa_status_t blit_flush_code(struct agent *gpu)
{
	struct blitter *blitter;
	int64_t mark;

	TRY(blitter_lock(gpu, &blitter));
	TRY(submit_and_unlock(blitter, flush_packet(blitter), &mark));
	return blit_wait(gpu, mark);
}

static union aql_packet barrier_packet(struct signal *const *signals, size_t count)
{
	union aql_packet packet = { .barrier.header = ORDERED_HEADER(HSA_PACKET_TYPE_BARRIER_AND) };

	for (size_t i = 0; i < count; i++)
		packet.barrier.dep_signal[i] = signal_handle(signals[i]);
	return packet;
}

static void time_dispatch(struct blitter *blitter, const struct async_copy *async)
{
	struct signal *completion = async->completion;

	if (async->is_timed &&
	    profiling_time_dispatches(blitter->queue, true) == HSA_STATUS_SUCCESS) {
		completion->copy_timer = blitter->lane.gpu;
		completion->was_copy_dispatched = true;
	}
	if (is_observed())
		lane_report(&blitter->lane, async, "a kernel", "copies by a kernel",
			    &completion->abi.start_ts, &completion->abi.end_ts);
}

/* The ring has room, so no submission can fail. */
static void submit_async(struct blitter *blitter, const struct async_copy *async)
{
	const struct copy *copy = &async->copy;
	union aql_packet packet = copy_packet(blitter, copy->to.at.on_gpus, copy->from.at.on_gpus,
					      copy->width, async->mark);

	time_dispatch(blitter, async);
	for (size_t i = 0; i < async->after_count; i += SIGNALS_PER_BARRIER)
		submit(blitter,
		       barrier_packet(async->after + i,
				      min(async->after_count - i, SIGNALS_PER_BARRIER)),
		       NULL);
	if (has_host_atomics(blitter->lane.gpu)) {
		submit(blitter, packet, async->completion);
		packet = barrier_packet(NULL, 0);
	}
	submit(blitter, packet, blitter->lane.progress);
}

static enum lane_answer offer_copy(struct blitter *blitter, struct agent *gpu,
				   struct async_copy *async)
{
	if (!blitter->is_unavailable && blitter_check(blitter, gpu) != HSA_STATUS_SUCCESS) {
		if (!async->after_count)
			return LANE_FAILED;
		blitter->is_unavailable = true;
	}
	if (blitter->is_unavailable || !lane_suits(&blitter->lane, async) ||
	    !lane_has_passed(&blitter->lane, mark_in_the_way(blitter)))
		return LANE_DECLINED;
	if (lane_add(&blitter->lane, async) != HSA_STATUS_SUCCESS)
		return LANE_FAILED;
	submit_async(blitter, async);
	return LANE_TOOK_IT;
}

/* A dispatch leaves its times in its own completion signal, which without atomics is the lane's. */
enum lane_answer blit_copy_async(struct async_copy *async)
{
	struct agent *gpu = gpu_reaching(&async->copy.to.at, &async->copy.from.at);

	if (!gpu || !is_one_row(&async->copy) || (async->is_timed && !has_host_atomics(gpu)))
		return LANE_UNFIT;
	if (async->after_count > MAX_WAITS_ON_GPU)
		return LANE_DECLINED;

	struct blitter *blitter =
		&blitters[gpu->index][async->after_count ? LANE_WAITING : LANE_READY];

	lock_acquire(&blitter->lane.lock);
	enum lane_answer answer = offer_copy(blitter, gpu, async);

	lock_release(&blitter->lane.lock);
	return answer;
}
