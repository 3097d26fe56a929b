/* Opens and closes a GPU, and follows its launches to their end. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/launch/launcher.h"
#include "runtime/memory/memory.h"
#include "runtime/signal/worker.h"

static hsa_status_t create(uint32_t index, hsalite_gpu **result)
{
	struct agent *agent = gpu_at(index);
	size_t count = 0;

	while (gpu_at(count))
		count++;
	if (!agent)
		return fail(
			HSA_STATUS_ERROR_INVALID_INDEX,
			"cannot open GPU %u: %zu can be used, and they count from 0. `hsalite info` "
			"lists them, and says why any are left out",
			index, count);

	hsalite_gpu *gpu = calloc(1, sizeof(*gpu));

	if (!gpu)
		return fail_for_memory("open a GPU");

	hsa_status_t status = hsalite_services_create(agent_handle(agent), &gpu->services);

	if (status != HSA_STATUS_SUCCESS) {
		free(gpu);
		return status;
	}
	gpu->agent = agent;
	gpu->users = 1;
	pthread_cond_init(&gpu->is_drained, NULL);
	pthread_mutex_init(&gpu->lock, NULL);
	agent->launchers++;
	*result = gpu;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_gpu_open(uint32_t index, hsalite_gpu **gpu)
{
	REQUIRE(gpu != NULL);
	*gpu = NULL;
	TRY(runtime_open());

	hsa_status_t status = create(index, gpu);

	if (status != HSA_STATUS_SUCCESS)
		hsa_shut_down();
	return status;
}

/* The lock is dropped while buffered text is printed, since that may call the program. */
static void retire_oldest(hsalite_gpu *gpu)
{
	struct flight *flight = gpu->oldest;

	if (gpu->finished + 1 == gpu->last_printer) {
		gpu->is_draining = true;
		gpu->drainer = pthread_self();
		pthread_mutex_unlock(&gpu->lock);
		services_drain(gpu->services);
		pthread_mutex_lock(&gpu->lock);
		gpu->is_draining = false;
		pthread_cond_broadcast(&gpu->is_drained);
	}
	gpu_keep_failure(gpu, services_take_failure(gpu->services));
	gpu->oldest = flight->next;
	gpu->finished++;
	flight->next = gpu->spare;
	gpu->spare = flight;
}

static void close_queue(hsalite_gpu *gpu)
{
	queue_destroy(gpu->queue);
	gpu->queue = NULL;
	while (gpu->oldest)
		retire_oldest(gpu);
}

static void destroy(hsalite_gpu *gpu)
{
	gpu->users = 1; /* so that a callback's calls do not destroy it again */
	pthread_mutex_lock(&gpu->lock);
	/* Destructors run only if nothing is being cut short. */
	if (gpu_finish_launches(gpu, gpu->launched, 0) == HSA_STATUS_SUCCESS)
		for (hsalite_module *module = gpu->modules; module; module = module->next)
			module_run(module, KERNEL_FINI);
	close_queue(gpu);
	pthread_mutex_unlock(&gpu->lock);

	hsalite_services_destroy(gpu->services);
	for (struct flight *flight; (flight = gpu->spare); free(flight)) {
		gpu->spare = flight->next;
		signal_release(flight->completion);
		kfd_buffer_destroy(&flight->kernarg);
	}
	for (hsalite_module *module; (module = gpu->modules); module_destroy(module))
		gpu->modules = module->next;
	gpu->agent->launchers--;
	free(gpu);
	hsa_shut_down();
}

void gpu_release(hsalite_gpu *const *gpu)
{
	if (--(*gpu)->users == 0)
		destroy(*gpu);
}

void hsalite_gpu_close(hsalite_gpu *gpu)
{
	if (gpu && runtime_is_open() && !atomic_exchange(&gpu->is_closed, true))
		gpu_release(&gpu);
}

hsa_agent_t hsalite_gpu_agent(const hsalite_gpu *gpu)
{
	return agent_handle(gpu ? gpu->agent : NULL);
}

hsalite_services *hsalite_gpu_services(const hsalite_gpu *gpu)
{
	return gpu ? gpu->services : NULL;
}

