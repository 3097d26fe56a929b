/* Opens and closes a GPU, and follows its launches to their end. */
#include <inttypes.h>
#include <stdlib.h>

#include "kfd/debug.h"
#include "runtime/base/api.h"
#include "runtime/launch/launcher.h"
#include "runtime/memory/memory.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/profiling.h"
#include "runtime/signal/worker.h"
#include "runtime/system/init.h"

static hsa_status_t gpu_create(uint32_t index, hsalite_gpu **result)
{
	struct agent *agent = gpu_at(index);
	size_t count = 0;

	while (gpu_at(count))
		count++;
	if (!agent)
		return fail(
			HSA_STATUS_ERROR_INVALID_INDEX,
			"cannot open GPU %u: %zu can be used, and they count from 0\n`hsalite info` "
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
	lock_init(&gpu->lock, LOCK_LAUNCHER);
	fault_count_launchers(agent, +1);
	*result = gpu;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_gpu_open(uint32_t index, hsalite_gpu **gpu)
{
	REQUIRE_POINTER(gpu);
	*gpu = NULL;
	TRY(runtime_open(__func__));

	hsa_status_t status = gpu_create(index, gpu);

	if (status != HSA_STATUS_SUCCESS)
		runtime_release();
	return status;
}

struct drain {
	hsalite_gpu *gpu;
	bool has_returned; /* an exception leaves the GPU's callers too, so it must end unlocked */
};

static void end_drain(const struct drain *drain)
{
	lock_acquire(&drain->gpu->lock);
	drain->gpu->is_draining = false;
	pthread_cond_broadcast(&drain->gpu->is_drained);
	if (!drain->has_returned)
		lock_release(&drain->gpu->lock);
}

/* The lock is dropped while buffered text is printed, since that may call the program. */
static void print_buffered_text(hsalite_gpu *gpu)
{
	CLEANUP(end_drain) struct drain drain = { gpu, false };

	gpu->is_draining = true;
	gpu->drainer = pthread_self();
	lock_release(&gpu->lock);
	services_drain(gpu->services);
	drain.has_returned = true;
}

static void retire_oldest(hsalite_gpu *gpu)
{
	struct launch_slot *slot = gpu->oldest;

	if (gpu->finished + 1 == gpu->last_printer)
		print_buffered_text(gpu);
	gpu_keep_failure(gpu, services_take_failure(gpu->services,
						    gpu->finished + 1 == gpu->launched &&
							    signal_load(slot->completion) < 1));
	gpu->oldest = slot->next;
	gpu->finished++;
	slot->next = gpu->spare;
	gpu->spare = slot;
}

static void close_queue(hsalite_gpu *gpu)
{
	queue_destroy(gpu->queue);
	gpu->queue = NULL;
	while (gpu->oldest)
		retire_oldest(gpu);
}

static void gpu_destroy(hsalite_gpu *gpu)
{
	gpu->users = 1; /* so that a callback's calls do not destroy it again */
	lock_acquire(&gpu->lock);
	/* Destructors run only if nothing is being cut short. */
	if (gpu_finish_launches(gpu, gpu->launched, 0) == HSA_STATUS_SUCCESS)
		for (hsalite_module *module = LIST_FIRST(&gpu->modules); module;
		     module = LIST_NEXT(module, siblings))
			module_run(module, KERNEL_FINI);
	close_queue(gpu);
	lock_release(&gpu->lock);

	hsalite_services_destroy(gpu->services);
	for (struct launch_slot *slot; (slot = gpu->spare); free(slot)) {
		gpu->spare = slot->next;
		signal_release(slot->completion);
		kfd_buffer_destroy(&slot->kernarg);
	}
	for (hsalite_module *module; (module = LIST_FIRST(&gpu->modules)); module_destroy(module))
		LIST_REMOVE(module, siblings);
	fault_count_launchers(gpu->agent, -1);
	free(gpu);
	runtime_release();
}

void gpu_release(hsalite_gpu *const *gpu)
{
	if (--(*gpu)->users == 0)
		gpu_destroy(*gpu);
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
	TRY(queue_create(gpu->agent, QUEUE_LAUNCHER, 2 * MAX_LAUNCHES, &gpu->queue));
	return profiling_time_dispatches(gpu->queue, gpu->is_timing);
}

hsa_status_t hsalite_gpu_queue(hsalite_gpu *gpu, hsa_queue_t **queue)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	REQUIRE_POINTER(queue);
	lock_acquire(&gpu->lock);
	hsa_status_t status = gpu_open_queue(gpu);

	*queue = gpu->queue ? &gpu->queue->abi->hsa_queue : NULL;
	lock_release(&gpu->lock);
	return status;
}

hsa_status_t hsalite_gpu_time_launches(hsalite_gpu *gpu, bool is_timing)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	HOLD(gpu);
	lock_acquire(&gpu->lock);

	hsa_status_t status = gpu_finish_launches(gpu, gpu->launched, HSALITE_FOREVER);

	if (status == HSA_STATUS_SUCCESS)
		gpu->is_timing = is_timing;
	if (status == HSA_STATUS_SUCCESS && gpu->queue)
		status = profiling_time_dispatches(gpu->queue, is_timing);
	lock_release(&gpu->lock);
	return status;
}

