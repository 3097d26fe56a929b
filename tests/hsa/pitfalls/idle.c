/* Waits that must sleep, although the driver has no event to give their signals. */
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsa/pitfalls/situation.h"

#define QUIET_US 300000
#define MANY_SIGNALS 10000

/* A program may change a signal for GPUs with a plain store, which only a look can find. */
#define MOST_LOOKS_PER_SECOND 350
/* ThreadSanitizer has a thread of its own, which wakes every 100 ms. */
#define SANITIZER_WAKEUPS_PER_SECOND 15

/* All threads but the caller's, which is the first, and the simulator's. */
struct census {
	unsigned threads, awake;
	unsigned long switches;
};

static unsigned long number_after(const char *text, const char *label)
{
	assert_contains(text, label);
	return strtoul(strstr(text, label) + strlen(label), NULL, 10);
}

static struct census take_census(void)
{
	struct census census = { 0 };
	glob_t files;

	assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		char *status = read_file(files.gl_pathv[i]).bytes;

		if (!strstr(status, "Name:\tsim-") &&
		    number_after(status, "\nPid:") != (unsigned long)getpid()) {
			census.threads++;
			census.awake += !strstr(status, "State:\tS");
			census.switches += number_after(status, "\nvoluntary_ctxt_switches:");
		}
		free(status);
	}
	globfree(&files);
	return census;
}

/*
 * A thread that polls either goes to sleep again and again, or is runnable when looked at, however
 * loaded the machine is.
 */
static void assert_other_threads_come_to_rest(unsigned looks_per_second)
{
	double deadline = seconds_now() + PATIENCE_SECONDS;
	unsigned others = under_sanitizer() ? SANITIZER_WAKEUPS_PER_SECOND : 0;
	unsigned long looks = (looks_per_second + others) * QUIET_US / 1000000;
	struct census before, after = take_census();

	do {
		if (seconds_now() > deadline)
			fail_test("%u threads never rest; they have slept %lu times", after.threads,
				  after.switches);
		before = after;
		usleep(QUIET_US);
		after = take_census();
	} while (before.awake || after.awake || after.switches - before.switches > looks);
	assert_true(after.threads > 0);
}

static bool count_down(hsa_signal_value_t value, void *signal)
{
	(void)value;
	hsa_signal_subtract_screlease(*(hsa_signal_t *)signal, 1);
	return false;
}

/* On AMD's runtime such a signal has no event, and a handler on it keeps a CPU busy. */
static hsa_signal_t watched_signal_for_gpus(hsa_signal_t *handlers_left)
{
	hsa_signal_t signal;

	assert_success(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
	assert_success(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_EQ, 0, count_down,
						    handlers_left));
	return signal;
}

SITUATION(a_handler_on_a_signal_without_an_event_sleeps_and_fires)
{
	struct gpu *gpu = gpu_open(0);
	hsa_signal_t handlers_left = gpu_signal(gpu, 3);
	hsa_signal_t by_host = watched_signal_for_gpus(&handlers_left);
	hsa_signal_t by_gpu = watched_signal_for_gpus(&handlers_left);
	hsa_signal_t by_pointer = watched_signal_for_gpus(&handlers_left);
	hsa_barrier_and_packet_t packet = barrier_packet((hsa_signal_t){ 0 }, by_gpu);
	volatile hsa_signal_value_t *value;

	assert_other_threads_come_to_rest(MOST_LOOKS_PER_SECOND);
	assert_int_equal(hsa_signal_load_scacquire(handlers_left), 3);
	assert_success(hsa_amd_signal_value_pointer(by_pointer, &value));
	__atomic_store_n(value, 0, __ATOMIC_RELEASE);
	wait_for(handlers_left, 2);
	hsa_signal_store_screlease(by_host, 0);
	wait_for(handlers_left, 1);
	submit(gpu->queue, &packet);
	wait_for(handlers_left, 0);
	assert_success(hsa_signal_destroy(by_pointer));
	assert_success(hsa_signal_destroy(by_host));
	assert_success(hsa_signal_destroy(by_gpu));
	gpu_close(gpu);
}

/* It has no timeout, so only a wake-up can end it. Then it lowers the signal before its own. */
static void *wait_for_zero(void *argument)
{
	const hsa_signal_t *signal = argument;

	while (hsa_signal_wait_scacquire(*signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED))
		continue;
	hsa_signal_store_screlease(signal[-1], 0);
	return NULL;
}

SITUATION(a_wait_on_the_last_of_10000_signals_sleeps)
{
	static hsa_signal_t signals[MANY_SIGNALS];
	hsa_signal_t *last = &signals[MANY_SIGNALS - 1];
	struct gpu *gpu = gpu_open(0);
	hsa_barrier_and_packet_t packet;
	pthread_t waiter;

	for (size_t i = 0; i < MANY_SIGNALS; i++)
		signals[i] = gpu_signal(gpu, 1);
	assert_int_equal(pthread_create(&waiter, NULL, wait_for_zero, last), 0);
	assert_other_threads_come_to_rest(0);
	packet = barrier_packet((hsa_signal_t){ 0 }, *last);
	submit(gpu->queue, &packet);
	wait_for(last[-1], 0);
	assert_int_equal(pthread_join(waiter, NULL), 0);
	gpu_close(gpu);
}
