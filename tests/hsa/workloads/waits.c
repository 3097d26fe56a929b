/* Sleepers, interrupts and handlers cost only those who have a use for them. */
#include <hsa/amd_hsa_signal.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hsa/workloads/workload.h"

#define SLEEPERS 8
#define CHANGES 100
#define INTERRUPT "an interrupt sets event"

static void sleep_until(hsa_signal_t signal, hsa_signal_value_t value)
{
	while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, value, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED) != value)
		;
}

static void let_threads_fall_asleep(void)
{
	usleep((useconds_t)(LATER_SECONDS * 1e6));
}

/* Sleepers */

struct sleeper {
	pthread_t thread;
	hsa_signal_t signal;
	struct rusage usage;
};

static void *sleep_and_count(void *data)
{
	struct sleeper *sleeper = data;

	sleep_until(sleeper->signal, 0);
	getrusage(RUSAGE_THREAD, &sleeper->usage);
	return NULL;
}

static void start_sleeper(struct gpu *gpu, struct sleeper *sleeper, void *(*body)(void *))
{
	sleeper->signal = gpu_signal(gpu, 1);
	assert_int_equal(pthread_create(&sleeper->thread, NULL, body, sleeper), 0);
}

static void wake_sleeper(const struct sleeper *sleeper)
{
	hsa_signal_store_screlease(sleeper->signal, 0);
	assert_int_equal(pthread_join(sleeper->thread, NULL), 0);
}

/* Every change has a sleeper of its own, so that the runtime cannot do without waking somebody. */
static void change_other_signals(struct gpu *gpu, bool by_gpu)
{
	struct sleeper sleepers[SLEEPERS], busy;
	long wake_ups = 0;

	check_queue_works(gpu);
	for (size_t i = 0; i < SLEEPERS; i++)
		start_sleeper(gpu, &sleepers[i], sleep_and_count);
	let_threads_fall_asleep();
	for (int i = 0; i < CHANGES; i++) {
		start_sleeper(gpu, &busy, sleep_and_count);
		usleep(500);
		if (by_gpu) {
			hsa_barrier_and_packet_t packet = barrier_packet(NO_SIGNAL, busy.signal);

			submit(gpu->queue, &packet);
			assert_int_equal(pthread_join(busy.thread, NULL), 0);
		} else {
			wake_sleeper(&busy);
		}
	}
	for (size_t i = 0; i < SLEEPERS; i++) {
		wake_sleeper(&sleepers[i]);
		wake_ups += sleepers[i].usage.ru_nvcsw;
	}
	/* Falling asleep and being woken at the end take each of them a few. */
	assert_in_range(wake_ups, 1, SLEEPERS * 8);
}

WORKLOAD(sleepers_stay_asleep_while_the_host_changes_other_signals)
{
	change_other_signals(gpu, false);
}

WORKLOAD(sleepers_stay_asleep_while_a_gpu_changes_other_signals)
{
	change_other_signals(gpu, true);
}

/* A wait need not be a cancellation point, so this one ends now and then. */
static void *wait_until_cancelled(void *data)
{
	const struct sleeper *sleeper = data;
	uint64_t frequency;

	hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
	for (;;) {
		hsa_signal_wait_scacquire(sleeper->signal, HSA_SIGNAL_CONDITION_EQ, 0,
					  frequency / 100, HSA_WAIT_STATE_BLOCKED);
		pthread_testcancel();
	}
	return NULL;
}

static void cancel_waiters(struct gpu *gpu)
{
	for (int round = 0; round < 8; round++) {
		struct sleeper cancelled[3], survivor;
		hsa_barrier_and_packet_t packet;

		for (size_t i = 0; i < COUNT_OF(cancelled); i++)
			start_sleeper(gpu, &cancelled[i], wait_until_cancelled);
		usleep(5000);
		start_sleeper(gpu, &survivor, sleep_and_count);
		usleep(10000);
		for (size_t i = 0; i < COUNT_OF(cancelled); i++) {
			void *result;

			assert_int_equal(pthread_cancel(cancelled[i].thread), 0);
			assert_int_equal(pthread_join(cancelled[i].thread, &result), 0);
			assert_ptr_equal(result, PTHREAD_CANCELED);
			/*
			 * This would find a waiter that is still listed, on a stack that is gone.
			 */
			hsa_signal_store_screlease(cancelled[i].signal, 0);
		}
		packet = barrier_packet(NO_SIGNAL, survivor.signal);
		submit(gpu->queue, &packet);
		assert_int_equal(pthread_join(survivor.thread, NULL), 0);
	}
}