hsa_status_t hsalite_gpu_last_duration(hsalite_gpu *gpu, uint64_t *ns)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	REQUIRE_POINTER(ns);
	lock_acquire(&gpu->lock);
	hsa_amd_profiling_dispatch_time_t time = gpu->last_time;

	lock_release(&gpu->lock);
	if (!time.end)
		return fail(
			HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			"no timed launch has finished on %s\nCall hsalite_gpu_time_launches, launch, and wait",
			gpu->agent->label);
	*ns = time.end - time.start;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_allocate(hsalite_gpu *gpu, hsalite_memory_kind kind, size_t size,
			      void **address)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	REQUIRE(kind <= HSALITE_MEMORY_GUARDED, "kind", "be one of the three kinds of memory");
	REQUIRE(size > 0, "size", NOT_ZERO);
	REQUIRE_POINTER(address);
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
	failure_keep_first(&gpu->failure, status);
	return status;
}

/* Launches run one after another, so the oldest unfinished one is the one that was running. */
static void blame_oldest(hsalite_gpu *gpu, hsa_status_t status)
{
	uint64_t later = gpu->launched - gpu->finished - 1;

	if (gpu->oldest)
		failure_prefix(last_failure(),
			       "kernel %s failed: ", kernel_name(gpu->oldest->kernel->symbol).text);
	if (gpu->oldest && !last_failure()->kernel.text[0])
		last_failure()->kernel = kernel_linker_name(gpu->oldest->kernel->symbol);
	if (gpu->oldest && later)
		failure_add(last_failure(), ". %" PRIu64 " later %s did not run", later,
			    later == 1 ? "launch" : "launches");
	gpu_keep_failure(gpu, status);
}

static void collect_launches(hsalite_gpu *gpu)
{
	while (gpu->is_draining)
		pthread_cond_wait(&gpu->is_drained, &gpu->lock.mutex);

	/* An exception from the output callback may have cut close_queue() short. */
	if (!gpu->queue)
		close_queue(gpu);

	/* Read first: whatever finished before the failure must not get the blame for it. */
	bool has_failed = gpu->queue && queue_has_failed(gpu->queue);

	while (gpu->oldest && signal_load(gpu->oldest->completion) < 1) {
		if (gpu->is_timing)
			hsa_amd_profiling_get_dispatch_time(agent_handle(gpu->agent),
							    signal_handle(gpu->oldest->completion),
							    &gpu->last_time);
		retire_oldest(gpu);
	}
	if (has_failed) {
		blame_oldest(gpu, queue_check(gpu->queue));
		gpu->has_lost_launches = true;
		close_queue(gpu);
	}
}

