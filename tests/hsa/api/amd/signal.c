/* Waits on several signals, signals without interrupts, and the thread that runs handlers. */
#include <dlfcn.h>

#include "hsa/api/amd/groups.h"

#define SIGNALS 3

struct wait_set {
	hsa_signal_t signals[SIGNALS];
	hsa_signal_condition_t conditions[SIGNALS];
	hsa_signal_value_t values[SIGNALS];
};

/* Each signal is at 5, and meets its condition at 4. */
static struct wait_set unmet_set(struct gpu *gpu)
{
	return (struct wait_set){
		.signals = { gpu_signal(gpu, 5), gpu_signal(gpu, 5), gpu_signal(gpu, 5) },
		.conditions = { HSA_SIGNAL_CONDITION_EQ, HSA_SIGNAL_CONDITION_NE,
				HSA_SIGNAL_CONDITION_LT },
		.values = { 4, 5, 5 },
	};
}

static uint32_t wait_with(__typeof__(hsa_amd_signal_wait_any) *wait, struct wait_set *set,
			  double seconds, hsa_signal_value_t *seen)
{
	double start = seconds_now();
	uint32_t result = wait(SIGNALS, set->signals, set->conditions, set->values,
			       ticks_from_seconds(seconds), HSA_WAIT_STATE_BLOCKED, seen);

	assert_true(seconds_now() - start < PATIENCE_SECONDS);
	return result;
}

static void wait_any_returns_the_signal_that_the_host_or_the_gpu_changed(void **state)
{
	struct gpu *gpu = *state;
	struct wait_set set = unmet_set(gpu);
	struct later later = { .update = hsa_signal_store_screlease,
			       .signal = set.signals[1],
			       .value = 9 };
	hsa_barrier_and_packet_t barrier = barrier_packet(gpu_signal(gpu, 1), set.signals[2]);
	hsa_signal_value_t seen;

	assert_int_equal(wait_with(hsa_amd_signal_wait_any, &set, 0.01, &seen), UINT32_MAX);
	start_later(&later);
	assert_int_equal(wait_with(hsa_amd_signal_wait_any, &set, PATIENCE_SECONDS, &seen), 1);
	finish_later(&later);
	assert_int_equal(seen, 9);

	hsa_signal_store_relaxed(set.signals[1], 5);
	submit(gpu->queue, &barrier);
	later.signal = barrier.dep_signal[0];
	later.value = 0;
	start_later(&later);
	assert_int_equal(wait_with(hsa_amd_signal_wait_any, &set, PATIENCE_SECONDS, &seen), 2);
	finish_later(&later);
	assert_int_equal(seen, 4);
}

/* Looked up by name, so that this program still starts on ROCr. */
static void wait_all_returns_once_every_condition_has_held(void **state)
{
	struct wait_set set = unmet_set(*state);
	struct later later = { .update = hsa_signal_store_screlease,
			       .signal = set.signals[2],
			       .value = -1 };
	const hsa_signal_value_t expected[SIGNALS] = { 4, 6, -1 };
	hsa_signal_value_t seen[SIGNALS];

	skip_on_rocr("the function is newer than ROCr 6.3.3");
	__typeof__(hsa_amd_signal_wait_all) *wait_all =
		dlsym(RTLD_DEFAULT, "hsa_amd_signal_wait_all");

	if (!wait_all)
		fail_test("%s", dlerror());
	hsa_signal_store_relaxed(set.signals[0], expected[0]);
	hsa_signal_store_relaxed(set.signals[1], expected[1]);
	assert_int_equal(wait_with(wait_all, &set, 0.01, seen), UINT32_MAX);
	start_later(&later);
	assert_int_equal(wait_with(wait_all, &set, PATIENCE_SECONDS, seen), 0);
	finish_later(&later);
	assert_memory_equal(seen, expected, sizeof(expected));
}

