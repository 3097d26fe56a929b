/* Every operation on a signal in every memory order, and signal groups. */
#include <hsa/amd_hsa_signal.h>
#include <pthread.h>

#include "hsa/api/core/groups.h"

/* Both use all 64 bits, and share some. */
#define FIRST ((hsa_signal_value_t)0x123456789abcdef0)
#define SECOND ((hsa_signal_value_t) - 0x0ff00ff00ff00ff1)

typedef void update_function(hsa_signal_t signal, hsa_signal_value_t value);

static void loads_see_every_kind_of_store(void **state)
{
	update_function *const stores[] = { hsa_signal_store_relaxed, hsa_signal_store_screlease,
					    hsa_signal_store_release,
					    hsa_signal_silent_store_relaxed,
					    hsa_signal_silent_store_screlease };
	hsa_signal_t signal = gpu_signal(*state, FIRST);

	assert_int_equal(hsa_signal_load_relaxed(signal), FIRST);
	for (int i = 0; i < (int)COUNT_OF(stores); i++) {
		stores[i](signal, SECOND + i);
		assert_int_equal(hsa_signal_load_relaxed(signal), SECOND + i);
		assert_int_equal(hsa_signal_load_scacquire(signal), SECOND + i);
		assert_int_equal(hsa_signal_load_acquire(signal), SECOND + i);
	}
}

static const struct {
	update_function *functions[ORDER_COUNT];
	hsa_signal_value_t result;
} updates[] = {
	{ IN_EVERY_ORDER(hsa_signal_add), FIRST + SECOND },
	{ IN_EVERY_ORDER(hsa_signal_subtract), FIRST - SECOND },
	{ IN_EVERY_ORDER(hsa_signal_and), (FIRST & SECOND) },
	{ IN_EVERY_ORDER(hsa_signal_or), FIRST | SECOND },
	{ IN_EVERY_ORDER(hsa_signal_xor), FIRST ^ SECOND },
};

static void arithmetic_and_logic_work_in_every_order(void **state)
{
	for (size_t i = 0; i < COUNT_OF(updates); i++) {
		for (size_t order = 0; order < ORDER_COUNT; order++) {
			hsa_signal_t signal = gpu_signal(*state, FIRST);

			updates[i].functions[order](signal, SECOND);
			assert_int_equal(hsa_signal_load_relaxed(signal), updates[i].result);
		}
	}
}

static void exchange_and_cas_return_the_old_value(void **state)
{
	__typeof__(hsa_signal_exchange_relaxed) *const exchange[] =
		IN_EVERY_ORDER(hsa_signal_exchange);
	__typeof__(hsa_signal_cas_relaxed) *const cas[] = IN_EVERY_ORDER(hsa_signal_cas);
	hsa_signal_t signal = gpu_signal(*state, FIRST);

	for (size_t order = 0; order < ORDER_COUNT; order++) {
		assert_int_equal(exchange[order](signal, SECOND), FIRST);
		assert_int_equal(cas[order](signal, FIRST, 0), SECOND);
		assert_int_equal(cas[order](signal, SECOND, FIRST), SECOND);
		assert_int_equal(hsa_signal_load_relaxed(signal), FIRST);
	}
}

static void each_condition_compares_signed_values(void **state)
{
	__typeof__(hsa_signal_wait_relaxed) *const waits[] = { hsa_signal_wait_relaxed,
							       hsa_signal_wait_scacquire,
							       hsa_signal_wait_acquire };
	const hsa_signal_value_t value = -5;
	const double timeout = 0.01;
	const struct {
		hsa_signal_condition_t condition;
		hsa_signal_value_t met_by;
		hsa_signal_value_t missed_by;
	} cases[] = {
		{ HSA_SIGNAL_CONDITION_EQ, value, (uint32_t)value },
		{ HSA_SIGNAL_CONDITION_NE, 0, value },
		{ HSA_SIGNAL_CONDITION_LT, 1, value },
		{ HSA_SIGNAL_CONDITION_GTE, value, 1 },
	};
	hsa_signal_t signal = gpu_signal(*state, value);

	for (size_t n = 0; n < COUNT_OF(waits) * COUNT_OF(cases); n++) {
		__typeof__(hsa_signal_wait_relaxed) *wait = waits[n / COUNT_OF(cases)];
		size_t i = n % COUNT_OF(cases);
		double start = seconds_now();

		assert_int_equal(wait(signal, cases[i].condition, cases[i].missed_by,
				      ticks_from_seconds(timeout), HSA_WAIT_STATE_BLOCKED),
				 value);
		assert_true(seconds_now() - start > timeout / 2);
		assert_int_equal(wait(signal, cases[i].condition, cases[i].met_by,
				      ticks_from_seconds(PATIENCE_SECONDS), HSA_WAIT_STATE_BLOCKED),
				 value);
		assert_true(seconds_now() - start < PATIENCE_SECONDS);
	}
}

