/* printf in its three forms, malloc, and calls into the program. The host's printf judges. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsalite/launch/kernels/calls.h"
#include "hsalite/launch/output.h"

static const char *hosts_text(int n)
{
	static char text[1024];
	char *end = text;

#define APPEND(...) end += sprintf(end, __VA_ARGS__)
	FOR_EACH_CALL(APPEND, n)
	return text;
}

static void check_formats(hsalite_gpu *gpu, const char *module, bool makes_host_calls)
{
	hsalite_kernel *kernel = kernel_of(load_module(gpu, module), "formats");
	struct output *output = capture(hsalite_gpu_services(gpu));
	int n = 5;
	hsa_status_t status = LAUNCH(kernel, NULL, ARGUMENT(n));

	if (makes_host_calls && !was_launched(gpu, status))
		return;
	assert_ok(status);
	assert_ok(hsalite_wait(gpu, PATIENCE_NS));
	assert_string_equal(output->text[0], hosts_text(n));
}

static void hostcall_printf_gives_what_the_host_does(void **state)
{
	check_formats(*state, "talk", true);
}

static void buffered_printf_gives_what_the_host_does(void **state)
{
	check_formats(*state, "talk-buffered", false);
}

static void opencl_printf_gives_what_the_host_does(void **state)
{
	check_formats(*state, "talk-opencl", false);
}

static void opencl_vectors_print_with_commas_in_the_order_of_the_launches(void **state)
{
	hsalite_kernel *vectors = kernel_of(load_module(*state, "talk-opencl"), "vectors");
	hsalite_kernel *other = kernel_of(load_module(*state, "talk-buffered"), "every_lane");
	struct output *output = capture(hsalite_gpu_services(*state));
	int n = 3;

	assert_ok(LAUNCH(vectors, NULL, ARGUMENT(n)));
	assert_ok(LAUNCH(other, NULL, ARGUMENT(n)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_string_equal(output->text[0],
			    "3,-3,6,0|0.5,3.0|0x1,0x2,0xff|1099511627776,3|-7,7|0.75\n"
			    "lane 0 of a line that takes several calls to send has 3\n");
}

/* Each lane's line is there once and whole. */
static void check_lanes(const struct output *output, unsigned lanes, unsigned salt)
{
	size_t total = 0;
	char line[100];

	for (unsigned id = 0; id < lanes; id++) {
		total += (size_t)sprintf(
			line, "lane %u of a line that takes several calls to send has %u\n", id,
			id * id + salt);
		assert_contains(output->text[0], line);
	}
	assert_int_equal(output->length[0], total);
}

static void many_lanes_lose_and_tear_no_line(void **state)
{
	static const char *const modules[] = { "talk-buffered", "talk" };
	unsigned salt = 11;

	for (size_t i = 0; i < COUNT_OF(modules); i++) {
		hsalite_kernel *kernel = kernel_of(load_module(*state, modules[i]), "every_lane");
		struct output *output = capture(hsalite_gpu_services(*state));
		hsa_status_t status =
			LAUNCH(kernel, OPTIONS(.grid = { 500 }, .block = { 100 }), ARGUMENT(salt));

		if (i == 1 && !was_launched(*state, status))
			return;
		assert_ok(hsalite_wait(*state, PATIENCE_NS));
		check_lanes(output, 500, salt);
	}
}

static void check_overflow(hsalite_gpu *gpu, const char *module)
{
	hsalite_kernel *kernel = kernel_of(load_module(gpu, module), "every_lane");
	hsalite_services *services = hsalite_gpu_services(gpu);
	unsigned salt = 0;

	capture(services);
	assert_ok(hsalite_services_set_printf_size(services, 256));
	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { 64 }, .block = { 64 }), ARGUMENT(salt)));
	assert_status(hsalite_wait(gpu, PATIENCE_NS), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_message("256 bytes overflowed");

	struct output *output = capture(services);

	assert_ok(hsalite_services_set_printf_size(services, 4096));
	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { 64 }, .block = { 64 }), ARGUMENT(salt)));
	assert_ok(hsalite_wait(gpu, PATIENCE_NS));
	check_lanes(output, 64, salt);
}

