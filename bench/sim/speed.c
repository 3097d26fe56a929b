/*
 * Times kernels on the simulator against the same C on the host, and checks that the results are
 * equal. `run` builds and starts it.
 */
#include <hsalite/launch.h>

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "work.h"

#define ELEMENTS (1 << 23)
#define REPEATS 5
#define IDLE_SECONDS 3

struct data {
	float *a;
	float *b;
	float *out;
};

struct times {
	double cpu; /* of all threads */
	double wall;
};

static void compute(struct data data, uint32_t group)
{
	for (uint32_t item = group * GROUP_SIZE; item < (group + 1) * GROUP_SIZE; item++)
		data.out[item] = arithmetic(item);
}

static void stream(struct data data, uint32_t group)
{
	for (uint32_t item = group * GROUP_SIZE; item < (group + 1) * GROUP_SIZE; item++)
		add_vectors(data.a, data.b, data.out, item);
}

static void multiply(struct data data, uint32_t group)
{
	struct tiles tiles;
	float sums[GROUP_SIZE] = { 0 };

	for (uint32_t first = 0; first < ORDER; first += TILE) {
		for (uint32_t place = 0; place < GROUP_SIZE; place++)
			load_tiles(&tiles, data.a, data.b, group, place, first);
		for (uint32_t place = 0; place < GROUP_SIZE; place++)
			sums[place] = multiply_tiles(&tiles, place, sums[place]);
	}
	for (uint32_t place = 0; place < GROUP_SIZE; place++)
		data.out[row_of(group, place) * ORDER + column_of(group, place)] = sums[place];
}

static void reduce(struct data data, uint32_t group)
{
	float values[GROUP_SIZE];

	for (uint32_t place = 0; place < GROUP_SIZE; place++)
		values[place] =
			data.a[group * GROUP_SIZE + place] * data.b[group * GROUP_SIZE + place];
	for (uint32_t half = GROUP_SIZE / 2; half; half /= 2)
		for (uint32_t place = 0; place < GROUP_SIZE; place++)
			fold(values, place, half);
	data.out[group] = values[0];
}

static const struct benchmark {
	const char *name;
	void (*run_group)(struct data data, uint32_t group);
	uint32_t items;
} benchmarks[] = {
	{ "compute", compute, 1 << 18 },
	{ "stream", stream, ELEMENTS },
	{ "multiply", multiply, ORDER *ORDER },
	{ "reduce", reduce, ELEMENTS },
};

static void check(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS) {
		fprintf(stderr, "speed: %s\n", hsalite_last_error());
		exit(1);
	}
}