static void exchange_value(hsa_signal_t signal, hsa_signal_value_t value)
{
	hsa_signal_exchange_relaxed(signal, value);
}

static void swap_from_first(hsa_signal_t signal, hsa_signal_value_t value)
{
	hsa_signal_cas_relaxed(signal, FIRST, value);
}

static void check_wake_up(struct gpu *gpu, update_function *update, hsa_signal_value_t result)
{
	struct later later = { .update = update,
			       .signal = gpu_signal(gpu, FIRST),
			       .value = SECOND };

	start_later(&later);
	wait_for(later.signal, result);
	finish_later(&later);
}

static void every_operation_wakes_a_sleeper(void **state)
{
	for (size_t i = 0; i < COUNT_OF(updates); i++)
		check_wake_up(*state, updates[i].functions[0], updates[i].result);
	check_wake_up(*state, hsa_signal_store_relaxed, SECOND);
	check_wake_up(*state, exchange_value, SECOND);
	check_wake_up(*state, swap_from_first, SECOND);
}

#define VOLLEYS 300

static void *return_volleys(void *data)
{
	hsa_signal_t ball = *(hsa_signal_t *)data;

	for (hsa_signal_value_t turn = 1; turn < 2 * VOLLEYS; turn += 2) {
		while (hsa_signal_wait_scacquire(ball, HSA_SIGNAL_CONDITION_EQ, turn, UINT64_MAX,
						 HSA_WAIT_STATE_BLOCKED) != turn)
			continue;
		hsa_signal_add_screlease(ball, 1);
	}
	return NULL;
}

static void two_threads_that_take_turns_lose_no_wake_up(void **state)
{
	hsa_signal_t ball = gpu_signal(*state, 0);
	pthread_t partner;

	assert_int_equal(pthread_create(&partner, NULL, return_volleys, &ball), 0);
	for (hsa_signal_value_t turn = 2; turn <= 2 * VOLLEYS; turn += 2) {
		hsa_signal_add_screlease(ball, 1);
		wait_for(ball, turn);
	}
	assert_int_equal(pthread_join(partner, NULL), 0);
}

static void there_can_be_more_signals_than_the_driver_has_events(void **state)
{
	const int driver_events = 4096;
	struct gpu *gpu = *state;
	hsa_signal_t last = NO_SIGNAL;

	for (int i = 0; i < driver_events + 100; i++)
		last = gpu_signal(gpu, 1);
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, last);

	submit(gpu->queue, &barrier);
	wait_for(last, 0);
}

/* HIP and device code read the block directly. */
static void a_handle_is_the_address_of_an_amd_signal(void **state)
{
	const amd_signal_t *block = (const amd_signal_t *)gpu_signal(*state, FIRST).handle;

	assert_int_equal((uintptr_t)block % AMD_SIGNAL_ALIGN_BYTES, 0);
	assert_int_equal(block->kind, AMD_SIGNAL_KIND_USER);
	assert_int_equal(block->value, FIRST);
	assert_int_not_equal(block->event_mailbox_ptr, 0);
	assert_int_not_equal(block->event_id, 0);
}

