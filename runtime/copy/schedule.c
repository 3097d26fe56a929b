/*
 * Finds the way for an asynchronous copy: a copy engine, the copy kernel, or else a thread. A copy
 * whose dependencies no lane can wait for without holding up others waits here, and then tries
 * again.
 */
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"
#include "runtime/copy/blit.h"
#include "runtime/copy/sdma.h"
#include "runtime/signal/worker.h"

void async_copy_destroy(struct async_copy *async)
{
	while (async->after_count)
		signal_release(async->after[--async->after_count]);
	signal_release(async->completion);
	free(async);
}

static void discard_copy(void *async)
{
	async_copy_destroy(async);
}

/* The caller has long returned, so a failure shows as HSA has it: in a negative signal. */
static void fail_late(struct signal *completion)
{
	failure_prefix(last_failure(), "an asynchronous copy has failed: ");
	if (FIRST_TIME())
		log_failure(HSALITE_LEVEL_ERROR, last_failure());
	signal_store(completion, -1);
}

static bool copy_on_thread(int64_t unused, void *argument)
{
	struct async_copy *async = argument;
	struct signal *completion = async->completion;
	uint64_t start = system_timestamp();
	hsa_status_t status = async->is_swap ? swap_now(&async->copy) : copy_now(&async->copy);

	(void)unused;
	if (async->is_timed) {
		completion->copy_start = start;
		completion->copy_end = system_timestamp();
		completion->was_copy_dispatched = false;
		completion->copy_timer = agent_at(0);
	}
	if (status == HSA_STATUS_SUCCESS)
		signal_decrement(completion);
	else
		fail_late(completion);
	async_copy_destroy(async);
	return false;
}

static enum worker_name thread_for(const struct copy *copy)
{
	const struct agent *gpu = copy->to.at.vram_of ? copy->to.at.vram_of : copy->from.at.vram_of;

	return gpu ? GPU_COPY_WORKERS + gpu->index : HOST_COPY_WORKER;
}

static bool try_again(int64_t unused, void *argument);

static hsa_status_t hand_to_worker(struct async_copy *async)
{
	struct job job = { .run = copy_on_thread, .argument = async, .discard = discard_copy };

	if (!async->after_count)
		return worker_add(thread_for(&async->copy), &job);
	job.when = (struct condition){ async->after[async->after_count - 1],
				       HSA_SIGNAL_CONDITION_EQ, 0 };
	job.run = try_again;
	return worker_add(COPY_WORKER, &job);
}

/* A long list is checked only from its end, so that each signal is read about once in all. */
static void drop_met_dependencies(struct async_copy *async)
{
	for (uint32_t i = async->after_count; i--;) {
		if (signal_load(async->after[i]) == 0) {
			signal_release(async->after[i]);
			async->after[i] = async->after[--async->after_count];
		} else if (async->after_count > MAX_WAITS_ON_GPU) {
			break;
		}
	}
}

hsa_status_t async_copy_start(struct async_copy *async)
{
	drop_met_dependencies(async);

	enum lane_answer answer = async->is_swap ? LANE_DECLINED : sdma_copy(async);

	if (answer == LANE_UNFIT)
		answer = blit_copy_async(async);
	if (answer == LANE_TOOK_IT)
		return HSA_STATUS_SUCCESS;

	hsa_status_t status =
		answer == LANE_FAILED ? last_failure()->facts.status : hand_to_worker(async);

	if (status != HSA_STATUS_SUCCESS)
		async_copy_destroy(async);
	return status;
}

/* The last dependency has been 0, whatever it is by now. */
static bool try_again(int64_t unused, void *argument)
{
	struct async_copy *async = argument;
	struct signal *completion = async->completion;

	(void)unused;
	signal_release(async->after[--async->after_count]);
	signal_retain(completion);
	if (async_copy_start(async) != HSA_STATUS_SUCCESS)
		fail_late(completion);
	signal_release(completion);
	return false;
}
