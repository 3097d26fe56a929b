/*
 * Calls the library from inside each of its callbacks: all of the API, the end of the object that
 * is calling back, and the last hsa_shut_down. Afterwards the runtime must stop, and start again.
 * It needs two GPUs, since one callback comes of a fault that costs the first.
 *
 *   stress-callbacks [PART OF A TRIAL'S NAME...]
 */
#include <hsalite/debug.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsalite/robustness/callers.h"

struct action {
	const char *name;
	void (*run)(void);
	bool (*applies)(const struct caller *caller); /* NULL for always */
};

struct plan {
	const struct caller *caller;
	const struct action *action;
};

static struct plan plan;
static sem_t is_provoked, is_acting, has_acted;
static bool has_shut_down;

static void use_standard_api(void)
{
	struct gpu *gpu = gpu_open(1);
	hsa_executable_t executable = gpu_load_path(gpu, code_path("plain").text);
	uint32_t *host = gpu_host_buffer(gpu, 2 * sizeof(*host));
	uint32_t *vram = gpu_allocate(gpu, gpu->vram, 2 * sizeof(*vram));
	hsa_signal_t copied = gpu_signal(gpu, 2);

	run_work(gpu, gpu->queue, find_kernel(gpu, executable, "square_on_stack"), 3);
	MUST(hsa_amd_memory_fill(vram, 7, 1));
	MUST(hsa_amd_memory_async_copy(vram + 1, gpu->agent, vram, gpu->agent, sizeof(*vram), 0,
				       NULL, copied));
	wait_for(copied, 1);
	MUST(hsa_amd_memory_async_copy(host, gpu->cpu, vram, gpu->agent, 2 * sizeof(*vram), 0, NULL,
				       copied));
	wait_for(copied, 0);
	CHECK(host[0] == 7 && host[1] == 7);
	gpu_close(gpu);
}

/* One thread serves all host calls, so on that thread a wait for more of them is refused. */
static void use_launcher(const char *file, bool is_refused)
{
	atomic_uint lines = 0;
	hsalite_gpu *gpu;

	MUST(hsalite_gpu_open(1, &gpu));
	MUST(hsalite_services_set_output(hsalite_gpu_services(gpu), count_line, &lines));

	struct work work = new_work(gpu, 9);

	MUST(launch_work(load_kernel(gpu, file, "greet"), work));

	hsa_status_t status = hsalite_wait(gpu, HSALITE_FOREVER);

	if (is_refused)
		CHECK(status == HSA_STATUS_ERROR_INVALID_RUNTIME_STATE);
	else
		CHECK(status == HSA_STATUS_SUCCESS && is_done(work) && lines == LANES);
	hsalite_gpu_close(gpu);
}

/* A process has one session, and the debugger's own callbacks are inside it. */
static void use_debugger(void)
{
	hsalite_debug *session;

	if (hsalite_debug_attach(&session) == HSA_STATUS_SUCCESS)
		hsalite_debug_detach(session);
	else
		CHECK(strstr(hsalite_last_error(), "has a session already"));
}

static void use_everything(void)
{
	use_standard_api();
	use_launcher("buffered", false);
	use_launcher("talk", plan.caller->serves_a_wave);
	use_debugger();
}

static void destroy_the_caller(void)
{
	plan.caller->destroy();
}

static void wait_for_itself(void)
{
	plan.caller->wait_for_itself();
}

/* A caller that can hold the runtime open is made to let go, so that this is the last reference. */
static void shut_down(void)
{
	if (plan.caller->release)
		plan.caller->destroy();
	MUST(hsa_shut_down());
	has_shut_down = true;
}

static void start_again(void)
{
	shut_down();
	use_standard_api();
}

/* The pause only makes it likely that the other thread's hsa_shut_down is waiting for us. */
static void start_during_shut_down(void)
{
	has_shut_down = true;
	sem_post(&is_acting);
	usleep(20000);

	hsa_status_t status = hsa_init();

	if (status == HSA_STATUS_SUCCESS)
		MUST(hsa_shut_down());
	else
		CHECK(status == HSA_STATUS_ERROR_NOT_INITIALIZED);
}

static bool has_an_object(const struct caller *caller)
{
	return caller->destroy;
}

static bool can_wait_for_itself(const struct caller *caller)
{
	return caller->wait_for_itself;
}

