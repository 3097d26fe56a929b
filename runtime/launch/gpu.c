/* Opens and closes a GPU, and follows its launches to their end. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/api.h"
#include "runtime/launch/launcher.h"
#include "runtime/memory.h"
#include "runtime/wait.h"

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
	gpu->agent = agent;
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

static void retire_oldest(hsalite_gpu *gpu)
{
	struct flight *flight = gpu->oldest;

	gpu->oldest = flight->next;
	gpu->finished++;
	flight->next = gpu->spare;
	gpu->spare = flight;
}

/* Waves that were ended mid-call still hold hostcall packets, so that buffer goes too. */
static void close_queue(hsalite_gpu *gpu)
{
	queue_destroy(gpu->queue);
	hostcall_destroy(gpu->hostcall);
	gpu->queue = NULL;
	gpu->hostcall = NULL;
	while (gpu->oldest)
		retire_oldest(gpu);
}

void hsalite_gpu_close(hsalite_gpu *gpu)
{
	if (!gpu || !runtime_is_open())
		return;
	close_queue(gpu);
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

hsa_agent_t hsalite_gpu_agent(const hsalite_gpu *gpu)
{
	return agent_handle(gpu ? gpu->agent : NULL);
}

hsa_status_t gpu_open_queue(hsalite_gpu *gpu)
{
	/* Twice the launches, since the read index may lag behind those that have finished. */
	return gpu->queue ? HSA_STATUS_SUCCESS
			  : queue_create(gpu->agent, 2 * MAX_LAUNCHES, &gpu->queue);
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

hsa_status_t hsalite_allocate(hsalite_gpu *gpu, hsalite_memory_kind kind, size_t size,
			      void **address)
{
	REQUIRE_INIT();
	REQUIRE(gpu != NULL && kind <= HSALITE_MEMORY_DEVICE && size > 0 && address != NULL);
	if (kind == HSALITE_MEMORY_DEVICE)
		return memory_allocate(&gpu->agent->pools[POOL_VRAM], size, 0, 0, address);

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
		set_last_error("kernel %s failed: %s", kernel_name(gpu->oldest->kernel).text,
			       hsalite_last_error());
	if (gpu->oldest && later)
		set_last_error("%s. %" PRIu64 " later %s did not run", hsalite_last_error(), later,
			       later == 1 ? "launch" : "launches");
	gpu_keep_failure(gpu, status);
}

static void collect(hsalite_gpu *gpu)
{
	/* Read first: whatever finished before the failure must not get the blame for it. */
	bool has_failed = gpu->queue && signal_load(gpu->queue->failure);

	while (gpu->oldest && signal_load(gpu->oldest->completion) < 1) {
		if (gpu->hostcall && hostcall_take_error(gpu->hostcall) != HSA_STATUS_SUCCESS)
			gpu_keep_failure(gpu, fail(HSA_STATUS_ERROR, "a kernel on %s failed: %s",
						   gpu->agent->label, hsalite_last_error()));
		retire_oldest(gpu);
	}
	if (has_failed) {
		blame_oldest(gpu, queue_check(gpu->queue));
		close_queue(gpu);
		gpu->has_broken_run = true;
	}
}

/* Where a wave that stops is not reported, the only sign of it is a kernel that never ends. */
static hsa_status_t fail_for_time(const hsalite_gpu *gpu)
{
	const char *hint = "";

	if (!kfd_reports_exceptions())
		hint = ". This driver does not report a wave that has trapped; Linux 6.5 and newer do";
	else if (gpu->agent->device->model->runs_with_traps_off)
		hint = ". This GPU does not report an illegal instruction or a corrupt pointer";
	return fail(HSALITE_STATUS_TIMEOUT,
		    "kernel %s has not finished on %s. Wait again, or close the GPU to end it%s",
		    kernel_name(gpu->oldest->kernel).text, gpu->agent->label, hint);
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

hsa_status_t gpu_finish_launches(hsalite_gpu *gpu, uint64_t end, uint64_t timeout)
{
	uint64_t deadline = deadline_after(timeout);

	for (collect(gpu); gpu->finished < end; collect(gpu)) {
		if (time_until(deadline) == 0)
			return fail_for_time(gpu);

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