WORKLOAD(a_cancelled_waiter_harms_no_other)
{
	cancel_waiters(gpu);
}

WORKLOAD(without_event_ages_a_cancelled_waiter_harms_no_other)
{
	cancel_waiters(gpu);
}

/* Interrupts */

/* The simulator handles an interrupt after the completion, but before it takes another ioctl. */
static void let_interrupts_arrive(const struct gpu *gpu)
{
	free_vram(gpu);
}

static size_t interrupts_to_complete(struct gpu *gpu, hsa_signal_t signal)
{
	hsa_barrier_and_packet_t packet = barrier_packet(NO_SIGNAL, signal);
	size_t mark;

	hsa_signal_store_relaxed(signal, 1);
	let_interrupts_arrive(gpu);
	mark = log_mark();
	submit(gpu->queue, &packet);
	wait_for(signal, 0);
	let_interrupts_arrive(gpu);
	return log_count(mark, INTERRUPT);
}

static void check_raises_no_interrupt(struct gpu *gpu, hsa_signal_t signal)
{
	volatile hsa_signal_value_t *value;

	assert_int_equal(((const amd_signal_t *)signal.handle)->event_mailbox_ptr, 0);
	assert_success(hsa_amd_signal_value_pointer(signal, &value));
	*value = 42;
	assert_int_equal(hsa_signal_load_scacquire(signal), 42);

	/* The runtime's own first packets raise interrupts, so those have to be over. */
	check_queue_works(gpu);
	assert_int_equal(interrupts_to_complete(gpu, signal), 0);
	assert_int_not_equal(interrupts_to_complete(gpu, gpu_signal(gpu, 0)), 0);
	assert_success(hsa_signal_destroy(signal));
}

WORKLOAD(a_gpu_only_signal_raises_no_interrupt)
{
	hsa_signal_t signal;

	assert_success(hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
	check_raises_no_interrupt(gpu, signal);
}

WORKLOAD(a_signal_that_only_gpus_consume_raises_no_interrupt)
{
	hsa_signal_t signal;

	assert_success(hsa_signal_create(0, 1, &gpu->agent, &signal));
	check_raises_no_interrupt(gpu, signal);
}

/* Handlers */

struct spawning {
	pid_t child;
	int error;
	hsa_signal_t done;
};

static bool spawn_a_child(hsa_signal_value_t value, void *data)
{
	struct spawning *spawning = data;
	char program[] = "sleep", seconds[] = "10";
	char *const words[] = { program, seconds, NULL };

	(void)value;
	spawning->error = posix_spawnp(&spawning->child, words[0], NULL, NULL, words, environ);
	hsa_signal_store_screlease(spawning->done, 0);
	return false;
}

WORKLOAD(a_child_of_a_handler_can_be_ended_by_a_signal)
{
	const int numbers[] = { SIGTERM, SIGUSR1, SIGALRM };

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		struct spawning spawning = { .done = gpu_signal(gpu, 1) };
		int status;

		assert_success(hsa_amd_signal_async_handler(
			gpu_signal(gpu, 0), HSA_SIGNAL_CONDITION_EQ, 0, spawn_a_child, &spawning));
		wait_for(spawning.done, 0);
		assert_int_equal(spawning.error, 0);
		assert_int_equal(kill(spawning.child, numbers[i]), 0);
		assert_int_equal(waitpid(spawning.child, &status, 0), spawning.child);
		assert_true(WIFSIGNALED(status) && WTERMSIG(status) == numbers[i]);
	}
}

static sem_t handled;

static bool post_handled(hsa_signal_value_t value, void *data)
{
	(void)value;
	(void)data;
	sem_post(&handled);
	return false;
}

/* Fires so many handlers, newest first, and waits after each batch of them. */
static double cost_of_a_handler(struct gpu *gpu, size_t count, size_t batch)
{
	const struct resource *mark = gpu->resources;
	hsa_signal_t *signals = calloc(count, sizeof(*signals));
	double start, cost;

	assert_non_null(signals);
	assert_int_equal(sem_init(&handled, 0, 0), 0);
	for (size_t i = 0; i < count; i++)
		signals[i] = gpu_signal(gpu, 1);

	start = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
	for (size_t i = 0; i < count; i++)
		assert_success(hsa_amd_signal_async_handler(signals[i], HSA_SIGNAL_CONDITION_EQ, 0,
							    post_handled, NULL));
	for (size_t fired = 0; fired < count; fired += batch) {
		for (size_t i = 0; i < batch; i++)
			hsa_signal_store_screlease(signals[count - 1 - fired - i], 0);
		for (size_t i = 0; i < batch; i++)
			assert_int_equal(sem_wait(&handled), 0);
	}
	cost = (cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - start) / (double)count;

	gpu_release_since(gpu, mark);
	free(signals);
	return cost;
}