hsa_status_t gpu_open_queue(hsalite_gpu *gpu)
{
	if (gpu->queue)
		return HSA_STATUS_SUCCESS;
	/* Twice the launches, since the read index may lag behind those that have finished. */
	TRY(queue_create(gpu->agent, 2 * MAX_LAUNCHES, &gpu->queue));
	return hsa_amd_profiling_set_profiler_enabled(&gpu->queue->abi->hsa_queue, gpu->is_timing);
}

hsa_status_t hsalite_gpu_queue(hsalite_gpu *gpu, hsa_queue_t **queue)
{
	REQUIRE_INIT();
	REQUIRE(gpu != NULL && queue != NULL);
	pthread_mutex_lock(&gpu->lock);
	hsa_status_t status = gpu_open_queue(gpu);

	*queue = gpu->queue ? &gpu->queue->abi->hsa_queue : NULL;
	pthread_mutex_unlock(&gpu->lock);
	return status;
}

hsa_status_t hsalite_gpu_time_launches(hsalite_gpu *gpu, bool is_timing)
{
	REQUIRE_INIT();
	REQUIRE(gpu != NULL);
	HOLD(gpu);
	pthread_mutex_lock(&gpu->lock);

	hsa_status_t status = gpu_finish_launches(gpu, gpu->launched, HSALITE_FOREVER);

	if (status == HSA_STATUS_SUCCESS)
		gpu->is_timing = is_timing;
	if (status == HSA_STATUS_SUCCESS && gpu->queue)
		status = hsa_amd_profiling_set_profiler_enabled(&gpu->queue->abi->hsa_queue,
								is_timing);
	pthread_mutex_unlock(&gpu->lock);
	return status;
}

hsa_status_t hsalite_gpu_last_duration(hsalite_gpu *gpu, uint64_t *ns)
{
	REQUIRE_INIT();
	REQUIRE(gpu != NULL && ns != NULL);
	pthread_mutex_lock(&gpu->lock);
	hsa_amd_profiling_dispatch_time_t time = gpu->last_time;

	pthread_mutex_unlock(&gpu->lock);
	if (!time.end)
		return fail(
			HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			"no timed launch has finished on %s. Call hsalite_gpu_time_launches, launch, and wait",
			gpu->agent->label);
	*ns = time.end - time.start;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_allocate(hsalite_gpu *gpu, hsalite_memory_kind kind, size_t size,
			      void **address)
{
	REQUIRE_INIT();
	REQUIRE(gpu != NULL && kind <= HSALITE_MEMORY_GUARDED && size > 0 && address != NULL);
	if (kind == HSALITE_MEMORY_DEVICE)
		return memory_allocate(&gpu->agent->pools[POOL_VRAM], size, 0, 0, address);
	if (kind == HSALITE_MEMORY_GUARDED)
		return memory_allocate_guarded(&gpu->agent->pools[POOL_VRAM], size, address);

	/*
	 * An atomic on fine-grained memory crosses the bus. Where it cannot, the GPU is allowed to
	 * cache the memory and do it there; the host then sees the result after the wait.
	 */
	size_t pool = has_host_atomics(gpu->agent) ? POOL_HOST_FINE : POOL_HOST_COARSE;

	return memory_allocate(&gpu->agent->nearest_cpu->pools[pool], size, 0, visible_devices(),
			       address);
}

hsa_status_t gpu_keep_failure(hsalite_gpu *gpu, hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS && gpu->failure == HSA_STATUS_SUCCESS) {
		gpu->failure = status;
		snprintf(gpu->message, sizeof(gpu->message), "%s", hsalite_last_error());
	}
	return status;
}

/* Launches run one after another, so the oldest unfinished one is the one that was running. */
static void blame_oldest(hsalite_gpu *gpu, hsa_status_t status)
{
	uint64_t later = gpu->launched - gpu->finished - 1;

	if (gpu->oldest)
		set_last_error("kernel %s failed: %s",
			       kernel_name(gpu->oldest->kernel->symbol).text, hsalite_last_error());
	if (gpu->oldest && later)
		set_last_error("%s. %" PRIu64 " later %s did not run", hsalite_last_error(), later,
			       later == 1 ? "launch" : "launches");
	gpu_keep_failure(gpu, status);
}