static void an_overflow_is_reported_and_a_larger_buffer_mends_it(void **state)
{
	check_overflow(*state, "talk-buffered");
	check_overflow(*state, "talk-opencl");
}

static void an_overflow_by_one_long_record_is_noticed(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "long-record"), "long_record");
	struct output *output = capture(hsalite_gpu_services(*state));

	assert_ok(hsalite_services_set_printf_size(hsalite_gpu_services(*state), 256));
	assert_ok(hsalite_launch(kernel, NULL, NULL, 0));
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_string_equal(output->text[0], "end\n");
}

static void lanes_get_blocks_of_their_own_from_malloc(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "calling"), "use_heap");
	unsigned *out = host_memory(*state, 8 * sizeof(*out));

	/* Blocks from a slab, then blocks that each come from the host. */
	for (unsigned words = 32; words <= 2048; words *= 64) {
		unsigned steps = words / 16;

		if (!was_launched(*state, LAUNCH(kernel, OPTIONS(.grid = { 8 }, .block = { 8 }),
						 ARGUMENT(out), ARGUMENT(words))))
			return;
		assert_ok(hsalite_wait(*state, PATIENCE_NS));
		for (unsigned lane = 0; lane < 8; lane++)
			assert_int_equal(out[lane], steps * lane + 16 * steps * (steps - 1) / 2);
	}
}

static void add_and_multiply(void *data, const uint64_t *request, uint64_t *answer)
{
	answer[0] = request[0] + request[1] + *(uint64_t *)data;
	answer[1] = request[1] * request[7];
}

static void square(uint64_t *answer, const uint64_t *arguments)
{
	answer[0] = arguments[0] * arguments[0];
	answer[1] = arguments[6];
}

/* Returns NULL if the launch was refused, as it should be without atomics. */
static uint64_t *call(hsalite_gpu *gpu, unsigned service, uint64_t first, hsa_status_t expected)
{
	hsalite_kernel *kernel = kernel_of(load_module(gpu, "calling"), "call_service");
	uint64_t *out = host_memory(gpu, 80 * sizeof(*out));

	if (!was_launched(gpu, LAUNCH(kernel, OPTIONS(.grid = { 40 }, .block = { 40 }),
				      ARGUMENT(out), ARGUMENT(service), ARGUMENT(first))))
		return NULL;
	assert_status(hsalite_wait(gpu, PATIENCE_NS), expected);
	return out;
}

static void a_service_answers_each_lane_once_it_is_registered(void **state)
{
	uint64_t bonus = 1000;

	if (!call(*state, 77, 5, HSA_STATUS_ERROR))
		return;
	assert_message("host service 77");
	assert_ok(hsalite_services_register(hsalite_gpu_services(*state), 77, add_and_multiply,
					    &bonus));

	uint64_t *out = call(*state, 77, 5, HSA_STATUS_SUCCESS);

	for (uint64_t lane = 0; lane < 40; lane++) {
		assert_int_equal(out[2 * lane], 5 + lane + bonus);
		assert_int_equal(out[2 * lane + 1], lane * 7);
	}
}

static void only_an_allowed_host_function_is_called(void **state)
{
	assert_ok(hsalite_services_allow_function(hsalite_gpu_services(*state), square));
	if (!call(*state, 1, (uintptr_t)abort, HSA_STATUS_ERROR))
		return;
	assert_message("hsalite_services_allow_function");

	uint64_t *out = call(*state, 1, (uintptr_t)square, HSA_STATUS_SUCCESS);

	for (uint64_t lane = 0; lane < 40; lane++) {
		assert_int_equal(out[2 * lane], lane * lane);
		assert_int_equal(out[2 * lane + 1], 7);
	}
}

static void a_kernel_cannot_free_the_programs_memory(void **state)
{
	void *mine = host_memory(*state, 16);

	if (!call(*state, 3, (uintptr_t)mine, HSA_STATUS_ERROR_INVALID_ALLOCATION))
		return;
	assert_ok(hsa_memory_free(mine));
}

