/* On a GPU without PCIe atomics: which kernels are refused, which run, and who is warned. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "hsalite/launch/fixture.h"

static char said[2048];
static unsigned times_said;

static void remember(const char *message, void *data)
{
	(void)data;
	snprintf(said, sizeof(said), "%s", message);
	times_said++;
}

static void printf_is_refused_before_any_packet_and_its_neighbour_runs(void **state)
{
	hsalite_module *module = load_module(*state, "talk");
	unsigned *out = host_memory(*state, sizeof(*out));
	hsa_queue_t *queue;
	int n = 0;

	assert_ok(hsalite_gpu_queue(*state, &queue));
	assert_status(LAUNCH(kernel_of(module, "formats"), NULL, ARGUMENT(n)),
		      HSALITE_STATUS_NO_PCIE_ATOMICS);
	assert_message("cannot launch formats on GPU 0");
	assert_message(required_variable("HSALITE_TEST_TARGET"));
	assert_message("PCIe atomics");
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue), 0);
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSALITE_STATUS_NO_PCIE_ATOMICS);

	assert_ok(LAUNCH(kernel_of(module, "quiet"), NULL, ARGUMENT(out)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(*out, 99);
	assert_int_equal(times_said, 0);
}

/* At -O0 every kernel lists the hostcall buffer. This file also has a trap, as gfx11 sends one. */
static void an_unoptimised_file_without_host_calls_runs(void **state)
{
	unsigned *out = host_memory(*state, sizeof(*out)), value = 6;

	assert_ok(LAUNCH(kernel_of(load_module(*state, "launch-O0"), "mix_in"), NULL, ARGUMENT(out),
			 ARGUMENT(value)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(*out, 6);
}

static void a_kernel_with_an_indirect_call_runs(void **state)
{
	unsigned *out = host_memory(*state, sizeof(*out));

	*out = 5;
	assert_ok(LAUNCH(kernel_of(load_module(*state, "launch"), "call_indirectly"), NULL,
			 ARGUMENT(out)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(*out, 5 + 4 + 3 + 2 + 1);
}

static void an_unoptimised_neighbour_of_printf_runs_only_when_forced(void **state)
{
	hsalite_kernel *quiet = kernel_of(load_module(*state, "talk-O0"), "quiet");
	unsigned *out = host_memory(*state, sizeof(*out));

	assert_status(LAUNCH(quiet, NULL, ARGUMENT(out)), HSALITE_STATUS_NO_PCIE_ATOMICS);
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSALITE_STATUS_NO_PCIE_ATOMICS);
	assert_ok(hsalite_services_force_host_calls(hsalite_gpu_services(*state), true));
	assert_ok(LAUNCH(quiet, NULL, ARGUMENT(out)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(*out, 99);
}

static void freeze(hsalite_gpu *gpu, const char *name)
{
	int file = open(kernel_path(required_variable("HSALITE_TEST_TARGET"), name).text, O_RDONLY);
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;

	assert_true(file >= 0);
	assert_ok(hsa_code_object_reader_create_from_file(file, &reader));
	close(file);
	assert_ok(hsa_executable_create_alt(
		HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
	assert_ok(hsa_executable_load_agent_code_object(executable, hsalite_gpu_agent(gpu), reader,
							NULL, NULL));
	assert_ok(hsa_executable_freeze(executable, NULL));
}

static void a_freeze_warns_once_and_tells_real_calls_from_unproven_ones(void **state)
{
	freeze(*state, "runtime-talk-buffered");
	assert_int_equal(times_said, 0);
	freeze(*state, "runtime-talk");
	assert_int_equal(times_said, 1);
	assert_contains(said, "formats, every_lane");
	assert_contains(said, "The code makes host calls");
	freeze(*state, "runtime-launch-O0");
	assert_int_equal(times_said, 2);
	assert_contains(said, "The code makes no host calls");
}

/* HIP runs these kernels, since none of them lists the hostcall buffer. */
static void a_freeze_warns_of_an_assert_that_buffered_printf_hides(void **state)
{
	times_said = 0;
	freeze(*state, "runtime-talk-buffered-v4-assert");
	assert_int_equal(times_said, 1);
	assert_contains(said, "insist");
	assert_contains(said, "-mcode-object-version=5 or -DNDEBUG");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(printf_is_refused_before_any_packet_and_its_neighbour_runs),
		GPU_TEST(an_unoptimised_file_without_host_calls_runs),
		GPU_TEST(an_unoptimised_neighbour_of_printf_runs_only_when_forced),
		GPU_TEST(a_freeze_warns_once_and_tells_real_calls_from_unproven_ones),
		GPU_TEST(a_freeze_warns_of_an_assert_that_buffered_printf_hides),
		GPU_TEST(a_kernel_with_an_indirect_call_runs),
	};

	hsalite_set_message_sink(remember, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