static void creation_checks_the_consumers(void **state)
{
	struct gpu *gpu = *state;
	const hsa_agent_t both[] = { gpu->cpu, gpu->agent };
	const hsa_agent_t twice[] = { gpu->agent, gpu->agent };
	hsa_signal_t signal;

	assert_error(hsa_signal_create(0, 0, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_signal_create(0, 1, NULL, &signal), INVALID_ARGUMENT);
	assert_error(hsa_signal_create(0, 2, twice, &signal), INVALID_ARGUMENT);
	assert_error(hsa_signal_destroy(NO_SIGNAL), INVALID_ARGUMENT);
	assert_success(hsa_signal_create(3, 2, both, &signal));
	assert_int_equal(hsa_signal_load_relaxed(signal), 3);
	assert_success(hsa_signal_destroy(signal));
}

static void a_group_wait_names_the_member_that_met_its_condition(void **state)
{
	struct gpu *gpu = *state;
	const hsa_signal_t members[] = { gpu_signal(gpu, 1), gpu_signal(gpu, 1),
					 gpu_signal(gpu, 1) };
	const hsa_signal_condition_t conditions[] = { HSA_SIGNAL_CONDITION_EQ,
						      HSA_SIGNAL_CONDITION_GTE,
						      HSA_SIGNAL_CONDITION_LT };
	const hsa_signal_value_t values[] = { 0, 10, 1 };
	struct later later = { .update = hsa_signal_store_screlease,
			       .signal = members[1],
			       .value = 12 };
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, members[2]);
	hsa_signal_group_t group;
	hsa_signal_value_t value;
	hsa_signal_t member;

	assert_success(hsa_signal_group_create(COUNT_OF(members), members, 1, &gpu->cpu, &group));
	start_later(&later);
	assert_success(hsa_signal_group_wait_any_scacquire(
		group, conditions, values, HSA_WAIT_STATE_BLOCKED, &member, &value));
	finish_later(&later);
	assert_int_equal(member.handle, members[1].handle);
	assert_int_equal(value, 12);

	hsa_signal_store_relaxed(members[1], 9);
	submit(gpu->queue, &barrier);
	assert_success(hsa_signal_group_wait_any_relaxed(group, conditions, values,
							 HSA_WAIT_STATE_BLOCKED, &member, &value));
	assert_int_equal(member.handle, members[2].handle);
	assert_int_equal(value, 0);
	assert_success(hsa_signal_group_destroy(group));

	assert_error(hsa_signal_group_create(0, members, 1, &gpu->cpu, &group), INVALID_ARGUMENT);
	assert_error(hsa_signal_group_destroy((hsa_signal_group_t){ 0 }), INVALID_SIGNAL_GROUP);
}

static void groups_refuse_null_pointers(void **state)
{
	const hsa_signal_condition_t condition = HSA_SIGNAL_CONDITION_EQ;
	struct gpu *gpu = *state;
	hsa_signal_t signal = gpu_signal(gpu, 0);
	hsa_signal_value_t value = 0;
	hsa_signal_group_t group;

	skip_on_rocr("ROCr dereferences them");
	assert_error(hsa_signal_group_create(1, NULL, 1, &gpu->cpu, &group), INVALID_ARGUMENT);
	assert_error(hsa_signal_group_create(1, &signal, 1, NULL, &group), INVALID_ARGUMENT);
	assert_error(hsa_signal_group_create(1, &signal, 1, &gpu->cpu, NULL), INVALID_ARGUMENT);
	assert_success(hsa_signal_group_create(1, &signal, 1, &gpu->cpu, &group));
	assert_error(hsa_signal_group_wait_any_relaxed(group, NULL, &value, HSA_WAIT_STATE_ACTIVE,
						       &signal, &value),
		     INVALID_ARGUMENT);
	assert_error(hsa_signal_group_wait_any_relaxed(group, &condition, &value,
						       HSA_WAIT_STATE_ACTIVE, NULL, &value),
		     INVALID_ARGUMENT);
	assert_success(hsa_signal_group_destroy(group));
}

int signal_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(loads_see_every_kind_of_store),
		gpu_test(arithmetic_and_logic_work_in_every_order),
		gpu_test(exchange_and_cas_return_the_old_value),
		gpu_test(each_condition_compares_signed_values),
		gpu_test(every_operation_wakes_a_sleeper),
		gpu_test(two_threads_that_take_turns_lose_no_wake_up),
		gpu_test(there_can_be_more_signals_than_the_driver_has_events),
		gpu_test(a_handle_is_the_address_of_an_amd_signal),
		gpu_test(creation_checks_the_consumers),
		gpu_test(a_group_wait_names_the_member_that_met_its_condition),
		gpu_test(groups_refuse_null_pointers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
