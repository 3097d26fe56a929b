/* Waiters sleep and are woken, by the host and by the GPU, and handlers are called. */
#include <pthread.h>
#include <time.h>

#include "hsa/api/standard/groups.h"

static double thread_cpu_seconds(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void check_sleep(hsa_signal_t cleared_later, hsa_signal_t awaited)
{
	struct later later = { .update = hsa_signal_store_screlease, .signal = cleared_later };

	start_later(&later);
	double before = thread_cpu_seconds();

	wait_for(awaited, 0);
	double used = thread_cpu_seconds() - before;

	finish_later(&later);
	assert_true(used < LATER_SECONDS / 10);
}

static void a_waiter_sleeps_until_another_thread_stores(void **state)
{
	hsa_signal_t signal = gpu_signal(*state, 1);

	check_sleep(signal, signal);
}

static void a_waiter_sleeps_until_the_gpu_completes(void **state)
{
	struct gpu *gpu = *state;
	hsa_barrier_and_packet_t barrier = barrier_packet(gpu_signal(gpu, 1), gpu_signal(gpu, 1));

	submit(gpu->queue, &barrier);
	check_sleep(barrier.dep_signal[0], barrier.completion_signal);
}

static void a_wait_that_times_out_returns_the_current_value(void **state)
{
	const hsa_wait_state_t ways[] = { HSA_WAIT_STATE_BLOCKED, HSA_WAIT_STATE_ACTIVE };
	const double timeout = 0.02;
	hsa_signal_t signal = gpu_signal(*state, 7);

	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		double start = seconds_now();

		assert_int_equal(hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0,
							   ticks_from_seconds(timeout), ways[i]),
				 7);
		assert_true(seconds_now() - start > timeout / 2);
		assert_true(seconds_now() - start < PATIENCE_SECONDS);
	}
}

struct waiter {
	pthread_t thread;
	hsa_signal_t start;
	hsa_signal_t remaining;
};

static void *wait_then_report(void *data)
{
	const struct waiter *waiter = data;

	while (hsa_signal_wait_scacquire(waiter->start, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED) != 0)
		continue;
	hsa_signal_subtract_screlease(waiter->remaining, 1);
	return NULL;
}

static void one_completion_wakes_every_waiter(void **state)
{
	struct gpu *gpu = *state;
	struct waiter waiters[4];
	hsa_signal_t remaining = gpu_signal(gpu, COUNT_OF(waiters));
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, gpu_signal(gpu, 1));

	for (size_t i = 0; i < COUNT_OF(waiters); i++) {
		waiters[i] = (struct waiter){ .start = barrier.completion_signal,
					      .remaining = remaining };
		assert_int_equal(
			pthread_create(&waiters[i].thread, NULL, wait_then_report, &waiters[i]), 0);
	}
	assert_stays_at(remaining, COUNT_OF(waiters));
	submit(gpu->queue, &barrier);
	wait_for(remaining, 0);
	for (size_t i = 0; i < COUNT_OF(waiters); i++)
		assert_int_equal(pthread_join(waiters[i].thread, NULL), 0);
}

struct handler_log {
	hsa_signal_t calls;
	hsa_signal_t rearm; /* if set, goes back to 1 and the handler stays until its third call */
	hsa_signal_value_t value;
	pthread_t thread;
};

static bool log_call(hsa_signal_value_t value, void *data)
{
	struct handler_log *log = data;
	bool stay = log->rearm.handle && hsa_signal_load_relaxed(log->calls) < 2;

	log->value = value;
	log->thread = pthread_self();
	if (log->rearm.handle)
		hsa_signal_store_screlease(log->rearm, 1);
	hsa_signal_add_screlease(log->calls, 1);
	return stay;
}

static void a_handler_runs_on_another_thread_when_a_kernel_ends(void **state)
{
	struct gpu *gpu = *state;
	struct handler_log log = { .calls = gpu_signal(gpu, 0) };
	const uint32_t *in = noise_words(gpu, 1);
	uint32_t *out = noise_words(gpu, 1);
	hsa_kernel_dispatch_packet_t packet = map_packet(gpu, load_step(gpu), out, in, 1);

	packet.completion_signal = gpu_signal(gpu, 5);
	assert_success(hsa_amd_signal_async_handler(packet.completion_signal,
						    HSA_SIGNAL_CONDITION_LT, 5, log_call, &log));
	assert_stays_at(log.calls, 0);
	submit(gpu->queue, &packet);
	wait_for(log.calls, 1);
	assert_int_equal(log.value, 4);
	assert_false(pthread_equal(log.thread, pthread_self()));
	assert_stepped(out, in, 1);
	assert_stays_at(log.calls, 1);
}

static void a_handler_runs_when_its_condition_already_holds(void **state)
{
	struct handler_log log = { .calls = gpu_signal(*state, 0) };

	assert_success(hsa_amd_signal_async_handler(gpu_signal(*state, -3), HSA_SIGNAL_CONDITION_NE,
						    0, log_call, &log));
	wait_for(log.calls, 1);
	assert_int_equal(log.value, -3);
}

static void a_handler_stays_for_as_long_as_it_returns_true(void **state)
{
	struct handler_log log = { .calls = gpu_signal(*state, 0), .rearm = gpu_signal(*state, 1) };

	assert_success(hsa_amd_signal_async_handler(log.rearm, HSA_SIGNAL_CONDITION_EQ, 0, log_call,
						    &log));
	for (int call = 1; call <= 3; call++) {
		hsa_signal_store_screlease(log.rearm, 0);
		wait_for(log.calls, call);
	}
	hsa_signal_store_screlease(log.rearm, 0);
	assert_stays_at(log.calls, 3);
}

int signal_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_waiter_sleeps_until_another_thread_stores),
		gpu_test(a_waiter_sleeps_until_the_gpu_completes),
		gpu_test(a_wait_that_times_out_returns_the_current_value),
		gpu_test(one_completion_wakes_every_waiter),
		gpu_test(a_handler_runs_on_another_thread_when_a_kernel_ends),
		gpu_test(a_handler_runs_when_its_condition_already_holds),
		gpu_test(a_handler_stays_for_as_long_as_it_returns_true),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