static void malloc_of_more_than_there_is_gives_null(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "calling"), "allocate");
	void **out = host_memory(*state, sizeof(*out));

	for (uint64_t size = UINT64_MAX; size >> 44; size >>= 10) {
		*out = out;
		if (!was_launched(*state, LAUNCH(kernel, NULL, ARGUMENT(out), ARGUMENT(size))))
			return;
		assert_ok(hsalite_wait(*state, PATIENCE_NS));
		assert_null(*out);
	}
}

static void percent_n_and_hostile_widths_do_no_harm(void **state)
{
	static char expected[70000];
	int *out = host_memory(*state, 5 * sizeof(*out));

	sprintf(expected, "ab\nce%65536d\n", 7);
	for (int is_hostcall = 0; is_hostcall < 2; is_hostcall++) {
		hsalite_module *module =
			load_module(*state, is_hostcall ? "talk" : "talk-buffered");
		struct output *output = capture(hsalite_gpu_services(*state));
		hsa_status_t status =
			LAUNCH(kernel_of(module, "hostile_formats"), NULL, ARGUMENT(out));

		if (is_hostcall && !was_launched(*state, status))
			return;
		assert_ok(hsalite_wait(*state, PATIENCE_NS));
		assert_string_equal(output->text[0], expected);
	}
	assert_memory_equal(out, ((int[]){ 0, 3, -1, -1, 65537 }), 5 * sizeof(*out));
}

static const char *text_of(hsalite_gpu *gpu, const char *kernel, hsa_status_t expected)
{
	struct output *output = capture(hsalite_gpu_services(gpu));

	assert_ok(hsalite_launch(kernel_of(load_module(gpu, "talk-buffered"), kernel), NULL, NULL,
				 0));
	assert_status(hsalite_wait(gpu, PATIENCE_NS), expected);
	return output->text[0];
}

