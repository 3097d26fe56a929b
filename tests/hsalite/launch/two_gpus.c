/* Two GPUs that print at once to the process's standard output, and the one thread that listens. */
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "hsalite/launch/output.h"

#define GPUS 2
#define LANES 4096
#define LINE "lane %u of a line that takes several calls to send has %u\n"

static hsalite_gpu *gpus[GPUS];

static int open_both(void **state)
{
	(void)state;
	for (unsigned i = 0; i < GPUS; i++)
		assert_ok(hsalite_gpu_open(i, &gpus[i]));
	return 0;
}

static int close_both(void **state)
{
	(void)state;
	for (unsigned i = 0; i < GPUS; i++)
		hsalite_gpu_close(gpus[i]);
	return 0;
}

struct printing {
	hsalite_kernel *kernel;
	unsigned gpu; /* also the kernel's salt, which tells the two GPUs' lines apart */
	hsa_status_t status;
};

/* The wait also reports a launch that was refused. */
static void *launch_and_wait(void *argument)
{
	struct printing *printing = argument;

	LAUNCH(printing->kernel, OPTIONS(.grid = { LANES }, .block = { 256 }),
	       ARGUMENT(printing->gpu));
	printing->status = hsalite_wait(gpus[printing->gpu], PATIENCE_NS);
	return NULL;
}

/* Returns a file with what was printed. */
static FILE *print_on_both(const char *module, hsa_status_t expected)
{
	int file = memfd_create("output", 0), saved = dup(STDOUT_FILENO);
	struct printing printings[GPUS];
	pthread_t threads[GPUS];

	if (file < 0 || saved < 0)
		fail_test("cannot redirect standard output");
	for (unsigned i = 0; i < GPUS; i++)
		printings[i] =
			(struct printing){ kernel_of(load_module(gpus[i], module), "every_lane"), i,
					   0 };
	fflush(stdout);
	dup2(file, STDOUT_FILENO);
	for (unsigned i = 0; i < GPUS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, launch_and_wait, &printings[i]),
				 0);
	for (unsigned i = 0; i < GPUS; i++)
		pthread_join(threads[i], NULL);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	for (unsigned i = 0; i < GPUS; i++)
		assert_status(printings[i].status, expected);
	lseek(file, 0, SEEK_SET);
	return fdopen(file, "r");
}

static void check_lines(const char *module, bool is_refused)
{
	FILE *file = print_on_both(module, is_refused ? HSALITE_STATUS_NO_PCIE_ATOMICS : 0);
	bool is_seen[GPUS][LANES] = { 0 };
	char line[200], expected[200];
	unsigned count = 0;

	for (; fgets(line, sizeof(line), file); count++) {
		unsigned lane = (unsigned)strtoul(line + strlen("lane"), NULL, 10) % LANES, gpu;

		for (gpu = 0; gpu < GPUS; gpu++) {
			snprintf(expected, sizeof(expected), LINE, lane, lane * lane + gpu);
			if (!strcmp(line, expected))
				break;
		}
		if (gpu == GPUS || is_seen[gpu][lane])
			fail_test("this line is torn, or has come twice: %s", line);
		is_seen[gpu][lane] = true;
	}
	fclose(file);
	assert_int_equal(count, is_refused ? 0 : GPUS * LANES);
}

static void no_line_is_lost_or_torn_in_either_buffer(void **state)
{
	(void)state;
	check_lines("talk-buffered", false);
	check_lines("talk-opencl", false);
}

static void no_line_is_lost_or_torn_over_hostcall(void **state)
{
	(void)state;
	check_lines("talk", in_profile("no-pcie-atomics"));
}

/* Counts the listeners, and gives the last one's state and counts of context switches. */
static unsigned find_listeners(char activity[256])
{
	unsigned count = 0;
	char line[256];
	glob_t tasks;

	assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
	for (size_t i = 0; i < tasks.gl_pathc; i++) {
		FILE *status = fopen(tasks.gl_pathv[i], "r");
		char *end = activity;

		if (!status) /* it has ended */
			continue;
		if (fgets(line, sizeof(line), status) && strstr(line, "hsa-hostcalls")) {
			count++;
			while (fgets(line, sizeof(line), status))
				if (strstr(line, "State:") || strstr(line, "ctxt_switches:"))
					end = stpcpy(end, line);
		}
		fclose(status);
	}
	globfree(&tasks);
	return count;
}

static void no_listener_runs_before_the_first_host_call(void **state)
{
	(void)state;
	assert_int_equal(find_listeners((char[256]){ 0 }), 0);
}

static void one_listener_serves_both_and_sleeps_when_idle(void **state)
{
	bool is_refused = in_profile("no-pcie-atomics");
	double deadline = seconds_now() + PATIENCE_NS / 1e9;
	char before[256] = "", after[256] = "";

	(void)state;
	assert_int_equal(find_listeners(after), !is_refused);

	/* It may still be on its way to sleep, so any quiet tenth of a second will do. */
	while (!is_refused && (!strstr(after, "sleeping") || strcmp(before, after) != 0)) {
		assert_true(seconds_now() < deadline);
		find_listeners(before);
		usleep(100000);
		find_listeners(after);
	}
}

/* The tests share the GPUs, and their order matters. */
int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_line_is_lost_or_torn_in_either_buffer),
		cmocka_unit_test(no_listener_runs_before_the_first_host_call),
		cmocka_unit_test(no_line_is_lost_or_torn_over_hostcall),
		cmocka_unit_test(one_listener_serves_both_and_sleeps_when_idle),
	};

	return cmocka_run_group_tests(tests, open_both, close_both);
}
