/* A program that writes its own packets, with the standard API and services.h, and no launch.h. */
#include <hsalite/services.h>
#include <stdio.h>

#include "support/command.h"
#include "support/gpu.h"

static struct gpu *gpu;
static hsalite_services *services;
static char printed[256];

static void keep(void *data, int stream, const char *text, size_t length)
{
	(void)data;
	snprintf(printed, sizeof(printed), "%d: %.*s", stream, (int)length, text);
}

static int set_up(void **state)
{
	(void)state;
	gpu = gpu_open(0);
	printed[0] = '\0';
	assert_success(hsalite_services_create(gpu->agent, &services));
	assert_success(hsalite_services_set_output(services, keep, NULL));
	return 0;
}

static int tear_down(void **state)
{
	(void)state;
	hsalite_services_destroy(services);
	gpu_close(gpu);
	return 0;
}

/* Runs one lane, unless the services refuse it. */
static hsa_status_t dispatch(const char *file, const char *name, const void *arguments, size_t size)
{
	hsa_executable_t executable = gpu_load(gpu, file);
	hsa_kernel_dispatch_packet_t packet =
		gpu_dispatch_packet(gpu, find_kernel(gpu, executable, name), arguments, size, 1, 1);
	char symbol[64];

	snprintf(symbol, sizeof(symbol), "%s.kd", name);

	hsa_status_t status = hsalite_services_prepare(
		services, find_symbol(gpu, executable, symbol), gpu->queue, &packet);

	if (status == HSA_STATUS_SUCCESS)
		gpu_run(gpu, packet);
	return status;
}

/* Without PCIe atomics it checks the refusal, and returns false. */
static bool was_served(hsa_status_t status)
{
	if (!in_profile("no-pcie-atomics")) {
		assert_success(status);
		assert_success(hsalite_services_finish(services));
		return true;
	}
	assert_status(status, HSALITE_STATUS_NO_PCIE_ATOMICS);
	assert_contains(hsalite_last_error(), "on GPU 0");
	assert_contains(hsalite_last_error(), "need PCIe atomics");
	return false;
}

static void hostcall_printf_is_served_or_refused(void **state)
{
	(void)state;
	if (was_served(dispatch("runtime-talk", "every_lane", &(unsigned){ 9 }, sizeof(unsigned))))
		assert_string_equal(printed,
				    "1: lane 0 of a line that takes several calls to send has 9\n");
}

static void buffered_printf_comes_at_the_finish_which_must_precede_the_next(void **state)
{
	unsigned salt = 8;

	(void)state;
	assert_success(dispatch("runtime-talk-buffered", "every_lane", &salt, sizeof(salt)));
	assert_status(dispatch("runtime-talk-opencl", "every_lane", &salt, sizeof(salt)),
		      HSA_STATUS_ERROR_INVALID_RUNTIME_STATE);
	assert_contains(hsalite_last_error(), "hsalite_services_finish");
	assert_string_equal(printed, "");
	assert_success(hsalite_services_finish(services));
	assert_string_equal(printed,
			    "1: lane 0 of a line that takes several calls to send has 8\n");
}

static void malloc_is_served_or_refused(void **state)
{
	struct {
		void **out;
		uint64_t size;
	} arguments = { gpu_host_buffer(gpu, sizeof(void *)), 100000 };
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	(void)state;
	if (!was_served(dispatch("runtime-calling", "allocate", &arguments, sizeof(arguments))))
		return;
	assert_success(hsa_amd_pointer_info(*arguments.out, &info, NULL, NULL, NULL));
	assert_int_equal(info.agentOwner.handle, gpu->agent.handle);
	assert_true(info.sizeInBytes >= arguments.size);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(hostcall_printf_is_served_or_refused, set_up,
						tear_down),
		cmocka_unit_test_setup_teardown(
			buffered_printf_comes_at_the_finish_which_must_precede_the_next, set_up,
			tear_down),
		cmocka_unit_test_setup_teardown(malloc_is_served_or_refused, set_up, tear_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