static void records_that_lanes_left_unfinished_are_passed_over(void **state)
{
	int n = 1;

	/* This fills the same places first, and nothing of it may be left. */
	capture(hsalite_gpu_services(*state));
	assert_ok(LAUNCH(kernel_of(load_module(*state, "talk-buffered"), "formats"), NULL,
			 ARGUMENT(n)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_string_equal(text_of(*state, "unfinished_records", HSA_STATUS_SUCCESS),
			    "before\nafter\n");
}

static void a_garbage_record_is_reported_after_the_good_ones(void **state)
{
	assert_string_equal(text_of(*state, "garbage_record", HSA_STATUS_ERROR), "before\n");
	assert_message("corrupt from byte 12 on");
}

static void a_spare_opencl_argument_does_not_spoil_later_records(void **state)
{
	struct output *output = capture(hsalite_gpu_services(*state));
	int n = 5;

	assert_ok(LAUNCH(kernel_of(load_module(*state, "talk-opencl"), "spare_argument"), NULL,
			 ARGUMENT(n)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_string_equal(output->text[0], "12 5\nand 7\n");
}

static void buffered_printf_that_hides_an_assert_in_v4_is_refused(void **state)
{
	hsalite_kernel *kernel =
		kernel_of(load_module(*state, "talk-buffered-v4-assert"), "insist");
	hsalite_kernel_info info = { .size = sizeof(info) };
	int value = 1;

	assert_ok(hsalite_kernel_get_info(kernel, &info));
	assert_true(info.makes_host_calls);
	assert_status(LAUNCH(kernel, NULL, ARGUMENT(value)), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_message("-mcode-object-version=5");
}

/* Waits for a kernel whose standard output is the descriptor, and closes that. */
static hsa_status_t run_with_output(hsalite_gpu *gpu, hsalite_kernel *kernel, int descriptor,
				    const hsalite_argument *argument)
{
	int original = dup(STDOUT_FILENO);

	if (original < 0 || descriptor < 0)
		fail_test("cannot redirect standard output");
	fflush(stdout);
	dup2(descriptor, STDOUT_FILENO);
	hsalite_launch(kernel, NULL, argument, argument != NULL);

	hsa_status_t status = hsalite_wait(gpu, PATIENCE_NS);

	dup2(original, STDOUT_FILENO);
	clearerr(stdout);
	close(original);
	close(descriptor);
	return status;
}

static void text_that_cannot_be_written_fails_the_wait(void **state)
{
	static const char *const modules[] = { "talk-buffered", "talk-opencl", "talk" };
	unsigned salt = 0;
	size_t count = COUNT_OF(modules) - (in_profile("no-pcie-atomics") ? 1 : 0);

	for (size_t i = 0; i < count; i++) {
		hsalite_kernel *kernel = kernel_of(load_module(*state, modules[i]), "every_lane");

		assert_status(run_with_output(*state, kernel, open("/dev/full", O_WRONLY),
					      &(hsalite_argument)ARGUMENT(salt)),
			      HSA_STATUS_ERROR);
		assert_message("standard output: No space left on device");
	}
}

static void a_closed_pipe_ends_an_endless_kernel_and_the_next_one_runs(void **state)
{
	int ends[2];

	if (in_profile("no-pcie-atomics"))
		return;
	assert_int_equal(pipe(ends), 0);
	close(ends[0]);
	assert_status(run_with_output(*state, kernel_of(load_module(*state, "talk"), "chatter"),
				      ends[1], NULL),
		      HSA_STATUS_ERROR);
	assert_message("kernel chatter failed");
	check_formats(*state, "talk", true);
}

static void an_assert_without_a_trap_fails_the_wait_whether_or_not_its_kernel_ends(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "talk"), "assert_without_trap");
	struct output *output = capture(hsalite_gpu_services(*state));
	int *spins = host_memory(*state, sizeof(*spins));

	/* On the other GPUs, a wave cannot get past its trap. */
	*spins = !strstr(required_variable("HSALITE_TEST_TARGET"), "gfx110");
	for (; *spins < 2; ++*spins) {
		if (!was_launched(*state, LAUNCH(kernel, NULL, ARGUMENT(spins))))
			return;
		assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
		assert_message("an assert failed");
	}
	assert_contains(output->text[1], "file:7: function: Device-side assertion `false' failed");
	check_formats(*state, "talk", true);
}

static void other_text_on_standard_error_is_no_assert(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "talk"), "quote_an_assert");
	struct output *output = capture(hsalite_gpu_services(*state));

	if (!was_launched(*state, hsalite_launch(kernel, NULL, NULL, 0)))
		return;
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_ok(hsalite_services_finish(hsalite_gpu_services(*state)));
	assert_contains(output->text[1], "Device-side assertion");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(hostcall_printf_gives_what_the_host_does),
		GPU_TEST(buffered_printf_gives_what_the_host_does),
		GPU_TEST(opencl_printf_gives_what_the_host_does),
		GPU_TEST(opencl_vectors_print_with_commas_in_the_order_of_the_launches),
		GPU_TEST(many_lanes_lose_and_tear_no_line),
		GPU_TEST(an_overflow_is_reported_and_a_larger_buffer_mends_it),
		GPU_TEST(an_overflow_by_one_long_record_is_noticed),
		GPU_TEST(lanes_get_blocks_of_their_own_from_malloc),
		GPU_TEST(a_service_answers_each_lane_once_it_is_registered),
		GPU_TEST(only_an_allowed_host_function_is_called),
		GPU_TEST(a_kernel_cannot_free_the_programs_memory),
		GPU_TEST(malloc_of_more_than_there_is_gives_null),
		GPU_TEST(percent_n_and_hostile_widths_do_no_harm),
		GPU_TEST(records_that_lanes_left_unfinished_are_passed_over),
		GPU_TEST(a_garbage_record_is_reported_after_the_good_ones),
		GPU_TEST(a_spare_opencl_argument_does_not_spoil_later_records),
		GPU_TEST(buffered_printf_that_hides_an_assert_in_v4_is_refused),
		GPU_TEST(text_that_cannot_be_written_fails_the_wait),
		GPU_TEST(a_closed_pipe_ends_an_endless_kernel_and_the_next_one_runs),
		GPU_TEST(an_assert_without_a_trap_fails_the_wait_whether_or_not_its_kernel_ends),
		GPU_TEST(other_text_on_standard_error_is_no_assert),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
