/* The functions of dispatch.h: they change the scheduler's objects and wake its workers. */
#include "isa/decode/decode.h"
#include "isa/schedule/group.h"
#include "isa/schedule/launch.h"
#include "isa/schedule/scheduler.h"
#include "isa/schedule/stall.h"
#include "isa/schedule/summary.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define UNIT_SAVE_BYTES 0x5000 /* SGPRs and hardware registers (Linux, kfd_queue.c) */

#define FRESH_SCHEDULER                        \
	{ .lock = PTHREAD_MUTEX_INITIALIZER,   \
	  .work = PTHREAD_COND_INITIALIZER,    \
	  .arrival = PTHREAD_COND_INITIALIZER, \
	  .quiet = PTHREAD_COND_INITIALIZER,   \
	  .dispatches = TAILQ_HEAD_INITIALIZER(scheduler.dispatches) }

struct scheduler scheduler = FRESH_SCHEDULER;
struct isa_options core_options;

void isa_configure(const struct isa_options *options)
{
	static char stats_path[PATH_MAX];

	core_options = *options;
	scheduler.random = options->chaos_seed;
	if (options->stats_path) {
		snprintf(stats_path, sizeof(stats_path), "%s", options->stats_path);
		core_options.stats_path = stats_path;
	}
}

void isa_after_fork(void)
{
	scheduler = (struct scheduler)FRESH_SCHEDULER;
	scheduler.random = core_options.chaos_seed;
	forget_spare_waves();
}

struct isa_gpu *isa_gpu_create(const struct isa_gpu_config *config)
{
	const struct target *target = target_find(config->target);
	struct isa_gpu *gpu =
		target && config->xcc_count <= MAX_XCCS ? calloc(1, sizeof(*gpu)) : NULL;

	if (!gpu)
		return NULL;
	gpu->config = *config;
	gpu->config.target = target->name;
	gpu->config.xcc_count = config->xcc_count ? config->xcc_count : 1;
	if (!config->shader_engines)
		gpu->config.shader_engines = gpu->config.xcc_count;
	gpu->target = target;
	pthread_mutex_init(&gpu->gws.lock, NULL);
	gpu->wave_slots = config->compute_units * config->waves_per_unit;

	const unsigned xcc_units = divide_up(config->compute_units, gpu->config.xcc_count);

	gpu->xcc_slots = xcc_units * config->waves_per_unit;
	gpu->xcc_save_bytes = (uint64_t)xcc_units *
			      (UNIT_SAVE_BYTES + target->lds_bytes + target->unit_vgpr_bytes);
	return gpu;
}

void isa_gpu_destroy(struct isa_gpu *gpu)
{
	isa_gpu_invalidate_code(gpu);
	pthread_mutex_destroy(&gpu->gws.lock);
	free(gpu);
}

void isa_gpu_set_traps(struct isa_gpu *gpu, const struct isa_traps *traps)
{
	pthread_mutex_lock(&scheduler.lock);
	gpu->traps = *traps;
	pthread_mutex_unlock(&scheduler.lock);
}

void isa_gpu_invalidate_code(struct isa_gpu *gpu)
{
	pthread_mutex_lock(&scheduler.lock);
	release_code(gpu->code);
	gpu->code = NULL;
	pthread_mutex_unlock(&scheduler.lock);
}

void isa_forget_translations(void)
{
	pthread_mutex_lock(&scheduler.lock);

	const uint64_t epoch = ++scheduler.epoch;

	for (unsigned i = 0; i < scheduler.worker_count; i++)
		while (scheduler.seen_epochs[i] < epoch)
			pthread_cond_wait(&scheduler.quiet, &scheduler.lock);
	pthread_mutex_unlock(&scheduler.lock);
}

struct isa_queue *isa_queue_create(struct isa_gpu *gpu, const struct isa_queue_config *config)
{
	const size_t slots = (size_t)gpu->xcc_slots * gpu->config.xcc_count;
	struct isa_queue *queue = calloc(1, sizeof(*queue) + slots * sizeof(*queue->slot_taken));

	if (queue) {
		queue->gpu = gpu;
		queue->config = *config;
		TAILQ_INIT(&queue->groups);
	}
	return queue;
}

