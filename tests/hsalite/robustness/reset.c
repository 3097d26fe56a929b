/*
 * A reset of a GPU ends every kind of wait with an error, whether the wait began before it or
 * after. The driver stops the queues of the other GPU too, so there are two.
 */
#include <fcntl.h>
#include <hsalite/debug.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsalite/robustness/work.h"

#define MORE_THAN_FIT 1000 /* launches */

static struct gpu *gpu;
static hsalite_gpu *launcher, *crowded;
static hsalite_kernel *endless;
static hsalite_debug *session;
static hsa_signal_group_t group;
static void *vram, *host;

/* The completions of a kernel that never ends, and of two copies that wait for it. */
static hsa_signal_t never[3];
static hsa_signal_condition_t below[] = { HSA_SIGNAL_CONDITION_LT };
static hsa_signal_value_t one[] = { 1 };

/* Each of these returns whether it ended in an error. */

static bool wait_on(hsa_signal_t signal, hsa_wait_state_t state)
{
	return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX, state) !=
	       0;
}

static bool blocked_wait(void)
{
	return wait_on(never[0], HSA_WAIT_STATE_BLOCKED);
}

static bool active_wait(void)
{
	return wait_on(never[0], HSA_WAIT_STATE_ACTIVE);
}

static bool wait_for_engine_copy(void)
{
	return wait_on(never[1], HSA_WAIT_STATE_BLOCKED);
}

static bool wait_for_kernel_copy(void)
{
	return wait_on(never[2], HSA_WAIT_STATE_BLOCKED);
}

static bool wait_any(void)
{
	return hsa_amd_signal_wait_any(1, never, below, one, UINT64_MAX, HSA_WAIT_STATE_BLOCKED,
				       NULL) == UINT32_MAX;
}

static bool wait_all(void)
{
	return hsa_amd_signal_wait_all(1, never, below, one, UINT64_MAX, HSA_WAIT_STATE_BLOCKED,
				       NULL) == UINT32_MAX;
}

static bool group_wait(void)
{
	hsa_signal_value_t value;
	hsa_signal_t signal;

	return hsa_signal_group_wait_any_scacquire(group, below, one, HSA_WAIT_STATE_BLOCKED,
						   &signal, &value) == HSA_STATUS_ERROR_FATAL;
}

static bool launch_wait(void)
{
	return hsalite_wait(launcher, HSALITE_FOREVER) == HSA_STATUS_ERROR_FATAL;
}

static bool launch_into_a_full_queue(void)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;

	for (int i = 0; i < MORE_THAN_FIT && status == HSA_STATUS_SUCCESS; i++)
		status = hsalite_launch(endless, NULL, NULL, 0);
	return status == HSA_STATUS_ERROR_FATAL;
}

/* There is no way to hold one back, so there is always one under way. */
static bool blocking_copy(void)
{
	hsa_status_t status;

	do
		status = hsa_memory_copy(vram, host, 4);
	while (status == HSA_STATUS_SUCCESS);
	return status == HSA_STATUS_ERROR_FATAL;
}

static bool debugger_wait(void)
{
	hsalite_debug_event event = { .size = sizeof(event) };

	return hsalite_debug_wait(session, HSALITE_FOREVER, &event) == HSA_STATUS_ERROR_FATAL;
}

#define WAITER(function) { #function, function }

static const struct waiter {
	const char *name;
	bool (*ends_in_error)(void);
} waiters[] = {
	WAITER(blocked_wait),	      WAITER(active_wait),   WAITER(wait_for_engine_copy),
	WAITER(wait_for_kernel_copy), WAITER(wait_any),	     WAITER(wait_all),
	WAITER(group_wait),	      WAITER(launch_wait),   WAITER(launch_into_a_full_queue),
	WAITER(blocking_copy),	      WAITER(debugger_wait), /* last, since not every driver has it
							      */
};

static void *wait_for_error(void *argument)
{
	const struct waiter *waiter = argument;

	if (!waiter->ends_in_error() || !strstr(hsalite_last_error(), "reset"))
		trial_fail("%s does not tell of the reset: \"%s\"", waiter->name,
			   hsalite_last_error());
	return NULL;
}

static hsa_status_t count_reset(const hsa_amd_event_t *event, void *count)
{
	CHECK(event->event_type == HSA_AMD_GPU_HW_EXCEPTION_EVENT);
	++*(atomic_uint *)count;
	return HSA_STATUS_SUCCESS;
}

static void start_endless_work(void)
{
	MUST(hsalite_gpu_open(0, &launcher));
	MUST(hsalite_gpu_open(0, &crowded));
	MUST(hsalite_launch(load_kernel(launcher, "plain", "never_end"), NULL, NULL, 0));
	endless = load_kernel(crowded, "plain", "never_end");

	hsa_executable_t executable = gpu_load_path(gpu, code_path("plain").text);
	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, find_kernel(gpu, executable, "never_end"), NULL, 0, 1, 1);

	for (size_t i = 0; i < COUNT_OF(never); i++)
		never[i] = gpu_signal(gpu, 1);
	packet.completion_signal = never[0];
	submit(gpu->queue, &packet);
	MUST(hsa_signal_group_create(1, never, 1, &gpu->cpu, &group));
	vram = gpu_allocate(gpu, gpu->vram, 8);
	host = gpu_host_buffer(gpu, 8);
	MUST(hsa_amd_memory_async_copy(vram, gpu->agent, host, gpu->cpu, 4, 1, never, never[1]));
	MUST(hsa_amd_memory_async_copy((char *)vram + 4, gpu->agent, vram, gpu->agent, 4, 1, never,
				       never[2]));
}