static double seconds_of(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static struct times times_since(struct times start)
{
	return (struct times){ seconds_of(CLOCK_PROCESS_CPUTIME_ID) - start.cpu,
			       seconds_of(CLOCK_MONOTONIC) - start.wall };
}

static void keep_best(struct times *best, struct times start)
{
	const struct times taken = times_since(start);

	best->cpu = taken.cpu < best->cpu ? taken.cpu : best->cpu;
	best->wall = taken.wall < best->wall ? taken.wall : best->wall;
}

static float *allocate(hsalite_gpu *gpu, unsigned pattern)
{
	void *memory;

	check(hsalite_allocate(gpu, HSALITE_MEMORY_HOST, ELEMENTS * sizeof(float), &memory));
	for (uint32_t i = 0; i < ELEMENTS; i++)
		((float *)memory)[i] = (float)(i * pattern % 1021) / 64;
	return memory;
}

/* Prints the best milliseconds of the host, the simulator's CPU and its wall clock. */
static void measure(hsalite_gpu *gpu, hsalite_module *module, const struct benchmark *benchmark)
{
	const struct data on_gpu = { allocate(gpu, 3), allocate(gpu, 7), allocate(gpu, 0) };
	const struct data on_host = { on_gpu.a, on_gpu.b, allocate(gpu, 0) };
	const hsalite_argument arguments[] = { { &on_gpu.a, sizeof(on_gpu.a) },
					       { &on_gpu.b, sizeof(on_gpu.b) },
					       { &on_gpu.out, sizeof(on_gpu.out) } };
	const hsalite_launch_options options = { .size = sizeof(options),
						 .grid = { benchmark->items },
						 .block = { GROUP_SIZE } };
	struct times host = { 1e9, 1e9 };
	struct times simulator = host;
	hsalite_kernel *kernel;

	check(hsalite_module_find_kernel(module, benchmark->name, &kernel));
	for (unsigned repeat = 0; repeat < REPEATS; repeat++) {
		struct times start = times_since((struct times){ 0 });

		for (uint32_t group = 0; group < benchmark->items / GROUP_SIZE; group++)
			benchmark->run_group(on_host, group);
		keep_best(&host, start);
		start = times_since((struct times){ 0 });
		check(hsalite_launch(kernel, &options, arguments, 3));
		check(hsalite_wait(gpu, HSALITE_FOREVER));
		keep_best(&simulator, start);
	}
	for (uint32_t i = 0; i < ELEMENTS; i++) {
		if (on_gpu.out[i] != on_host.out[i]) {
			fprintf(stderr, "speed: %s gives %a at %u, but the host %a\n",
				benchmark->name, on_gpu.out[i], i, on_host.out[i]);
			exit(1);
		}
	}
	printf("%.1f %.1f %.1f\n", 1e3 * host.cpu, 1e3 * simulator.cpu, 1e3 * simulator.wall);
}

/* Prints the share of a core, in percent, that a GPU with an empty queue takes. */
static void measure_idling(hsalite_gpu *gpu, hsalite_module *module)
{
	hsalite_kernel *kernel;

	check(hsalite_module_find_kernel(module, "empty", &kernel));
	check(hsalite_launch(kernel, NULL, NULL, 0));
	check(hsalite_wait(gpu, HSALITE_FOREVER));

	const struct times start = times_since((struct times){ 0 });

	sleep(IDLE_SECONDS);

	const struct times taken = times_since(start);

	printf("%.2f\n", 100 * taken.cpu / taken.wall);
}

/* Prints the best time and the peak memory of a whole command. */
static int measure_command(char *const *command)
{
	struct times best = { 1e9, 1e9 };
	struct rusage usage;

	for (unsigned repeat = 0; repeat < 4 * REPEATS; repeat++) {
		const struct times start = times_since((struct times){ 0 });
		pid_t child;
		int status;

		if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0 ||
		    wait4(child, &status, 0, &usage) != child || status != 0) {
			fprintf(stderr, "speed: %s failed\n", command[0]);
			return 1;
		}
		keep_best(&best, start);
	}
	printf("%.1f ms, %ld MiB\n", 1e3 * best.wall, usage.ru_maxrss / 1024);
	return 0;
}

int main(int argc, char **argv)
{
	const struct benchmark *chosen = NULL;
	hsalite_gpu *gpu;
	hsalite_module *module;

	if (argc > 2 && strcmp(argv[1], "--time") == 0)
		return measure_command(argv + 2);
	for (size_t i = 0; argc == 3 && i < sizeof(benchmarks) / sizeof(benchmarks[0]); i++)
		if (strcmp(argv[2], benchmarks[i].name) == 0)
			chosen = &benchmarks[i];
	if (!chosen && (argc != 3 || strcmp(argv[2], "idle") != 0)) {
		fputs("usage: speed CODE_OBJECT compute|stream|multiply|reduce|idle\n       speed --time COMMAND...\n",
		      stderr);
		return 2;
	}
	check(hsalite_gpu_open(0, &gpu));
	check(hsalite_module_load_file(gpu, argv[1], &module));
	if (chosen)
		measure(gpu, module, chosen);
	else
		measure_idling(gpu, module);
	hsalite_gpu_close(gpu);
	return 0;
}
