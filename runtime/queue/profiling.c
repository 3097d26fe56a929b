/* Switches the timestamps of dispatches and copies on, and hands them to the program. */
#include "runtime/queue/profiling.h"

#include "runtime/agent/gpu_clock.h"
#include "runtime/base/api.h"
#include "runtime/base/settings.h"

static atomic_bool times_copies;

bool profiling_times_copies(void)
{
	return times_copies || settings.trace_file;
}

void profiling_stop(void)
{
	times_copies = false;
}

hsa_status_t profiling_time_dispatches(struct queue *queue, bool is_wanted)
{
	uint32_t bit = AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;

	if (!is_wanted && !settings.trace_file) {
		__atomic_fetch_and(&queue->abi->queue_properties, ~bit, __ATOMIC_RELEASE);
		return HSA_STATUS_SUCCESS;
	}
	__atomic_fetch_or(&queue->abi->queue_properties, bit, __ATOMIC_RELEASE);
	return gpu_clock_start(queue->gpu);
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *handle, int enable)
{
	struct queue *queue = queue_from_handle(handle);

	REQUIRE_HANDLE(queue && queue->gpu, QUEUE, "queue");
	return profiling_time_dispatches(queue, enable);
}

hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable)
{
	REQUIRE_INIT();
	for (size_t i = 0; enable && gpu_at(i); i++)
		TRY(gpu_clock_start(gpu_at(i)));
	times_copies = enable;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t handle,
						 hsa_amd_profiling_dispatch_time_t *time)
{
	const struct signal *signal = signal_from_handle(handle);
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT, "agent");
	REQUIRE_HANDLE(signal, SIGNAL, "signal");
	REQUIRE_POINTER(time);
	*time = (hsa_amd_profiling_dispatch_time_t){ signal->abi.start_ts, signal->abi.end_ts };
	return gpu_clock_convert(gpu, &time->start, &time->end);
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t handle,
						   hsa_amd_profiling_async_copy_time_t *time)
{
	const struct signal *signal = signal_from_handle(handle);

	REQUIRE_HANDLE(signal, SIGNAL, "signal");
	REQUIRE_POINTER(time);

	struct agent *timer = signal->copy_timer;

	if (!timer)
		return fail(HSA_STATUS_ERROR,
			    "no timed copy has used this signal\nCall "
			    "hsa_amd_profiling_async_copy_enable before the copy");
	*time = (hsa_amd_profiling_async_copy_time_t){ signal->copy_start, signal->copy_end };
	if (signal->was_copy_dispatched)
		*time = (hsa_amd_profiling_async_copy_time_t){ signal->abi.start_ts,
							       signal->abi.end_ts };
	return timer->device ? gpu_clock_convert(timer, &time->start, &time->end)
			     : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
							     uint64_t *system_tick)
{
	struct agent *gpu = gpu_from_handle(agent);

	REQUIRE_HANDLE(gpu, AGENT, "agent");
	REQUIRE_POINTER(system_tick);
	*system_tick = agent_tick;
	return gpu_clock_convert(gpu, &agent_tick, system_tick);
}
