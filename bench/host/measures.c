/*
 * hsa-measure takes one measure of one HSA runtime, in a fresh process, and prints a line of totals
 * for each figure. `run` repeats it and makes the table; tests/hsalite/overhead checks the counts.
 */
#include "measures.h"

#include "meter.h"
#include "wrappers.h"

#include <err.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BATCH (QUEUE_PACKETS / 2)
#define LOOKUP_PASSES 10
#define QUERIED_BUFFERS 1000
/* A prime, so that stepping by it visits every item once, in an order that no cache foresees. */
#define STRIDE 7919

const char *library;
struct client client;

/* Runs the statement for each i below the count, and prints what that cost. */
#define MEASURE_EACH(figure, count, statement)       \
	do {                                         \
		struct meter meter = { 0 };          \
		meter_start(&meter);                 \
		for (long i = 0; i < (count); i++) { \
			statement;                   \
		}                                    \
		meter_stop(&meter);                  \
		meter_print(&meter, figure, count);  \
	} while (0)

/* The benchmark's own arrays are no part of the runtime's memory, and are resident beforehand. */
static void *new_array(long count, size_t size)
{
	return memset(unmetered_allocate(count * size), 0, count * size);
}

static struct meter start(void)
{
	struct kernel_name name = kernel_name(0);
	struct code code = read_kernels(1);
	struct meter meter = { 0 };

	meter_start(&meter);
	open_runtime(library);
	client_start(&client, code, &name);
	meter_stop(&meter);
	return meter;
}

static void measure_start(long count)
{
	struct meter meter = start();

	(void)count;
	meter_print(&meter, "start", 1);
}

static void measure_init(long count)
{
	(void)count;
	MEASURE_EACH("dlopen", 1, open_runtime(library));
	MEASURE_EACH("init", 1, check(hsa.init(), "hsa_init"));
}

/* The look-ups are timed too, so that work which a runtime puts off until then is seen. */
static void measure_load(long count)
{
	struct kernel_name *names = new_array(count, sizeof(*names));
	struct code code = read_kernels(count);
	struct meter load = { 0 };

	for (long i = 0; i < count; i++)
		names[i] = kernel_name(i * STRIDE % count);
	meter_start(&load);
	hsa_executable_t executable = load_and_freeze(&client, code);
	meter_stop(&load);
	meter_print(&load, "load", 1);

	meter_start(&load);
	for (long i = 0; i < count; i++)
		find_kernel(&client, executable, &names[i]);
	meter_stop(&load);
	meter_print(&load, "load-and-look-up", 1);

	MEASURE_EACH("look-up", LOOKUP_PASSES * count,
		     find_kernel(&client, executable, &names[i % count]));
}

static void measure_signals(long count)
{
	hsa_signal_t *signals = new_array(count, sizeof(*signals));

	MEASURE_EACH("signal-create", count, CALL(signal_create, 1, 0, NULL, &signals[i]));
	MEASURE_EACH("signal-destroy", count, CALL(signal_destroy, signals[i]));
}

static void measure_values(long count)
{
	MEASURE_EACH("signal-load", 100 * count, hsa.signal_load_scacquire(client.done));
	MEASURE_EACH("signal-store", count, hsa.signal_store_screlease(client.done, i));
}

static char *small_buffer(void)
{
	return allocate(&client, client.host_pool, SMALL_BUFFER_BYTES);
}

static void measure_reuse(long count)
{
	MEASURE_EACH("allocate-and-free", count, CALL(amd_memory_pool_free, small_buffer()));
}

static void measure_buffers(long count)
{
	char **buffers = new_array(count, sizeof(*buffers));

	MEASURE_EACH("allocate", count, buffers[i] = small_buffer());
	MEASURE_EACH("free", count, CALL(amd_memory_pool_free, buffers[i]));
}

static void query_pointer(char *buffer)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	CALL(amd_pointer_info, buffer + SMALL_BUFFER_BYTES / 2, &info, NULL, NULL, NULL);
	if (info.agentBaseAddress != buffer)
		errx(1, "hsa_amd_pointer_info finds %p, not %p", info.agentBaseAddress, buffer);
}

static void measure_pointers(long count)
{
	char *buffers[QUERIED_BUFFERS];

	for (int i = 0; i < QUERIED_BUFFERS; i++)
		buffers[i] = small_buffer();
	MEASURE_EACH("pointer-info", count, query_pointer(buffers[i * STRIDE % QUERIED_BUFFERS]));
}

/* The host's share of a dispatch: the meter stands still while the simulated GPU catches up. */
static void dispatch_batch(struct meter *meter, const hsa_signal_t *signals)
{
	meter_start(meter);
	for (int i = 0; i < BATCH; i++)
		dispatch(&client, signals[i]);
	meter_stop(meter);
	for (int i = 0; i < BATCH; i++)
		while (hsa.signal_load_scacquire(signals[i]) != 0)
			usleep(100);
	meter_start(meter);
	for (int i = 0; i < BATCH; i++)
		wait_until_done(signals[i], HSA_WAIT_STATE_BLOCKED);
	meter_stop(meter);
}

