/* HSALITE_TRACE and HSALITE_LOG: what a launch costs, and that nothing is left out for it. */
#include <hsalite/runtime.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hsalite/growth/level.h"
#include "support/command.h"
#include "support/gpu.h"

#define QUEUE_SIZE 16384
#define FINISHED_LAUNCHES 100
#define KERNEL_SPAN "\"cat\":\"launch\",\"name\":\"kernel_7\""

static const char *this_program;

/* A queue whose launches all stay in flight until the gate is opened. It has no error callback. */
struct gated_queue {
	hsa_queue_t *queue;
	hsa_signal_t gate, last;
};

static struct gated_queue close_gate(struct gpu *gpu)
{
	struct gated_queue gated = { .gate = gpu_signal(gpu, 1) };
	hsa_barrier_and_packet_t barrier = barrier_packet(gated.gate, (hsa_signal_t){ 0 });

	assert_success(hsa_queue_create(gpu->agent, QUEUE_SIZE, HSA_QUEUE_TYPE_SINGLE, NULL, NULL,
					0, 0, &gated.queue));
	submit(gated.queue, &barrier);
	return gated;
}

static void launch_behind_gate(struct gpu *gpu, struct gated_queue *gated, struct kernel kernel)
{
	hsa_kernel_dispatch_packet_t packet = {
		.header = packet_header(HSA_PACKET_TYPE_KERNEL_DISPATCH),
		.setup = 1,
		.workgroup_size_x = 1,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = 1,
		.grid_size_y = 1,
		.grid_size_z = 1,
		.kernel_object = kernel.object,
		.completion_signal = gated->last = gpu_signal(gpu, 1),
	};

	submit(gated->queue, &packet);
}

static double time_launches(struct gpu *gpu, struct kernel kernel, unsigned count)
{
	const struct resource *mark = gpu->resources;
	struct gated_queue gated = close_gate(gpu);
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++)
		launch_behind_gate(gpu, &gated, kernel);

	double time = cpu_seconds() - start;

	hsa_signal_store_screlease(gated.gate, 0);
	wait_for(gated.last, 0);
	/*
	 * The spans of these launches are written at the next event, which is not the next run's.
	 */
	gpu_load(gpu, "growth-tiny");
	assert_success(hsa_queue_destroy(gated.queue));
	gpu_release_since(gpu, mark);
	return time;
}

static double time_launches_in_flight(void *gpu, unsigned count)
{
	return time_launches(gpu, find_kernel(gpu, gpu_load(gpu, "growth-2000"), "kernel_7"),
			     count);
}

static void a_launch_costs_the_same_however_many_are_in_flight(void **state)
{
	assert_level(time_launches_in_flight, *state, 1000);
}

/* One launch for every twenty kernels. A search from the first would find the last one last. */
static double time_launches_among_kernels(void *gpu, unsigned count)
{
	char file[32], kernel[32];

	snprintf(file, sizeof(file), "growth-%u", count * 20);
	snprintf(kernel, sizeof(kernel), "kernel_%u", count * 20 - 1);
	return time_launches(gpu, find_kernel(gpu, gpu_load(gpu, file), kernel), count);
}

static void a_launch_costs_the_same_however_many_kernels_its_object_has(void **state)
{
	assert_level(time_launches_among_kernels, *state, 100);
}

static void the_log_names_a_weak_symbol_that_becomes_0(void **state)
{
	struct command_result result = RUN_COMMAND("env", "HSALITE_LOG=1", this_program, "load");

	(void)state;
	assert_exit_status(&result, 0);
	assert_contains(result.err, "weak symbol optional");
	command_result_free(&result);
}

/* No event follows the launches, since all are submitted before the first one runs. */
static void finish_launches_and_trap(struct gpu *gpu)
{
	hsa_executable_t executable = gpu_load(gpu, "growth-2000");
	struct gated_queue gated = close_gate(gpu);

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	for (unsigned i = 0; i < FINISHED_LAUNCHES; i++)
		launch_behind_gate(gpu, &gated, find_kernel(gpu, executable, "kernel_7"));
	launch_behind_gate(gpu, &gated, find_kernel(gpu, executable, "give_up"));
	hsa_signal_store_screlease(gated.gate, 0);
	sleep(PATIENCE_SECONDS);
}

/* Older launches stay in flight, and the program sets each finished one's signal back to 1. */
static void overtake_launches(struct gpu *gpu)
{
	hsa_executable_t executable = gpu_load(gpu, "growth-2000");
	struct gated_queue slow = close_gate(gpu), fast = close_gate(gpu);

	for (unsigned i = 0; i < 10 * FINISHED_LAUNCHES; i++)
		launch_behind_gate(gpu, &slow, find_kernel(gpu, executable, "kernel_0"));
	hsa_signal_store_screlease(fast.gate, 0);
	for (unsigned i = 0; i < FINISHED_LAUNCHES; i++) {
		launch_behind_gate(gpu, &fast, find_kernel(gpu, executable, "kernel_7"));
		wait_for(fast.last, 0);
		hsa_signal_store_screlease(fast.last, 1);
	}
	assert_success(hsa_queue_destroy(slow.queue));
	assert_success(hsa_queue_destroy(fast.queue));
}

static void assert_every_span_is_written(const char *role, int exit_status)
{
	struct command_result result =
		RUN_COMMAND("env", "HSALITE_TRACE=/dev/stdout", this_program, role);
	unsigned spans = 0;

	assert_exit_status(&result, exit_status);
	for (const char *at = result.out; (at = strstr(at, KERNEL_SPAN)); at++)
		spans++;
	assert_int_equal(spans, 2 * FINISHED_LAUNCHES); /* the host's and the GPU's */
	command_result_free(&result);
}

static void an_abort_loses_no_finished_span(void **state)
{
	(void)state;
	assert_every_span_is_written("trap", 128 + SIGABRT);
}

static void a_launch_that_overtakes_many_others_has_its_span(void **state)
{
	(void)state;
	assert_every_span_is_written("overtake", 0);
}

static void drop_message(const char *message, void *data)
{
	(void)message;
	(void)data;
}

static int run_as_child(const char *role)
{
	struct gpu *gpu = gpu_open(0);

	if (strcmp(role, "trap") == 0)
		finish_launches_and_trap(gpu);
	else if (strcmp(role, "overtake") == 0)
		overtake_launches(gpu);
	else
		gpu_load(gpu, "growth-weak");
	gpu_close(gpu);
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest costs[] = {
		gpu_test(a_launch_costs_the_same_however_many_are_in_flight),
		gpu_test(a_launch_costs_the_same_however_many_kernels_its_object_has),
	};
	const struct CMUnitTest contents[] = {
		cmocka_unit_test(the_log_names_a_weak_symbol_that_becomes_0),
		cmocka_unit_test(an_abort_loses_no_finished_span),
		cmocka_unit_test(a_launch_that_overtakes_many_others_has_its_span),
	};

	this_program = argv[0];
	if (argc > 1)
		return run_as_child(argv[1]);
	if (!getenv("HSALITE_TRACE") && !getenv("HSALITE_LOG"))
		return cmocka_run_group_tests(contents, NULL, NULL);
	hsalite_set_message_sink(drop_message, NULL);
	return cmocka_run_group_tests(costs, NULL, NULL);
}
