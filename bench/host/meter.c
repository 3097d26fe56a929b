/* Reads the clocks, the wrappers' tally and /proc, and takes differences. */
#include "meter.h"

#include "wrappers.h"

#include <dirent.h>
#include <err.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const cost_names[COST_COUNT] = {
	[OWN_NS] = "own_ns",
	[DRIVER_NS] = "driver_ns",
	[WALL_NS] = "wall_ns",
	[IOCTLS] = "ioctls",
	[WAITS] = "waits",
	[DRM_IOCTLS] = "drm_ioctls",
	[SYSFS_OPENS] = "sysfs_opens",
	[ALLOCATIONS] = "allocations",
	[GPU_BYTES] = "gpu_bytes",
	[RESIDENT_BYTES] = "resident_bytes",
	[PEAK_BYTES] = "peak_bytes",
	[THREADS] = "threads",
	[THREADS_NS] = "threads_ns",
	[THREADS_SWITCHES] = "threads_switches",
};

static const char *after(const char *line, const char *prefix)
{
	return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

/* What pthread_getcpuclockid gives (Linux, MAKE_THREAD_CPUCLOCK in posix-timers.h). */
static clockid_t cpu_clock_of(long thread)
{
	const unsigned int per_thread = 4, scheduler_time = 2;

	return (clockid_t)(~(unsigned int)thread << 3 | per_thread | scheduler_time);
}

static void read_thread(long thread, void *data)
{
	int64_t *costs = data;
	char line[256];

	snprintf(line, sizeof(line), "/proc/self/task/%ld/status", thread);

	FILE *status = fopen(line, "re");

	if (!status)
		return; /* it has just ended */
	if (fgets(line, sizeof(line), status) && !after(line, "Name:\tsim-")) {
		costs[THREADS]++;
		costs[THREADS_NS] += read_clock(cpu_clock_of(thread));
		while (fgets(line, sizeof(line), status))
			if (strstr(line, "voluntary_ctxt_switches:")) /* and nonvoluntary */
				costs[THREADS_SWITCHES] += strtoll(strchr(line, ':') + 1, NULL, 10);
	}
	fclose(status);
}

static void visit_other_threads(void (*visit)(long thread, void *data), void *data)
{
	DIR *tasks = opendir("/proc/self/task");

	if (!tasks)
		err(1, "cannot list /proc/self/task");
	for (struct dirent *entry; (entry = readdir(tasks));) {
		long thread = strtol(entry->d_name, NULL, 10);

		if (thread > 0 && thread != getpid())
			visit(thread, data);
	}
	closedir(tasks);
}

static void read_threads(int64_t *costs)
{
	visit_other_threads(read_thread, costs);
}

static void confine_thread(long thread, void *cpus)
{
	sched_setaffinity((pid_t)thread, sizeof(cpu_set_t), cpus);
}

void meter_take_own_cpu(void)
{
	cpu_set_t own, rest;
	int cpu = sched_getcpu();

	if (cpu < 0 || sched_getaffinity(0, sizeof(rest), &rest) || CPU_COUNT(&rest) < 2)
		return;
	CPU_ZERO(&own);
	CPU_SET(cpu, &own);
	CPU_CLR(cpu, &rest);
	confine_thread(getpid(), &own);
	visit_other_threads(confine_thread, &rest);
}

/*
 * The memory file behind VRAM and GTT is left out with the rest of the simulator. A real driver
 * maps those by page frame, which Linux does not count as resident either.
 */
static bool is_simulators(const char *mapping, uintptr_t start, uintptr_t end)
{
	return strstr(mapping, "/libhsalite-sim") || strstr(mapping, "/memfd:sim-") ||
	       is_unmetered_heap(start) || holds_simulator_stack(start, end);
}

static int64_t resident_bytes(void)
{
	FILE *maps = fopen("/proc/self/smaps", "re");
	bool counts = false;
	int64_t total = 0;

	if (!maps)
		err(1, "cannot read /proc/self/smaps");
	for (char line[1024], *rest; fgets(line, sizeof(line), maps);) {
		uintptr_t start = strtoull(line, &rest, 16);
		const char *kibibytes = after(line, "Rss:");

		if (*rest == '-')
			counts = !is_simulators(line, start, strtoull(rest + 1, NULL, 16));
		else if (kibibytes && counts)
			total += strtoll(kibibytes, NULL, 10) * 1024;
	}
	fclose(maps);
	return total;
}

static int64_t bytes_in_status(const char *field)
{
	FILE *status = fopen("/proc/self/status", "re");
	const char *kibibytes = NULL;
	char line[256];

	while (status && !kibibytes && fgets(line, sizeof(line), status))
		kibibytes = after(line, field);
	if (!kibibytes)
		errx(1, "cannot read %s from /proc/self/status", field);
	fclose(status);
	return strtoll(kibibytes, NULL, 10) * 1024;
}

static void read_tally(int64_t *costs)
{
	costs[DRIVER_NS] = tally.driver_ns;
	costs[OWN_NS] += costs[THREADS_NS] - costs[DRIVER_NS] - tally.timing_ns;
	costs[IOCTLS] = tally.ioctls;
	costs[WAITS] = tally.waits;
	costs[DRM_IOCTLS] = tally.drm_ioctls;
	costs[SYSFS_OPENS] = tally.sysfs_opens;
	costs[ALLOCATIONS] = tally.allocations;
	costs[GPU_BYTES] = tally.gpu_bytes;
}

/* The slow readings come before the main thread's clocks at a start, and after them at a stop. */
void meter_start(struct meter *meter)
{
	int64_t costs[COST_COUNT] = { 0 };

	unmetered++;
	costs[RESIDENT_BYTES] = resident_bytes();
	costs[PEAK_BYTES] = bytes_in_status("VmRSS:");
	read_threads(costs);
	read_tally(costs);
	unmetered--;
	for (int i = 0; i < COST_COUNT; i++)
		meter->costs[i] -= costs[i];
	meter->costs[WALL_NS] -= read_clock(CLOCK_MONOTONIC);
	meter->costs[OWN_NS] -= read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void meter_stop(struct meter *meter)
{
	int64_t costs[COST_COUNT] = { [OWN_NS] = read_clock(CLOCK_THREAD_CPUTIME_ID) };

	costs[WALL_NS] = read_clock(CLOCK_MONOTONIC);
	unmetered++;
	read_threads(costs);
	read_tally(costs);
	costs[RESIDENT_BYTES] = resident_bytes();
	costs[PEAK_BYTES] = bytes_in_status("VmHWM:");
	unmetered--;
	for (int i = 0; i < COST_COUNT; i++)
		meter->costs[i] += costs[i];
}

void meter_prepare(void)
{
	struct meter rehearsal = { 0 };

	/* The simulator reads the description of its machine when it first sees such a path. */
	unmetered++;
	if (access("/dev/kfd", F_OK) != 0)
		err(1, "run this under hsalite-sim: cannot find /dev/kfd");
	unmetered--;

	/* The meter's own code and stack become resident. */
	meter_start(&rehearsal);
	meter_stop(&rehearsal);
}

void meter_print(const struct meter *meter, const char *figure, long operations)
{
	printf("%s operations=%ld", figure, operations);
	for (int i = 0; i < COST_COUNT; i++)
		printf(" %s=%" PRId64, cost_names[i], meter->costs[i]);
	printf("\n");
	fflush(stdout);
}