static void measure_dispatch(long count)
{
	struct meter meter = { 0 };
	hsa_signal_t signals[BATCH];
	long done;

	for (int i = 0; i < BATCH; i++)
		CALL(signal_create, 1, 0, NULL, &signals[i]);
	for (done = 0; done < count; done += BATCH)
		dispatch_batch(&meter, signals);
	meter_print(&meter, "dispatch", done);
}

static void round_trip(void)
{
	dispatch(&client, client.done);
	wait_until_done(client.done, HSA_WAIT_STATE_ACTIVE);
}

static int compare_times(const void *left, const void *right)
{
	const int64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* The median, since one trip in which a thread loses its CPU outweighs a thousand others. */
static void measure_round_trip(long count)
{
	int64_t *times = new_array(count, sizeof(*times));
	struct meter meter = { 0 };

	/* Two threads that spin for each other on one CPU would time the scheduler. */
	meter_take_own_cpu();
	for (long i = 0; i < count; i++) {
		times[i] = -read_clock(CLOCK_MONOTONIC);
		round_trip();
		times[i] += read_clock(CLOCK_MONOTONIC);
	}
	qsort(times, count, sizeof(*times), compare_times);
	meter.costs[WALL_NS] = times[count / 2];
	meter_print(&meter, "round-trip", 1);
}

static bool post(hsa_signal_value_t value, void *semaphore)
{
	(void)value;
	sem_post(semaphore);
	return false;
}

static void measure_idle(long milliseconds)
{
	static sem_t handled;
	hsa_signal_t signal;

	sem_init(&handled, 0, 0);
	CALL(signal_create, 1, 0, NULL, &signal);
	CALL(amd_signal_async_handler, signal, HSA_SIGNAL_CONDITION_EQ, 0, post, &handled);
	usleep(SETTLING_MICROSECONDS);
	MEASURE_EACH("idle", 1, usleep(milliseconds * 1000));
	/* The handler was waiting all along, and its thread shows that the meter sees a wake-up. */
	MEASURE_EACH("handler", 1, hsa.signal_store_screlease(signal, 0); sem_wait(&handled);
		     usleep(SETTLING_MICROSECONDS));
}

struct measure {
	const char *name;
	void (*take)(long count);
	long usual_count;
	const char *summary;
};

/* These open the runtime themselves. */
static const struct measure from_scratch[] = {
	{ "start", measure_start, 1, "from dlopen to the first completed dispatch" },
	{ "init", measure_init, 1, "dlopen, then hsa_init" },
	{ "hip-start", measure_hip_start, 1, "from dlopen to the end of HIP's first kernel" },
	{ "hip-launch", measure_hip_launch, 5000, "launch COUNT kernels through HIP" },
	{ "hip-memory", measure_hip_memory, 4000, "hipFree and hipMalloc, COUNT times" },
	{ "rocblas", measure_rocblas, 1, "from dlopen to the end of rocBLAS's first SGEMM" },
	{ 0 },
};

static const struct measure after_a_start[] = {
	{ "load", measure_load, 2000, "load an object with COUNT kernels, and look each one up" },
	{ "signals", measure_signals, 10000, "create COUNT signals, then destroy them" },
	{ "values", measure_values, 10000, "load a signal's value, and store it COUNT times" },
	{ "reuse", measure_reuse, 2000, "allocate, map and free 4 KiB, COUNT times" },
	{ "buffers", measure_buffers, 1000, "allocate and map COUNT buffers, then free them" },
	{ "pointers", measure_pointers, 100000, "ask for pointer info COUNT times" },
	{ "dispatch", measure_dispatch, 5120, "submit COUNT packets, and wait once they are done" },
	{ "round-trip", measure_round_trip, 500, "submit a packet and spin for it, COUNT times" },
	{ "waiters", measure_waiters, 3, "let 64 threads wait for a kernel each, COUNT times" },
	{ "idle", measure_idle, 1000, "sleep for COUNT ms with a queue and a handler" },
	{ 0 },
};

static const struct measure *find_measure(const struct measure *measure, const char *name)
{
	while (measure->name && strcmp(measure->name, name) != 0)
		measure++;
	return measure->name ? measure : NULL;
}

static void list_measures(const struct measure *measure)
{
	for (; measure->name; measure++)
		fprintf(stderr, "  %-12s%s\n", measure->name, measure->summary);
}

static int usage(void)
{
	fprintf(stderr, "Usage: hsalite-sim -- hsa-measure LIBRARY MEASURE [COUNT]\n\n");
	list_measures(from_scratch);
	list_measures(after_a_start);
	return 2;
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4)
		return usage();

	const struct measure *later = find_measure(after_a_start, argv[2]);
	const struct measure *measure = later ? later : find_measure(from_scratch, argv[2]);

	if (!measure)
		return usage();

	char *rest = NULL;
	long count = argc == 4 ? strtol(argv[3], &rest, 10) : measure->usual_count;

	if (rest && (*rest || count < 1 || count > 10000000))
		return usage();
	library = argv[1];
	meter_prepare();
	if (later)
		start();
	measure->take(count);
	return 0;
}
