/* hsa_init and hsa_shut_down: the order in which the layers start and stop. */
#include "runtime/system/init.h"

#include "runtime/agent/agent.h"
#include "runtime/agent/gpu_clock.h"
#include "runtime/base/api.h"
#include "runtime/base/events.h"
#include "runtime/base/log.h"
#include "runtime/base/thread.h"
#include "runtime/code/executable.h"
#include "runtime/code/link_map.h"
#include "runtime/copy/blit.h"
#include "runtime/copy/sdma.h"
#include "runtime/memory/memory.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/profiling.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/wait.h"
#include "runtime/signal/worker.h"

/* A child has none of our threads, queues or doorbells, and the driver refuses its ioctls. */
static void close_in_child(void)
{
	static struct failure forked;

	if (!runtime_close_in_child())
		return;
	queues_disarm_in_child();
	ANNOUNCE(forked);
	failure_set(&forked, HSA_STATUS_ERROR_FATAL, FORKED_MESSAGE);
	log_unlock_in_child();
	wait_give_up_in_child(&forked);
}

static void check_trace_is_written(void)
{
	FOR_EACH_SUBSCRIBER(activity_reported)
		return;
	log_warning(
		"ignoring HSALITE_TRACE: this build of hsalite has no timeline\nBuild it without "
		"-DHSALITE_MINIMAL=ON");
	settings.trace_file = NULL;
}

static hsa_status_t runtime_start(void)
{
	static bool watches_forks;

	settings_read();
	log_start();
	thread_note_program_mask();
	workers_start();
	if (settings.trace_file)
		check_trace_is_written();
	ANNOUNCE(runtime_starting);
	skipped_gpus_forget();
	if (kfd_connect() || kfd_topology_read())
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", kfd_error());
	log_step("the driver has interface 1.%u and lists %zu nodes", kfd_minor_version(),
		 kfd_node_count());
	if (!watches_forks)
		watches_forks = pthread_atfork(NULL, NULL, close_in_child) == 0;

	blit_start();
	TRY(agents_create());
	memory_start();
	if (kfd_enable_runtime(link_map_start(), visible_devices()))
		log_warning("the driver will pass on no exceptions of waves: %s. Kernels run, but "
			    "none can be debugged, and gfx1100 to gfx1103 report no trap\nLook for "
			    "the driver's reason with `sudo dmesg`",
			    kfd_error());
	if (kfd_event_page_map())
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start: %s", kfd_error());
	log_step("the driver %s on the exceptions of waves",
		 kfd_reports_exceptions(visible_devices()) ? "passes" : "does not pass");
	faults_start();
	TRY(wait_start());
	ANNOUNCE(runtime_started);
	return HSA_STATUS_SUCCESS;
}

static void runtime_stop(void)
{
	log_step("hsalite shuts down");
	ANNOUNCE(runtime_stopping);
	for (size_t i = 0; gpu_at(i); i++) {
		sdma_stop(gpu_at(i));
		blit_stop(gpu_at(i));
		staging_stop(gpu_at(i));
	}
	queues_destroy_all();
	service_stop();
	workers_clear();
	executables_destroy_all();
	code_objects_destroy_all();
	readers_destroy_all();
	signal_groups_destroy_all();
	memory_stop();
	signals_destroy_all();
	wait_stop();
	faults_stop();
	profiling_stop();
	gpu_clocks_forget();
	agents_destroy();
}

static bool is_on_worker(void)
{
	return worker_of_this_thread() != WORKER_COUNT;
}

hsa_status_t runtime_open(const char *caller)
{
	static const struct runtime_steps steps = { runtime_start, workers_stop, is_on_worker,
						    runtime_stop };

	return runtime_open_with(&steps, caller);
}

/* HIP and OpenMP reduce any failure here to "no device", so the reason has to come from us. */
hsa_status_t hsa_init(void)
{
	hsa_status_t status = runtime_open(__func__);

	if (status != HSA_STATUS_SUCCESS)
		log_failure(HSALITE_LEVEL_ERROR, last_failure());
	return status;
}

hsa_status_t hsa_shut_down(void)
{
	REQUIRE_INIT();
	return runtime_release();
}

const char *hsalite_version(void)
{
	return HSALITE_VERSION;
}
