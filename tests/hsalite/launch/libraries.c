/* runtime-libraries BUILD...: each build of one kernel prints, allocates and asserts. */
#include <string.h>

#include "hsalite/launch/output.h"

static const char *build;

/* gfx11 ignores s_trap outside debug mode, and clang 15 does not yet make up for that. */
static bool skips_traps(void)
{
	return strstr(build, "clang-15") &&
	       strstr(required_variable("HSALITE_TEST_TARGET"), "gfx11");
}

static void prints_allocates_and_asserts(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, build), "use_everything");
	const hsalite_launch_options *options = OPTIONS(.grid = { 2 }, .block = { 2 });
	struct output *output = capture(hsalite_gpu_services(*state));
	unsigned small = 10, large = 5000;
	int value = 1;

	if (!was_launched(*state, LAUNCH(kernel, options, ARGUMENT(small), ARGUMENT(large),
					 ARGUMENT(value))))
		return;
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_string_equal(output->text[0],
			    "lane 0 keeps 10 and 20, 0.5\nlane 1 keeps 11 and 21, 0.5\n");
	assert_string_equal(output->text[1], "");

	value = 2;
	assert_ok(LAUNCH(kernel, options, ARGUMENT(small), ARGUMENT(large), ARGUMENT(value)));
	if (skips_traps()) {
		assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
		assert_message("an assert failed");
	} else {
		wait_for_assert(*state, "use_everything");
	}
	assert_contains(output->text[1], "use_everything: assertion `value == 1' failed\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { GPU_TEST(prints_allocates_and_asserts) };
	int failures = argc < 2;

	for (int i = 1; i < argc; i++) {
		build = argv[i];
		print_message("%s\n", build);
		failures += cmocka_run_group_tests(tests, NULL, NULL);
	}
	return failures;
}
