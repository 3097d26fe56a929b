/* Kernels that scribble on the hostcall buffer get an error, and the next kernel is served. */
#include "hsalite/launch/output.h"

static void check(hsalite_gpu *gpu, const char *name, unsigned lanes, uint64_t value)
{
	hsalite_module *module = load_module(gpu, "scribbling");
	struct output *output;
	uint64_t number = 7;

	capture(hsalite_gpu_services(gpu));
	if (!was_launched(gpu,
			  LAUNCH(kernel_of(module, name),
				 OPTIONS(.grid = { lanes }, .block = { lanes }), ARGUMENT(value))))
		return;
	assert_status(hsalite_wait(gpu, PATIENCE_NS), HSA_STATUS_ERROR);
	assert_message("overwrote its hostcall buffer");

	output = capture(hsalite_gpu_services(gpu));
	assert_ok(LAUNCH(kernel_of(module, "greet"), NULL, ARGUMENT(number)));
	assert_ok(hsalite_wait(gpu, PATIENCE_NS));
	assert_string_equal(output->text[0], "still 7\n");
}

static void a_cycle_of_packets(void **state)
{
	check(*state, "tie_a_knot", 1, 0);
}

static void an_index_past_the_packets_or_of_an_idle_one(void **state)
{
	check(*state, "offer_a_wild_index", 1, UINT64_MAX);
	check(*state, "offer_a_wild_index", 1, 5);
}

static void packets_of_noise(void **state)
{
	for (uint64_t seed = 1; seed <= 8; seed++)
		check(*state, "offer_noise", 1, seed);
}

static void a_changed_control_block(void **state)
{
	check(*state, "move_the_headers", 1, 0);
}

static void messages_that_never_end(void **state)
{
	check(*state, "begin_printf_for_ever", 256, 0);
}

static void a_message_that_never_began(void **state)
{
	check(*state, "continue_a_printf_never_begun", 1, 123456);
}

static void a_wiped_buffer_without_any_call(void **state)
{
	check(*state, "wipe_and_leave", 1, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(a_cycle_of_packets),
		GPU_TEST(an_index_past_the_packets_or_of_an_idle_one),
		GPU_TEST(packets_of_noise),
		GPU_TEST(a_changed_control_block),
		GPU_TEST(messages_that_never_end),
		GPU_TEST(a_message_that_never_began),
		GPU_TEST(a_wiped_buffer_without_any_call),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
