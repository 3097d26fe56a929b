/* workloads NAME: runs one workload, on the runtime that LD_LIBRARY_PATH leads to. */
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hsa/workloads/workload.h"

#define MOST_WORKLOADS 100
/* Some of the faults that are looked for make a blocking call hang. */
#define LONGEST_RUN_SECONDS 120

static struct workload {
	const char *name;
	void (*run)(struct gpu *gpu);
} workloads[MOST_WORKLOADS];
static size_t workload_count;

static struct gpu *second;

void workload_offer(const char *name, void (*run)(struct gpu *gpu))
{
	if (workload_count == MOST_WORKLOADS)
		abort();
	workloads[workload_count++] = (struct workload){ name, run };
}

struct gpu *second_gpu(void)
{
	if (!second)
		second = gpu_open(1);
	return second;
}

/* After a failure nothing is closed, since work that is stuck would make that hang. */
static void run_workload(void **state)
{
	const struct workload *workload = *state;
	struct gpu *gpu = gpu_open(0);

	workload->run(gpu);
	if (second)
		gpu_close(second);
	gpu_close(gpu);
}

int main(int argc, char **argv)
{
	/* On older kernels ROCr answers a queue error by writing a core file of its own. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	alarm(LONGEST_RUN_SECONDS);

	for (size_t i = 0; i < workload_count && argc == 2; i++) {
		const struct CMUnitTest tests[] = {
			cmocka_unit_test(runs_on_the_requested_runtime),
			{ .name = argv[1],
			  .test_func = run_workload,
			  .initial_state = &workloads[i] },
		};

		if (strcmp(workloads[i].name, argv[1]) != 0)
			continue;
		if (cmocka_run_group_tests(tests, NULL, NULL) == 0)
			return EXIT_SUCCESS;
		fflush(NULL);
		_exit(EXIT_FAILURE);
	}
	fprintf(stderr, "Name one of these workloads:\n");
	for (size_t i = 0; i < workload_count; i++)
		fprintf(stderr, "  %s\n", workloads[i].name);
	return EXIT_FAILURE;
}