static void collect(hsalite_gpu *gpu)
{
	while (gpu->is_draining)
		pthread_cond_wait(&gpu->is_drained, &gpu->lock);

	/* Read first: whatever finished before the failure must not get the blame for it. */
	bool has_failed = gpu->queue && signal_load(gpu->queue->failure);

	while (gpu->oldest && signal_load(gpu->oldest->completion) < 1) {
		if (gpu->is_timing)
			hsa_amd_profiling_get_dispatch_time(agent_handle(gpu->agent),
							    signal_handle(gpu->oldest->completion),
							    &gpu->last_time);
		retire_oldest(gpu);
	}
	if (has_failed) {
		blame_oldest(gpu, queue_check(gpu->queue));
		gpu->has_broken_run = true;
		close_queue(gpu);
	}
}

/* Where a wave that stops is not reported, the only sign of it is a kernel that never ends. */
static hsa_status_t fail_for_time(const hsalite_gpu *gpu)
{
	const char *hint = "";

	if (!kfd_reports_exceptions())
		hint = ". This driver does not report a wave that has trapped; Linux 6.5 and newer do, so try one of those";
	else if (gpu->agent->device->processor->runs_with_traps_off && !kfd_debug_is_enabled())
		hint = ". This GPU does not report an illegal instruction or a corrupt pointer outside debug mode. Try the program under `hsalite debug`";
	return fail(HSALITE_STATUS_TIMEOUT,
		    "kernel %s has not finished on %s. Wait again, or close the GPU to end it%s",
		    kernel_name(gpu->oldest->kernel->symbol).text, gpu->agent->label, hint);
}

/* Another thread may retire the launch, or close the queue, while this one sleeps. */
static void sleep_on(hsalite_gpu *gpu, struct flight *flight, uint64_t deadline)
{
	const struct condition ends[] = {
		{ flight->completion, HSA_SIGNAL_CONDITION_LT, 1 },
		{ gpu->queue->failure, HSA_SIGNAL_CONDITION_NE, 0 },
	};
	int64_t value;

	signal_retain(ends[1].signal);
	flight->sleepers++;
	pthread_mutex_unlock(&gpu->lock);
	wait_for_any(ends, ARRAY_SIZE(ends), time_until(deadline), HSA_WAIT_STATE_BLOCKED, &value);
	signal_release(ends[1].signal);
	pthread_mutex_lock(&gpu->lock);
	flight->sleepers--;
}

hsa_status_t gpu_check_not_serving(void)
{
	if (worker_of_this_thread() == HOSTCALL_WORKER)
		return fail(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			    "cannot wait for kernels in a host call, since this thread is the one "
			    "that serves them. Hand the work to another thread");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t gpu_finish_launches(hsalite_gpu *gpu, uint64_t end, uint64_t timeout)
{
	uint64_t deadline = deadline_after(timeout);

	if (gpu->is_draining && pthread_equal(gpu->drainer, pthread_self()))
		return fail(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			    "cannot launch or wait on %s in the callback that has its buffered "
			    "printf. Do it after the call that is printing",
			    gpu->agent->label);
	for (collect(gpu); gpu->finished < end; collect(gpu)) {
		if (time_until(deadline) == 0)
			return fail_for_time(gpu);
		if (gpu->may_call_host)
			TRY(gpu_check_not_serving());

		struct flight *last = gpu->oldest;

		for (uint64_t i = gpu->finished + 1; i < end; i++)
			last = last->next;
		sleep_on(gpu, last, deadline);
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_wait(hsalite_gpu *gpu, uint64_t timeout_ns)
{
	REQUIRE_INIT();
	REQUIRE(gpu != NULL);
	HOLD(gpu);
	pthread_mutex_lock(&gpu->lock);
	hsa_status_t status = gpu_finish_launches(gpu, gpu->launched, timeout_ns);

	if (status == HSA_STATUS_SUCCESS && gpu->failure != HSA_STATUS_SUCCESS) {
		status = fail(gpu->failure, "%s", gpu->message);
		gpu->failure = HSA_STATUS_SUCCESS;
		gpu->has_broken_run = false;
	}
	pthread_mutex_unlock(&gpu->lock);
	return status;
}
