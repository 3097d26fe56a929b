/* Kernels that die. Each failure must reach the wait, and the process must live on. */
#include "hsalite/launch/output.h"

static void a_trap_is_blamed_on_its_kernel_and_later_launches_do_not_run(void **state)
{
	hsalite_module *module = load_module(*state, "launch");
	hsalite_kernel *mix_in = kernel_of(module, "mix_in");
	unsigned *result = host_memory(*state, sizeof(*result)), value = 2;

	assert_ok(LAUNCH(mix_in, NULL, ARGUMENT(result), ARGUMENT(value)));
	assert_ok(hsalite_launch(kernel_of(module, "give_up"), NULL, NULL, 0));
	LAUNCH(mix_in, NULL, ARGUMENT(result),
	       ARGUMENT(value)); /* refused, if the trap came first */
	if (!wait_for_trap(*state, "give_up"))
		return;
	assert_int_equal(*result, 2);

	assert_ok(LAUNCH(mix_in, NULL, ARGUMENT(result), ARGUMENT(value)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(*result, 2 * 31 + 2);
}

static void a_failed_assert_prints_to_standard_error_and_printf_works_afterwards(void **state)
{
	hsalite_module *module = load_module(*state, "talk");
	struct output *output = capture(hsalite_gpu_services(*state));
	int truth = 1, value = 0;

	/* A launch that ends well comes first, and must not take the report's place. */
	if (!was_launched(*state, LAUNCH(kernel_of(module, "insist"), NULL, ARGUMENT(truth))))
		return;
	assert_ok(LAUNCH(kernel_of(module, "insist"), NULL, ARGUMENT(value)));
	wait_for_assert(*state, "insist");
	assert_contains(output->text[1], "value == 1");
	assert_ok(LAUNCH(kernel_of(module, "every_lane"), NULL, ARGUMENT(value)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_contains(output->text[0], "lane 0 of");
}

static void check_last_words(hsalite_gpu *gpu, const char *module)
{
	struct output *output = capture(hsalite_gpu_services(gpu));

	assert_ok(hsalite_launch(kernel_of(load_module(gpu, module), "last_words"), NULL, NULL, 0));
	if (wait_for_trap(gpu, "last_words"))
		assert_string_equal(output->text[0], "about to trap\n");
}

static void buffered_text_from_before_a_trap_comes_out(void **state)
{
	check_last_words(*state, "talk-buffered");
}

static void opencl_text_from_before_a_trap_comes_out(void **state)
{
	check_last_words(*state, "talk-opencl");
}

static void lines_that_stopped_lanes_left_unfinished_are_marked(void **state)
{
	static const char *const modules[] = { "talk-buffered", "talk-opencl" };
	int n = 7;

	for (size_t i = 0; i < COUNT_OF(modules); i++) {
		hsalite_module *module = load_module(*state, modules[i]);
		struct output *output = capture(hsalite_gpu_services(*state));

		assert_ok(LAUNCH(kernel_of(module, "stopped_in_a_record"), NULL, ARGUMENT(n)));
		if (!wait_for_trap(*state, "stopped_in_a_record"))
			return;
		assert_string_equal(output->text[0],
				    "7 and 8\n7 and [incomplete printf]\n[incomplete printf]\n");
	}
}

/* Last, since the process cannot use the GPU afterwards. */
static void a_store_past_a_buffer_is_an_error_and_no_abort(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "launch"), "store_to");
	size_t size = 2 << 20; /* too large to share a block */
	char *past = (char *)host_memory(*state, size) + size;

	assert_ok(LAUNCH(kernel, NULL, ARGUMENT(past)));
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_MEMORY_FAULT);
	assert_message("store_to");
	assert_message("memory fault");
	assert_message("0 to 4095 bytes past the end of a 2097152-byte buffer");
	assert_status(LAUNCH(kernel, NULL, ARGUMENT(past)), HSA_STATUS_ERROR_MEMORY_FAULT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(a_trap_is_blamed_on_its_kernel_and_later_launches_do_not_run),
		GPU_TEST(a_failed_assert_prints_to_standard_error_and_printf_works_afterwards),
		GPU_TEST(buffered_text_from_before_a_trap_comes_out),
		GPU_TEST(opencl_text_from_before_a_trap_comes_out),
		GPU_TEST(lines_that_stopped_lanes_left_unfinished_are_marked),
		GPU_TEST(a_store_past_a_buffer_is_an_error_and_no_abort),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
