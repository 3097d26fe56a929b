/* hsa_init and hsa_shut_down: the order in which the parts start and stop. */
#include <pthread.h>
#include <stdatomic.h>

#include "runtime/agent/agent.h"
#include "runtime/base/api.h"
#include "runtime/base/settings.h"
#include "runtime/code/executable.h"
#include "runtime/code/link_map.h"
#include "runtime/copy/blit.h"
#include "runtime/copy/sdma.h"
#include "runtime/memory/memory.h"
#include "runtime/observe/timeline.h"
#include "runtime/queue/fault.h"
#include "runtime/queue/profiling.h"
#include "runtime/queue/queue.h"
#include "runtime/signal/service_thread.h"
#include "runtime/signal/wait.h"
#include "runtime/signal/worker.h"

#define FORKED                                                                                 \
	"cannot use a GPU in a process that was forked after hsa_init. Fork before the first " \
	"hsa_init, or exec a new program in the child"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int references;
static bool is_stopping; /* the last hsa_shut_down has dropped the lock to wait for the workers */
static pthread_cond_t has_stopped = PTHREAD_COND_INITIALIZER;
static bool watches_forks, is_forked;

bool runtime_is_open(void)
{
	return atomic_load_explicit(&references, memory_order_acquire) > 0 && !is_in_sink();
}

/* Lets a shut-down that is under way finish. That waits for the workers, so they cannot. */
static hsa_status_t take_lock(void)
{
	pthread_mutex_lock(&lock);
	if (is_stopping && worker_of_this_thread() != WORKER_COUNT) {
		pthread_mutex_unlock(&lock);
		return fail(HSA_STATUS_ERROR_NOT_INITIALIZED,
			    "the runtime is shutting down, and waits for this callback to return");
	}
	while (is_stopping)
		pthread_cond_wait(&has_stopped, &lock);
	return HSA_STATUS_SUCCESS;
}

/* A child has none of our threads, queues or doorbells, and the driver refuses its ioctls. */
static void close_in_child(void)
{
	if (references) {
		queues_disarm_in_child();
		wait_give_up(FORKED);
	}
	is_forked = true;
	references = 0;
}

/* Takes a runtime that is only partly started too. */
static void stop(void)
{
	log_step("hsalite shuts down");
	timeline_stop();
	for (size_t i = 0; gpu_at(i); i++) {
		sdma_stop(gpu_at(i));
		blit_stop(gpu_at(i));
	}
	queues_destroy_all();
	service_stop();
	workers_clear();
	executables_destroy_all();
	code_objects_destroy_all();
	readers_destroy_all();
	signal_groups_destroy_all();
	memory_free_all();
	signals_destroy_all();
	wait_stop();
	fault_handlers_forget();
	profiling_stop();
	agents_destroy();
}

static hsa_status_t start(void)
{
	settings_read();
	log_start();
	timeline_start();
	if (kfd_connect() || kfd_topology_read())
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", kfd_error());
	log_step("the driver has interface 1.%u and lists %zu nodes", kfd_minor_version(),
		 kfd_node_count());
	if (!watches_forks)
		watches_forks = pthread_atfork(NULL, NULL, close_in_child) == 0;

	TRY(agents_create());
	if (kfd_enable_runtime(link_map_start()) || kfd_event_page_map())
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start: %s", kfd_error());
	log_step("the driver %s on the exceptions of waves",
		 kfd_reports_exceptions() ? "passes" : "does not pass");
	return wait_start();
}

hsa_status_t runtime_open(void)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	if (is_forked)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, FORKED);
	REFUSE_UNLESS(!is_in_sink(), refuse_closed("hsa_init"));

	TRY(take_lock());
	if (references == INT32_MAX)
		status = fail(HSA_STATUS_ERROR_REFCOUNT_OVERFLOW,
			      "hsa_init was called 2^31 times more than hsa_shut_down");
	else if (references == 0)
		status = start();
	if (status == HSA_STATUS_SUCCESS)
		references++;
	else if (references == 0)
		stop();
	pthread_mutex_unlock(&lock);
	return status;
}

/* HIP and OpenMP reduce any failure here to "no device", so the reason has to come from us. */
hsa_status_t hsa_init(void)
{
	hsa_status_t status = runtime_open();

	if (status != HSA_STATUS_SUCCESS)
		log_warning("%s", hsalite_last_error());
	return status;
}

hsa_status_t hsa_shut_down(void)
{
	REQUIRE_INIT();
	TRY(take_lock());
	if (references == 1) {
		/* The runtime stays open for a callback that is under way. */
		is_stopping = true;
		pthread_mutex_unlock(&lock);
		workers_stop();
		pthread_mutex_lock(&lock);
		references = 0;
		stop();
		is_stopping = false;
		pthread_cond_broadcast(&has_stopped);
	} else if (references > 1) {
		references--;
	}
	pthread_mutex_unlock(&lock);
	return HSA_STATUS_SUCCESS;
}

const char *hsalite_version(void)
{
	return HSALITE_VERSION;
}
