/*
 * A GPU's clock has its own rate and origin. The driver can read it together with ours, and two
 * such samples give a line along which any tick is converted. None is taken until somebody asks.
 */
#include "runtime/agent/gpu_clock.h"

#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/clock.h"

/* Each sample is off by about a microsecond, so going beyond them needs them this far apart. */
#define MIN_BASELINE_NS (10 * NS_PER_MS)
#define MAX_EXTRAPOLATION_NS (MIN_BASELINE_NS / 2.0)

static struct gpu_clock {
	struct lock lock;
	struct kfd_clocks first, last;
} clocks[KFD_MAX_DEVICES] = { [0 ... KFD_MAX_DEVICES - 1] = { .lock = LOCK_INIT(LOCK_CLOCK) } };

/* With the clock's lock held. */
static hsa_status_t take_sample(const struct agent *gpu)
{
	struct gpu_clock *clock = &clocks[gpu->index];
	struct kfd_clocks now;

	if (kfd_read_clocks(gpu->device, &now))
		return fail(HSA_STATUS_ERROR, "cannot read the clock of %s: %s", gpu->label,
			    kfd_error());
	if (!clock->first.host_ns)
		clock->first = now;
	clock->last = now;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t gpu_clock_start(const struct agent *gpu)
{
	struct gpu_clock *clock = &clocks[gpu->index];

	lock_acquire(&clock->lock);
	hsa_status_t status = clock->first.host_ns ? HSA_STATUS_SUCCESS : take_sample(gpu);

	lock_release(&clock->lock);
	return status;
}

/* So little beyond the last sample, a line through samples this far apart errs by less than they
 * do. */
static bool can_extrapolate(const struct kfd_clocks *first, const struct kfd_clocks *last,
			    uint64_t tick)
{
	uint64_t baseline = last->gpu_ticks - first->gpu_ticks, ns = last->host_ns - first->host_ns;

	return ns >= MIN_BASELINE_NS &&
	       (double)(tick - last->gpu_ticks) / (double)baseline * (double)ns <
		       MAX_EXTRAPOLATION_NS;
}

/* With the clock's lock held. Makes the samples good enough for ticks from `start` to `end`. */
static hsa_status_t cover_ticks(const struct agent *gpu, uint64_t start, uint64_t end)
{
	const struct kfd_clocks *first = &clocks[gpu->index].first,
				*last = &clocks[gpu->index].last;
	bool needs_baseline =
		start <= first->gpu_ticks && last->host_ns - first->host_ns < MIN_BASELINE_NS;

	if (needs_baseline)
		usleep(MIN_BASELINE_NS / 1000);
	if (needs_baseline || (end > last->gpu_ticks && !can_extrapolate(first, last, end)))
		return take_sample(gpu);
	return HSA_STATUS_SUCCESS;
}

static uint64_t along_the_line(const struct gpu_clock *clock, uint64_t tick)
{
	const struct kfd_clocks *first = &clock->first, *last = &clock->last;
	double ns_per_tick = (double)(last->host_ns - first->host_ns) /
			     (double)max(last->gpu_ticks - first->gpu_ticks, 1);

	return last->host_ns -
	       (uint64_t)(int64_t)((double)(int64_t)(last->gpu_ticks - tick) * ns_per_tick);
}

hsa_status_t gpu_clock_convert(const struct agent *gpu, uint64_t *start, uint64_t *end)
{
	struct gpu_clock *clock = &clocks[gpu->index];

	TRY(gpu_clock_start(gpu));
	lock_acquire(&clock->lock);
	hsa_status_t status = cover_ticks(gpu, *start, *end);

	*start = along_the_line(clock, *start);
	*end = along_the_line(clock, *end);
	lock_release(&clock->lock);
	return status;
}

void gpu_clocks_forget(void)
{
	for (size_t i = 0; gpu_at(i); i++)
		clocks[i].first = clocks[i].last = (struct kfd_clocks){ 0 };
}
