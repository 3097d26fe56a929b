/* Keeps a lane's copies, and with them their signals, until the GPU has passed them. */
#include "runtime/copy/lane.h"

#include "runtime/base/api.h"
#include "runtime/queue/fault.h"
#include "runtime/signal/worker.h"

void lane_init(struct lane *lane)
{
	*lane = (struct lane){ 0 };
	lock_init(&lane->lock, LOCK_LANE);
	STAILQ_INIT(&lane->copies);
}

hsa_status_t lane_start(struct lane *lane, struct agent *gpu, enum signal_use use)
{
	TRY(signal_create(0, use, &lane->progress));
	lane->gpu = gpu;
	return HSA_STATUS_SUCCESS;
}

static void drop_oldest(struct lane *lane)
{
	struct async_copy *oldest = STAILQ_FIRST(&lane->copies);

	STAILQ_REMOVE_HEAD(&lane->copies, in_lane);
	lane->copy_count--;
	async_copy_destroy(oldest);
}

void lane_stop(struct lane *lane)
{
	while (lane->copy_count)
		drop_oldest(lane);
	signal_release(lane->progress);
	lane->progress = NULL;
	lane->gpu = NULL;
	lane->last_mark = 0;
}

static bool can_begin(const struct async_copy *async)
{
	for (uint32_t i = 0; i < async->after_count; i++)
		if (signal_load(async->after[i]) != 0)
			return false;
	return true;
}

static bool comes_after(const struct async_copy *async, const struct async_copy *earlier)
{
	for (uint32_t i = 0; i < async->after_count; i++)
		if (async->after[i] == earlier->completion)
			return true;
	return false;
}

/* Each copy joined on these terms, so if the newest can begin, no earlier one still waits. */
bool lane_suits(struct lane *lane, const struct async_copy *async)
{
	while (lane->copy_count && lane_has_passed(lane, STAILQ_FIRST(&lane->copies)->mark))
		drop_oldest(lane);
	if (!async->after_count || !lane->copy_count)
		return true;
	return lane->copy_count < MAX_WAITING_COPIES &&
	       (can_begin(lane->newest) || comes_after(async, lane->newest));
}

static bool complete_on_host(int64_t unused, void *completion)
{
	(void)unused;
	signal_decrement(completion);
	signal_release(completion);
	return false;
}

hsa_status_t lane_add(struct lane *lane, struct async_copy *async)
{
	struct job job = { { lane->progress, HSA_SIGNAL_CONDITION_LT, lane->last_mark },
			   complete_on_host,
			   async->completion,
			   NULL };

	TRY(fault_check(lane->gpu));
	if (!has_host_atomics(lane->gpu)) {
		TRY(worker_add(COPY_WORKER, &job));
		signal_retain(async->completion);
	}
	async->mark = --lane->last_mark;
	STAILQ_INSERT_TAIL(&lane->copies, async, in_lane);
	lane->newest = async;
	lane->copy_count++;
	return HSA_STATUS_SUCCESS;
}

void lane_report(const struct lane *lane, const struct async_copy *async, const char *means,
		 const char *track, const volatile uint64_t *start, const volatile uint64_t *end)
{
	struct activity activity = copy_describe(&async->copy, means);

	activity.start = activity_start();
	activity.gpu_work =
		(struct gpu_work){ lane->gpu, lane, track, async->completion, start, end };
	activity_report(&activity);
}