static void a_gpu_only_signal_has_a_value_pointer_and_can_be_awaited(void **state)
{
	struct gpu *gpu = *state;
	volatile hsa_signal_value_t *value;
	hsa_signal_t signal;

	assert_success(hsa_amd_signal_create(7, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
	assert_success(hsa_amd_signal_value_pointer(signal, &value));
	assert_int_equal(*value, 7);
	__atomic_store_n(value, 1, __ATOMIC_RELEASE);
	assert_int_equal(hsa_signal_load_scacquire(signal), 1);

	hsa_barrier_and_packet_t barrier = barrier_packet(gpu_signal(gpu, 1), signal);
	struct later later = { .update = hsa_signal_store_screlease,
			       .signal = barrier.dep_signal[0] };

	submit(gpu->queue, &barrier);
	start_later(&later);
	wait_for(signal, 0);
	finish_later(&later);
	assert_error(hsa_amd_signal_value_pointer(signal, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_signal_value_pointer(barrier.dep_signal[0], &value), INVALID_ARGUMENT);
	assert_success(hsa_signal_destroy(signal));
}

static void count_down(void *signal)
{
	hsa_signal_subtract_screlease((hsa_signal_t){ (uintptr_t)signal }, 1);
}

static bool count_down_once(hsa_signal_value_t value, void *signal)
{
	(void)value;
	count_down(signal);
	return false;
}

static void an_async_function_runs_once(void **state)
{
	hsa_signal_t calls = gpu_signal(*state, 1);

	assert_success(hsa_amd_async_function(count_down, (void *)calls.handle));
	wait_for(calls, 0);
	assert_stays_at(calls, 0);
	assert_error(hsa_amd_async_function(NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_signal_async_handler(calls, HSA_SIGNAL_CONDITION_EQ, 0, NULL, NULL),
		     INVALID_ARGUMENT);
}

static void hundreds_of_handlers_each_run_once(void **state)
{
	struct gpu *gpu = *state;
	hsa_signal_t signals[150];
	hsa_signal_t remaining = gpu_signal(gpu, 2 * COUNT_OF(signals));

	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		signals[i] = gpu_signal(gpu, 1);
		for (int twice = 0; twice < 2; twice++)
			assert_success(hsa_amd_signal_async_handler(
				signals[i], HSA_SIGNAL_CONDITION_LT, 1, count_down_once,
				(void *)remaining.handle));
	}
	for (size_t i = 0; i < COUNT_OF(signals); i++) {
		hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, signals[i]);

		submit(gpu->queue, &barrier);
	}
	wait_for(remaining, 0);
	assert_stays_at(remaining, 0);
}

struct relay {
	hsa_signal_t awaited;
	hsa_signal_t done;
};

/* Does what HIP's handlers do: waits, and registers another handler. */
static bool wait_and_register(hsa_signal_value_t value, void *data)
{
	const struct relay *relay = data;

	(void)value;
	while (hsa_signal_wait_scacquire(relay->awaited, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					 HSA_WAIT_STATE_BLOCKED) != 0)
		continue;
	hsa_amd_signal_async_handler(relay->awaited, HSA_SIGNAL_CONDITION_EQ, 0, count_down_once,
				     (void *)relay->done.handle);
	return false;
}

static void a_handler_may_call_back_into_the_runtime(void **state)
{
	struct gpu *gpu = *state;
	struct relay relay = { gpu_signal(gpu, 1), gpu_signal(gpu, 1) };
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, relay.awaited);

	assert_success(hsa_amd_signal_async_handler(gpu_signal(gpu, 0), HSA_SIGNAL_CONDITION_EQ, 0,
						    wait_and_register, &relay));
	assert_stays_at(relay.done, 1);
	submit(gpu->queue, &barrier);
	wait_for(relay.done, 0);
}

static void a_handler_keeps_a_destroyed_signal_alive(void **state)
{
	struct gpu *gpu = *state;
	hsa_barrier_and_packet_t barrier = barrier_packet(gpu_signal(gpu, 1), gpu_signal(gpu, 1));
	hsa_signal_t done = gpu_signal(gpu, 1);

	assert_success(hsa_amd_signal_async_handler(barrier.completion_signal,
						    HSA_SIGNAL_CONDITION_EQ, 0, count_down_once,
						    (void *)done.handle));
	submit(gpu->queue, &barrier);
	gpu_release(gpu, barrier.completion_signal.handle);
	hsa_signal_t newer = gpu_signal(gpu, 5);

	hsa_signal_store_screlease(barrier.dep_signal[0], 0);
	wait_for(done, 0);
	assert_int_equal(hsa_signal_load_relaxed(newer), 5);
}

int signal_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(wait_any_returns_the_signal_that_the_host_or_the_gpu_changed),
		gpu_test(wait_all_returns_once_every_condition_has_held),
		gpu_test(a_gpu_only_signal_has_a_value_pointer_and_can_be_awaited),
		gpu_test(an_async_function_runs_once),
		gpu_test(hundreds_of_handlers_each_run_once),
		gpu_test(a_handler_may_call_back_into_the_runtime),
		gpu_test(a_handler_keeps_a_destroyed_signal_alive),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