/* Where a wave that stops is not reported, the only sign of it is a kernel that never ends. */
static hsa_status_t fail_for_time(const hsalite_gpu *gpu)
{
	const char *hint = "";
	bool has_traps_off = gpu->agent->device->processor->runs_with_traps_off;

	if (has_traps_off && !kfd_reports_exceptions(gpu->agent->device->bit))
		hint = ". On this GPU, this driver does not report a wave that has trapped; Linux 6.5 and newer do, so try one of those";
	else if (has_traps_off && !kfd_debug_is_enabled())
		hint = ". This GPU does not report an illegal instruction or a corrupt pointer outside debug mode\nTry the program under `hsalite debug`";
	return fail(HSALITE_STATUS_TIMEOUT,
		    "kernel %s has not finished on %s\nWait again, or close the GPU to end it%s",
		    kernel_name(gpu->oldest->kernel->symbol).text, gpu->agent->label, hint);
}

/* Another thread may retire the launch, or close the queue, while this one sleeps. */
static void sleep_on_launch(hsalite_gpu *gpu, struct launch_slot *slot, uint64_t deadline)
{
	const struct condition ends[] = {
		{ slot->completion, HSA_SIGNAL_CONDITION_LT, 1 },
		{ gpu->queue->failed, HSA_SIGNAL_CONDITION_NE, 0 },
	};
	int64_t value;

	signal_retain(ends[1].signal);
	slot->sleepers++;
	lock_release(&gpu->lock);
	wait_for_any(ends, ARRAY_SIZE(ends), time_until(deadline), HSA_WAIT_STATE_BLOCKED, &value);
	signal_release(ends[1].signal);
	lock_acquire(&gpu->lock);
	slot->sleepers--;
}

hsa_status_t gpu_check_not_serving(void)
{
	if (worker_of_this_thread() == HOSTCALL_WORKER)
		return fail(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			    "cannot wait for kernels in a host call, since this thread is the one "
			    "that serves them\nHand the work to another thread");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t gpu_finish_launches(hsalite_gpu *gpu, uint64_t end, uint64_t timeout)
{
	uint64_t deadline = deadline_after(timeout);

	if (gpu->is_draining && pthread_equal(gpu->drainer, pthread_self()))
		return fail(HSA_STATUS_ERROR_INVALID_RUNTIME_STATE,
			    "cannot launch or wait on %s in the callback that has its buffered "
			    "printf\nDo it after the call that is printing",
			    gpu->agent->label);
	for (collect_launches(gpu); gpu->finished < end; collect_launches(gpu)) {
		if (time_until(deadline) == 0)
			return fail_for_time(gpu);
		if (gpu->may_call_host)
			TRY(gpu_check_not_serving());

		struct launch_slot *last = gpu->oldest;

		for (uint64_t i = gpu->finished + 1; i < end; i++)
			last = last->next;
		sleep_on_launch(gpu, last, deadline);
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsalite_wait(hsalite_gpu *gpu, uint64_t timeout_ns)
{
	REQUIRE_INIT();
	REQUIRE_POINTER(gpu);
	HOLD(gpu);
	lock_acquire(&gpu->lock);
	hsa_status_t status = gpu_finish_launches(gpu, gpu->launched, timeout_ns);

	/* A kernel can complete although one of its stores has faulted. */
	if (status == HSA_STATUS_SUCCESS && gpu->queue) {
		fault_catch_up(gpu->queue);
		collect_launches(gpu);
	}
	if (status == HSA_STATUS_SUCCESS && gpu->failure.facts.status != HSA_STATUS_SUCCESS) {
		status = fail_with(&gpu->failure);
		gpu->failure.facts.status = HSA_STATUS_SUCCESS;
		gpu->has_lost_launches = false;
	}
	lock_release(&gpu->lock);
	return status;
}