/* As on a real machine. */
static void reset_gpu(unsigned index)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/kernel/debug/dri/%u/amdgpu_gpu_recover", index);

	int fd = open(path, O_RDONLY);

	CHECK(fd >= 0);
	close(fd);
}

static const struct plan {
	const char *name;
	unsigned victim;
	bool waits_first;
} plans[] = {
	{ "a reset ends the waits that are under way", 0, true },
	{ "a reset ends the waits that come after it", 0, false },
	{ "a reset of another GPU ends them too", 1, true },
};

static void reset_ends_waits(const void *argument)
{
	const struct plan *plan = argument;
	pthread_t threads[COUNT_OF(waiters)];
	size_t count = COUNT_OF(waiters);
	atomic_uint resets = 0;

	gpu = gpu_open(0);
	MUST(hsa_amd_register_system_event_handler(count_reset, &resets));
	start_endless_work();
	if (in_profile("linux-6.1"))
		count--;
	else
		MUST(hsalite_debug_attach(&session));
	if (!plan->waits_first)
		reset_gpu(plan->victim);
	for (size_t i = 0; i < count; i++)
		CHECK(pthread_create(&threads[i], NULL, wait_for_error, (void *)&waiters[i]) == 0);
	if (plan->waits_first) {
		usleep(50000); /* so that most are asleep; it has to work either way */
		reset_gpu(plan->victim);
	}
	for (size_t i = 0; i < count; i++)
		CHECK(pthread_join(threads[i], NULL) == 0);
	while (!resets)
		usleep(1000);

	hsalite_debug_detach(session);
	hsalite_gpu_close(launcher);
	hsalite_gpu_close(crowded);
	gpu_close(gpu);
	CHECK(!is_running() && resets == 1);

	/* A queue that is made now would never run. */
	MUST(hsalite_gpu_open(0, &launcher));
	CHECK(hsalite_gpu_queue(launcher, &(hsa_queue_t *){ NULL }) == HSA_STATUS_ERROR_FATAL);
	CHECK(strstr(hsalite_last_error(), "reset"));
	hsalite_gpu_close(launcher);
}

static atomic_bool has_verdict;

static hsa_status_t handle_slowly(const hsa_amd_event_t *event, void *unused)
{
	(void)event, (void)unused;
	usleep(200000);
	has_verdict = true;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t handle_by_waiting(const hsa_amd_event_t *event, void *unused)
{
	(void)event, (void)unused;
	has_verdict = true;
	CHECK(blocked_wait());
	return HSA_STATUS_SUCCESS;
}

static void wait_through_a_reset(void)
{
	never[0] = gpu_signal(gpu, 1);
	reset_gpu(0);
	CHECK(blocked_wait());
	CHECK(has_verdict);
}

static void waits_end_after_the_handler(const void *handler)
{
	gpu = gpu_open(0);
	MUST(hsa_amd_register_system_event_handler(handler, NULL));
	wait_through_a_reset();
}

static void print_slowly(const char *message, void *unused)
{
	(void)message, (void)unused;
	usleep(100000);
}

static void pass_trial(int signal_number)
{
	(void)signal_number;
	_exit(EXIT_SUCCESS);
}

static void wait_on_the_callback_thread(void *is_waiting)
{
	hsa_signal_t signal;

	MUST(hsa_signal_create(1, 0, NULL, &signal));
	*(atomic_bool *)is_waiting = true;
	wait_on(signal, HSA_WAIT_STATE_BLOCKED);
	trial_fail("a callback's wait has returned");
}

static void the_abort_comes_first(const void *blocks_callbacks)
{
	atomic_bool is_waiting = false;

	gpu = gpu_open(0);
	signal(SIGABRT, pass_trial);
	hsalite_set_message_sink(print_slowly, NULL);
	if (blocks_callbacks)
		MUST(hsa_amd_async_function(wait_on_the_callback_thread, &is_waiting));
	while (blocks_callbacks && !is_waiting)
		usleep(1000);
	wait_through_a_reset();
}

int main(int argc, char **argv)
{
	struct tally tally = { .argv = argv };

	(void)argc;
	require_simulator();
	for (size_t i = 0; i < COUNT_OF(plans); i++)
		tally_trial(&tally, plans[i].name, reset_ends_waits, &plans[i]);
	tally_trial(&tally, "no wait ends before a handler has answered",
		    waits_end_after_the_handler, handle_slowly);
	tally_trial(&tally, "a handler's own wait ends", waits_end_after_the_handler,
		    handle_by_waiting);
	tally_trial(&tally, "without a handler no wait ends", the_abort_comes_first, NULL);
	tally_trial(&tally, "a callback that waits does not hold off the abort",
		    the_abort_comes_first, &(bool){ true });
	return tally_status(&tally);
}