static bool is_a_handler(const struct caller *caller)
{
	return caller->is_on_another_thread && !caller->serves_a_wave;
}

static const struct action actions[] = {
	{ "uses everything", use_everything, NULL },
	{ "destroys its object", destroy_the_caller, has_an_object },
	{ "waits for itself", wait_for_itself, can_wait_for_itself },
	{ "shuts down", shut_down, NULL },
	{ "shuts down and starts again", start_again, NULL },
	{ "starts while another thread shuts down", start_during_shut_down, is_a_handler },
};

static void await(sem_t *semaphore)
{
	CHECK(sem_wait(semaphore) == 0);
}

void in_callback(void)
{
	static atomic_bool was_called;

	if (atomic_exchange(&was_called, true))
		return;
	/* No thread may be using what the action destroys. */
	if (plan.caller->is_on_another_thread)
		await(&is_provoked);
	plan.action->run();
	sem_post(&has_acted);
}

static void stay_silent(const char *message, void *data)
{
	(void)message;
	(void)data;
}

static void act_in_callback(const void *argument)
{
	static struct gpu *volatile gpu; /* all that it has is left to hsa_shut_down */

	plan = *(const struct plan *)argument;
	sem_init(&is_provoked, 0, 0);
	sem_init(&is_acting, 0, 0);
	sem_init(&has_acted, 0, 0);
	hsalite_set_message_sink(stay_silent, NULL);
	gpu = gpu_open(0);
	plan.caller->provoke(gpu);
	sem_post(&is_provoked);
	if (plan.action->run == start_during_shut_down) {
		await(&is_acting);
		MUST(hsa_shut_down());
	}
	await(&has_acted);
	if (plan.caller->release)
		plan.caller->release();
	if (!has_shut_down)
		MUST(hsa_shut_down());
	/* What a callback destroys may last until it has returned. */
	while (is_running())
		usleep(1000);
	use_standard_api();
}

/* The sink is called with any lock held, so it has each call refused. These take a lock each. */
static struct {
	hsalite_gpu *gpu;
	hsalite_debug *session;
	hsa_cache_t cache;
	atomic_uint calls;
} sunk;

static void call_from_sink(const char *message, void *unused)
{
	hsalite_debug_code code = { .size = sizeof(code) };
	hsa_signal_t signal;
	uint64_t value;
	void *address;
	const hsa_status_t statuses[] = {
		hsa_init(),
		hsa_shut_down(),
		hsa_signal_create(0, 0, NULL, &signal),
		hsa_cache_get_info(sunk.cache, HSA_CACHE_INFO_SIZE, &value),
		hsalite_allocate(sunk.gpu, HSALITE_MEMORY_HOST, 1, &address),
		hsalite_wait(sunk.gpu, 0),
		hsalite_gpu_last_duration(sunk.gpu, &value),
		hsalite_services_finish(hsalite_gpu_services(sunk.gpu)),
		hsalite_debug_code_at(sunk.session, 0, &code),
	};

	(void)unused;
	CHECK(message[0]);
	for (size_t i = 0; i < COUNT_OF(statuses); i++)
		CHECK(statuses[i] != HSA_STATUS_SUCCESS);
	CHECK(strstr(hsalite_last_error(), "message sink"));
	hsalite_debug_detach(sunk.session);
	hsalite_gpu_close(sunk.gpu);
	sunk.calls++;
}

static hsa_status_t keep_cache(hsa_cache_t cache, void *unused)
{
	(void)unused;
	sunk.cache = cache;
	return HSA_STATUS_SUCCESS;
}

/* With HSALITE_LOG=2, every ioctl goes to the sink. */
static void sink_has_its_calls_refused(const void *unused)
{
	atomic_uint lines = 0;
	uint64_t point;

	(void)unused;
	setenv("HSALITE_LOG", "2", 1);
	hsalite_set_message_sink(stay_silent, NULL);
	MUST(hsalite_gpu_open(0, &sunk.gpu));
	MUST(hsalite_debug_attach(&sunk.session));
	MUST(hsalite_services_set_output(hsalite_gpu_services(sunk.gpu), count_line, &lines));
	MUST(hsa_agent_iterate_caches(hsalite_gpu_agent(sunk.gpu), keep_cache, NULL));
	hsalite_set_message_sink(call_from_sink, NULL);

	struct work work = new_work(sunk.gpu, 4);

	MUST(launch_work(load_kernel(sunk.gpu, "buffered", "greet"), work));
	MUST(hsalite_wait(sunk.gpu, HSALITE_FOREVER));
	MUST(hsalite_debug_watch(sunk.session, (uintptr_t)work.out, 1, HSALITE_WATCH_ALL, &point));
	CHECK(is_done(work) && lines == LANES && sunk.calls > 0);
	CHECK(hsalite_last_error()[0] == '\0');
	use_standard_api();
	hsalite_set_message_sink(stay_silent, NULL);
	hsalite_debug_detach(sunk.session);
	hsalite_gpu_close(sunk.gpu);
	CHECK(!is_running());
}

