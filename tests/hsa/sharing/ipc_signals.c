/* Signals that two processes share. No interrupt crosses between them, so all waits have to poll.
 */
#include "hsa/sharing/sharing.h"

struct pair {
	hsa_signal_t go, done;
};

/* Both start at 1. */
static struct pair lend_pair(struct partner to)
{
	struct pair pair = { new_ipc_signal(1), new_ipc_signal(1) };
	hsa_amd_ipc_signal_t handles[] = { handle_of_signal(pair.go), handle_of_signal(pair.done) };

	SEND(to, handles);
	return pair;
}

static struct pair borrow_pair(struct partner from)
{
	hsa_amd_ipc_signal_t handles[2];

	RECEIVE(from, handles);
	return (struct pair){ attach_signal(handles[0]), attach_signal(handles[1]) };
}

static void destroy_pair(struct pair pair)
{
	assert_success(hsa_signal_destroy(pair.go));
	assert_success(hsa_signal_destroy(pair.done));
}

static bool pass_on(hsa_signal_value_t value, void *done)
{
	hsa_signal_store_screlease(*(hsa_signal_t *)done, value);
	return false;
}

static void end_relay(struct partner test, struct pair pair)
{
	meet(test);
	wait_for(pair.done, 0);
}

/* Takes `go` to `done` in each way in turn. The runtime's shutdown destroys the signals. */
ROLE(relays)
{
	static struct pair pair;
	struct place from = noise_on_host(gpu, BYTES), to = place_in_vram(gpu, BYTES);

	pair = borrow_pair(test);
	meet(test);
	wait_for(pair.go, 0);
	hsa_signal_subtract_screlease(pair.done, 1);
	destroy_pair(pair);

	pair = borrow_pair(test);

	hsa_barrier_and_packet_t barrier = barrier_packet(pair.go, pair.done);

	submit(gpu->queue, &barrier);
	end_relay(test, pair);

	pair = borrow_pair(test);
	assert_success(hsa_amd_memory_async_copy(to.bytes, to.owner, from.bytes, from.owner, BYTES,
						 1, &pair.go, pair.done));
	end_relay(test, pair);
	assert_holds(to.bytes, from.bytes, BYTES);
	if (on_rocr())
		return; /* 6.3 takes no handler for such a signal */

	pair = borrow_pair(test);
	assert_success(hsa_amd_signal_async_handler(pair.go, HSA_SIGNAL_CONDITION_EQ, 0, pass_on,
						    &pair.done));
	end_relay(test, pair);
}

static void a_wait_a_barrier_a_copy_and_a_handler_follow_another_process(void **state)
{
	struct partner relay = partner_start("relays", NULL);
	struct pair pairs[4];
	size_t count = COUNT_OF(pairs) - on_rocr();

	(void)state;
	for (size_t i = 0; i < count; i++) {
		pairs[i] = lend_pair(relay);
		meet(relay);
		assert_stays_at(pairs[i].done, 1);
		hsa_signal_store_screlease(pairs[i].go, 0);
		wait_for(pairs[i].done, 0);
	}
	partner_finish(relay);
	for (size_t i = 0; i < count; i++)
		destroy_pair(pairs[i]);
}

ROLE(destroys_its_signal)
{
	hsa_signal_t signal = new_ipc_signal(41);
	hsa_amd_ipc_signal_t handle = handle_of_signal(signal);

	SEND(test, handle);
	meet(test);
	assert_success(hsa_signal_destroy(signal));
	signal = new_ipc_signal(7);
	handle_of_signal(signal);
	meet(test);
	meet(test);
	assert_int_equal(hsa_signal_load_scacquire(signal), 7);
	check_queue_works(gpu);
}

static void an_attached_signal_outlasts_the_original_but_a_handle_does_not(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_ipc_signal_t handle;
	hsa_signal_t again;
	void *memory;

	skip_on_rocr("ROCr's handle is only an address.");

	struct partner lender = partner_start("destroys_its_signal", NULL);

	RECEIVE(lender, handle);
	assert_error(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &memory), INVALID_ARGUMENT);

	hsa_signal_t signal = attach_signal(handle);
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, signal);

	meet(lender);
	meet(lender);
	assert_error(hsa_amd_ipc_signal_attach(&handle, &again), INVALID_ARGUMENT);
	assert_explained("has freed");
	assert_int_equal(hsa_signal_exchange_scacq_screl(signal, 1), 41);
	meet(lender);
	partner_finish(lender);
	submit(gpu->queue, &barrier);
	wait_for(signal, 0);
	assert_success(hsa_signal_destroy(signal));
	assert_error(hsa_signal_destroy(signal), INVALID_SIGNAL);
}

static void a_wait_for_any_sees_a_shared_signal_among_others(void **state)
{
	hsa_signal_t signals[] = { gpu_signal(*state, 1), new_ipc_signal(1) };
	hsa_signal_condition_t conditions[] = { HSA_SIGNAL_CONDITION_EQ, HSA_SIGNAL_CONDITION_EQ };
	hsa_signal_value_t values[] = { 0, 0 }, seen = -1;
	/* Through a second attachment, a store cannot know of the waiter. */
	struct later later = { hsa_signal_store_screlease,
			       on_rocr() ? signals[1] : attach_signal(handle_of_signal(signals[1])),
			       .value = 0 };
	double start = seconds_now();

	start_later(&later);
	assert_int_equal(hsa_amd_signal_wait_any(2, signals, conditions, values,
						 ticks_from_seconds(PATIENCE_SECONDS),
						 HSA_WAIT_STATE_BLOCKED, &seen),
			 1);
	assert_true(seconds_now() - start < PATIENCE_SECONDS);
	assert_int_equal(seen, 0);
	finish_later(&later);
	assert_success(hsa_signal_destroy(signals[1]));
}

static void only_a_signal_that_was_made_for_it_has_a_handle(void **state)
{
	hsa_signal_t shared = new_ipc_signal(0);
	hsa_amd_ipc_signal_t handle;

	assert_error(hsa_amd_ipc_signal_create(gpu_signal(*state, 0), &handle), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_signal_create(shared, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_ipc_signal_attach(NULL, &shared), INVALID_ARGUMENT);
	assert_success(hsa_signal_destroy(shared));
	if (!on_rocr()) /* it follows the handle */
		assert_error(hsa_amd_ipc_signal_create(shared, &handle), INVALID_SIGNAL);
}

int test_ipc_signals(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_wait_a_barrier_a_copy_and_a_handler_follow_another_process),
		cmocka_unit_test(an_attached_signal_outlasts_the_original_but_a_handle_does_not),
		cmocka_unit_test(a_wait_for_any_sees_a_shared_signal_among_others),
		cmocka_unit_test(only_a_signal_that_was_made_for_it_has_a_handle),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
