/*
 * A GPU's clock has its own rate and origin. The driver can read it together with ours, and two
 * such samples give a line along which any tick is converted. None is taken until somebody asks.
 */
#include "runtime/queue/profiling.h"

#include <unistd.h>

#include "runtime/base/api.h"
#include "runtime/base/settings.h"
#include "runtime/system/system.h"

/* Each sample is off by about a microsecond, so going beyond them needs them this far apart. */
#define MIN_BASELINE_NS (10 * NS_PER_MS)

static atomic_bool times_copies;

bool profiling_times_copies(void)
{
	return times_copies || settings.trace_file;
}

void profiling_stop(void)
{
	times_copies = false;
}

/* With the GPU's lock held. */
static hsa_status_t take_sample(struct agent *gpu)
{
	struct kfd_clocks now;

	if (kfd_read_clocks(gpu->device, &now))
		return fail(HSA_STATUS_ERROR, "cannot read the clock of %s: %s", gpu->label,
			    kfd_error());
	if (!gpu->first_clocks.host_ns)
		gpu->first_clocks = now;
	gpu->last_clocks = now;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t start_clock(struct agent *gpu)
{
	pthread_mutex_lock(&gpu->lock);
	hsa_status_t status = gpu->first_clocks.host_ns ? HSA_STATUS_SUCCESS : take_sample(gpu);

	pthread_mutex_unlock(&gpu->lock);
	return status;
}

/* With the GPU's lock held. Makes the samples good enough for ticks from `start` to `end`. */
static hsa_status_t cover(struct agent *gpu, uint64_t start, uint64_t end)
{
	const struct kfd_clocks *first = &gpu->first_clocks, *last = &gpu->last_clocks;
	bool needs_baseline =
		start <= first->gpu_ticks && last->host_ns - first->host_ns < MIN_BASELINE_NS;

	if (needs_baseline)
		usleep(MIN_BASELINE_NS / 1000);
	return needs_baseline || end > last->gpu_ticks ? take_sample(gpu) : HSA_STATUS_SUCCESS;
}

static uint64_t along_the_line(const struct agent *gpu, uint64_t tick)
{
	const struct kfd_clocks *first = &gpu->first_clocks, *last = &gpu->last_clocks;
	double ns_per_tick = (double)(last->host_ns - first->host_ns) /
			     (double)max(last->gpu_ticks - first->gpu_ticks, 1);

	return last->host_ns -
	       (uint64_t)(int64_t)((double)(int64_t)(last->gpu_ticks - tick) * ns_per_tick);
}

/* Both ends use the same line, so that a duration is never negative. */
hsa_status_t profiling_convert(struct agent *gpu, uint64_t *start, uint64_t *end)
{
	TRY(start_clock(gpu));
	pthread_mutex_lock(&gpu->lock);
	hsa_status_t status = cover(gpu, *start, *end);

	*start = along_the_line(gpu, *start);
	*end = along_the_line(gpu, *end);
	pthread_mutex_unlock(&gpu->lock);
	return status;
}

hsa_status_t profiling_time_dispatches(struct queue *queue, bool is_wanted)
{
	uint32_t bit = AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;

	if (!is_wanted && !settings.trace_file) {
		__atomic_fetch_and(&queue->abi->queue_properties, ~bit, __ATOMIC_RELEASE);
		return HSA_STATUS_SUCCESS;
	}
	__atomic_fetch_or(&queue->abi->queue_properties, bit, __ATOMIC_RELEASE);
	return start_clock(queue->gpu);
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *handle, int enable)
{
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_HANDLE(queue && queue->gpu, QUEUE);
	return profiling_time_dispatches(queue, enable);
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable)
{
	REQUIRE_INIT();
	for (size_t i = 0; enable && gpu_at(i); i++)
		TRY(start_clock(gpu_at(i)));
	times_copies = enable;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t handle,
						 hsa_amd_profiling_dispatch_time_t *time)
{
	const struct signal *signal = signal_from_handle(handle);
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT);
	REQUIRE_HANDLE(signal, SIGNAL);
	REQUIRE(time != NULL);
	*time = (hsa_amd_profiling_dispatch_time_t){ signal->abi.start_ts, signal->abi.end_ts };
	return profiling_convert(gpu, &time->start, &time->end);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t handle,
						   hsa_amd_profiling_async_copy_time_t *time)
{
	const struct signal *signal = signal_from_handle(handle);

	REQUIRE_HANDLE(signal, SIGNAL);
	REQUIRE(time != NULL);

	struct agent *timer = signal->copy_timer;

	if (!timer)
		return fail(HSA_STATUS_ERROR,
			    "no timed copy has used this signal. Call "
			    "hsa_amd_profiling_async_copy_enable before the copy");
	*time = (hsa_amd_profiling_async_copy_time_t){ signal->copy_start, signal->copy_end };
	return timer->device ? profiling_convert(timer, &time->start, &time->end)
			     : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
							     uint64_t *system_tick)
{
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT);
	REQUIRE(system_tick != NULL);
	*system_tick = agent_tick;
	return profiling_convert(gpu, &agent_tick, system_tick);
}