/* The services under packets of the program's own, where a callback outlasts what it serves. */
static struct {
	struct gpu *gpu;
	hsa_executable_t executable;
	hsalite_services *services;
	atomic_uint calls;
} served;

static void start_serving(const char *file)
{
	sem_init(&is_provoked, 0, 0);
	sem_init(&is_acting, 0, 0);
	served.gpu = gpu_open(0);
	served.executable = gpu_load_path(served.gpu, code_path(file).text);
	MUST(hsalite_services_create(served.gpu->agent, &served.services));
}

static void stop_serving(void)
{
	hsalite_services_destroy(served.services);
	gpu_close(served.gpu);
	CHECK(!is_running());
}

static void destroy_executable_and_count(void *lines, int stream, const char *text, size_t length)
{
	if (served.calls++ == 0)
		gpu_release(served.gpu, served.executable.handle);
	count_line(lines, stream, text, length);
}

static void buffered_printf_outlives_its_executable(const void *unused)
{
	struct work work = { .salt = 2 };
	atomic_uint lines = 0;

	(void)unused;
	start_serving("buffered");
	MUST(hsalite_services_set_output(served.services, destroy_executable_and_count, &lines));
	wait_for(dispatch_served(served.gpu, served.gpu->queue, served.services, served.executable,
				 "greet", &work),
		 0);
	MUST(hsalite_services_finish(served.services));
	CHECK(lines == LANES);
	stop_serving();
}

static void serve_sum_after_the_next_dispatch(void *unused, const uint64_t *request,
					      uint64_t *answer)
{
	if (served.calls++ == 0) {
		sem_post(&is_acting);
		await(&is_provoked);
		MUST(hsalite_services_finish(served.services));
	}
	serve_sum(unused, request, answer);
}

/* A new queue gets a new hostcall buffer, while the old one is still being served. */
static void host_call_outlives_its_queue(const void *unused)
{
	struct work lost = { .salt = 1 }, work = { .salt = 2 };
	hsa_queue_t *queue;

	(void)unused;
	start_serving("talk");
	MUST(hsalite_services_register(served.services, SUM_SERVICE,
				       serve_sum_after_the_next_dispatch, NULL));
	MUST(hsa_queue_create(served.gpu->agent, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0,
			      &queue));
	dispatch_served(served.gpu, queue, served.services, served.executable, "ask", &lost);
	await(&is_acting);
	MUST(hsa_queue_destroy(queue));

	hsa_signal_t completion = dispatch_served(served.gpu, served.gpu->queue, served.services,
						  served.executable, "ask", &work);

	sem_post(&is_provoked);
	wait_for(completion, 0);
	CHECK(is_done(work));
	stop_serving();
}

int main(int argc, char **argv)
{
	struct tally tally = { .argv = argv };
	char name[128];

	(void)argc;
	require_simulator();
	for (const struct caller *caller = callers; caller < callers + caller_count; caller++)
		for (const struct action *action = actions; action < actions + COUNT_OF(actions);
		     action++) {
			snprintf(name, sizeof(name), "the callback of %s %s", caller->name,
				 action->name);
			if (!action->applies || action->applies(caller))
				tally_trial(&tally, name, act_in_callback,
					    &(struct plan){ caller, action });
		}
	tally_trial(&tally, "the message sink has its calls refused", sink_has_its_calls_refused,
		    NULL);
	tally_trial(&tally, "buffered printf outlives its executable",
		    buffered_printf_outlives_its_executable, NULL);
	tally_trial(&tally, "a host call outlives its queue", host_call_outlives_its_queue, NULL);
	return tally_status(&tally);
}