static double cost_in_two_batches(struct gpu *gpu, size_t count)
{
	return cost_of_a_handler(gpu, count, count / 2);
}

static double cost_one_by_one(struct gpu *gpu, size_t count)
{
	return cost_of_a_handler(gpu, count, 1);
}

WORKLOAD(a_handler_costs_the_same_among_ten_times_as_many_that_fire_together)
{
	assert_cost_is_level(gpu, cost_in_two_batches, 10000);
}

WORKLOAD(a_handler_costs_the_same_among_ten_times_as_many_that_fire_in_turn)
{
	assert_cost_is_level(gpu, cost_one_by_one, 2000);
}

/* A scratch request and a handler make the runtime's own threads sleep too. */
WORKLOAD(every_sleep_passes_an_event_age)
{
	struct sleeper sleeper;

	sem_init(&handled, 0, 0);
	start_sleeper(gpu, &sleeper, sleep_and_count);
	assert_success(hsa_amd_signal_async_handler(sleeper.signal, HSA_SIGNAL_CONDITION_EQ, 0,
						    post_handled, NULL));
	run_with_scratch(gpu, gpu->queue, load_scratch_kernel(gpu), 1024);
	let_threads_fall_asleep();
	wake_sleeper(&sleeper);
	sem_wait(&handled);
	assert_true(log_count(0, "WAIT_EVENTS") > 0);
	assert_int_equal(log_count(0, "passes no age"), 0);
}

static hsa_signal_t alarms;

static void count_alarm(int number)
{
	(void)number;
	/* NOLINTNEXTLINE(bugprone-signal-handler): that it is safe is what the test shows. */
	hsa_signal_add_screlease(alarms, 1);
}

/* The waits are so short that many alarms arrive while the thread is inside the runtime. */
WORKLOAD(a_posix_signals_handler_may_change_the_signal_that_its_thread_waits_for)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1 };
	struct itimerspec often = { { 0, 210000 }, { 0, 210000 } };
	timer_t timer;

	/* Without an event, since the simulator's own calls are not safe in a handler. */
	assert_success(hsa_signal_create(0, 1, &gpu->agent, &alarms));
	signal(SIGUSR1, count_alarm);
	assert_int_equal(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
	assert_int_equal(timer_settime(timer, 0, &often, NULL), 0);
	for (hsa_signal_value_t seen = 0, next; seen < 2000; seen = next) {
		next = hsa_signal_wait_scacquire(alarms, HSA_SIGNAL_CONDITION_NE, seen, UINT64_MAX,
						 HSA_WAIT_STATE_BLOCKED);
		assert_true(next >= seen);
	}
	signal(SIGUSR1, SIG_IGN);
	timer_delete(timer);
	assert_success(hsa_signal_destroy(alarms));
}

static void *wait_a_while(void *data)
{
	const struct sleeper *sleeper = data;
	uint64_t ticks_per_second;

	hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_second);
	hsa_signal_wait_scacquire(sleeper->signal, HSA_SIGNAL_CONDITION_EQ, 0,
				  (uint64_t)(3 * LATER_SECONDS * (double)ticks_per_second),
				  HSA_WAIT_STATE_BLOCKED);
	return NULL;
}

/* That is the program's mistake, but the signals that come after it must not pay for it. */
WORKLOAD(a_signal_that_is_destroyed_under_a_wait_harms_no_later_one)
{
	struct sleeper careless, later;

	assert_success(hsa_signal_create(1, 0, NULL, &careless.signal));
	assert_int_equal(pthread_create(&careless.thread, NULL, wait_a_while, &careless), 0);
	let_threads_fall_asleep();
	assert_success(hsa_signal_destroy(careless.signal));
	start_sleeper(gpu, &later, sleep_and_count);
	assert_int_equal(pthread_join(careless.thread, NULL), 0);
	wake_sleeper(&later);
}