/* The waves of a paused queue are saved away, so their slots are free for other queues. */
static void set_paused(struct isa_queue *queue, bool paused)
{
	pthread_mutex_lock(&scheduler.lock);
	if (queue->paused != paused) {
		queue->paused = paused;
		note_progress(queue->gpu);
		queue->gpu->resident_waves +=
			paused ? -queue->resident_waves : queue->resident_waves;
		if (!TAILQ_EMPTY(&scheduler.dispatches))
			call_worker();
	}
	pthread_mutex_unlock(&scheduler.lock);
}

void isa_queue_pause(struct isa_queue *queue)
{
	set_paused(queue, true);
}

void isa_queue_resume(struct isa_queue *queue)
{
	set_paused(queue, false);
}

void remove_dispatch(struct dispatch *dispatch)
{
	for (struct group *group = TAILQ_FIRST(&dispatch->resident), *next; group; group = next) {
		next = TAILQ_NEXT(group, resident_link);
		release_group(group);
	}
	TAILQ_REMOVE(&scheduler.dispatches, dispatch, link);
}

static void free_dispatch(struct dispatch *dispatch)
{
	free(dispatch->opcode_counts);
	free(dispatch);
}

void retire_dispatch(struct dispatch *dispatch, bool finished)
{
	const struct isa_queue *queue = dispatch->queue;

	if (finished && dispatch->opcode_counts)
		write_statistics(dispatch);
	observe_dispatch_end(dispatch, finished);
	queue->gpu->config.callbacks->done(queue->config.context, dispatch->launch.cookie,
					   finished);
	free_dispatch(dispatch);
}

void pause_and_lock(struct isa_queue *queue)
{
	isa_queue_pause(queue);
	pthread_mutex_lock(&scheduler.lock);
	while (queue->workers)
		pthread_cond_wait(&scheduler.quiet, &scheduler.lock);
}

/* NULL if the queue has no dispatch left. */
static struct dispatch *remove_any_dispatch(struct isa_queue *queue)
{
	struct dispatch *dispatch;

	pause_and_lock(queue);
	TAILQ_FOREACH(dispatch, &scheduler.dispatches, link)
		if (dispatch->queue == queue)
			break;
	if (dispatch)
		remove_dispatch(dispatch);
	pthread_mutex_unlock(&scheduler.lock);
	return dispatch;
}

void isa_queue_destroy(struct isa_queue *queue)
{
	for (struct dispatch *dispatch; (dispatch = remove_any_dispatch(queue));)
		retire_dispatch(dispatch, false);
	free(queue);
}

static enum isa_launch_status enqueue(struct dispatch *dispatch)
{
	pthread_mutex_lock(&scheduler.lock);

	const bool has_worker = call_worker();

	if (has_worker && core_options.chaos && next_random(&scheduler.random) % 2)
		TAILQ_INSERT_HEAD(&scheduler.dispatches, dispatch, link);
	else if (has_worker)
		TAILQ_INSERT_TAIL(&scheduler.dispatches, dispatch, link);
	pthread_cond_broadcast(&scheduler.arrival);
	pthread_mutex_unlock(&scheduler.lock);
	return has_worker ? ISA_LAUNCHED : ISA_OUT_OF_MEMORY;
}

enum isa_launch_status isa_dispatch(struct isa_queue *queue, const struct isa_launch *launch)
{
	struct dispatch *dispatch = calloc(1, sizeof(*dispatch));

	if (!dispatch)
		return ISA_OUT_OF_MEMORY;
	dispatch->queue = queue;
	dispatch->launch = *launch;
	TAILQ_INIT(&dispatch->resident);
	TAILQ_INIT(&dispatch->ready);
	TAILQ_INIT(&dispatch->offers);

	enum isa_launch_status status = prepare_dispatch(dispatch);

	if (status == ISA_LAUNCHED && core_options.stats_path) {
		dispatch->opcode_counts = calloc(opcode_count, sizeof(*dispatch->opcode_counts));
		if (!dispatch->opcode_counts)
			status = ISA_OUT_OF_MEMORY;
	}
	if (status == ISA_LAUNCHED) {
		observe_dispatch(dispatch);
		status = enqueue(dispatch);
	}
	if (status != ISA_LAUNCHED) {
		observe_dispatch_end(dispatch, false);
		free_dispatch(dispatch);
	}
	return status;
}
