/* printf in its three forms, malloc, and calls into the program. The host's printf is the oracle.
 */
#include <stdio.h>
#include <string.h>

#include "runtime/kernels/calls.h"
#include "runtime/output.h"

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

static void an_overflow_is_reported_and_a_larger_buffer_mends_it(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "talk-buffered"), "every_lane");
	hsalite_services *services = hsalite_gpu_services(*state);
	unsigned salt = 0;

	capture(services);
	assert_ok(hsalite_services_set_printf_size(services, 256));
	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { 64 }, .block = { 64 }), ARGUMENT(salt)));
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_message("256 bytes overflowed");

	struct output *output = capture(services);

	assert_ok(hsalite_services_set_printf_size(services, 4096));
	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { 64 }, .block = { 64 }), ARGUMENT(salt)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	check_lanes(output, 64, salt);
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

static void a_kernel_cannot_free_the_programs_memory_or_forge_a_printf(void **state)
{
	void *mine = host_memory(*state, 16);

	if (!call(*state, 3, (uintptr_t)mine, HSA_STATUS_ERROR_INVALID_ALLOCATION))
		return;
	assert_ok(hsa_memory_free(mine));
	call(*state, 2, UINT64_C(123456) << 8 | 7 << 5, HSA_STATUS_ERROR);
	assert_message("a printf that it had not begun");
}

static hsa_status_t find_kernarg_region(hsa_region_t region, void *result)
{
	uint32_t flags = 0;

	hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	*(hsa_region_t *)result = region;
	return flags & HSA_REGION_GLOBAL_FLAG_KERNARG ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

/* Uses launch.h only to load. Returns the status of the preparation. */
static hsa_status_t dispatch_by_hand(hsalite_gpu *gpu, hsalite_services *services,
				     hsa_queue_t *queue, const char *module)
{
	hsalite_kernel_info info = { .size = sizeof(info) };
	hsa_kernel_dispatch_packet_t *packet = queue->base_address;
	uint64_t index = hsa_queue_load_write_index_relaxed(queue);
	hsa_region_t region;

	packet += index;
	assert_ok(hsalite_kernel_get_info(kernel_of(load_module(gpu, module), "formats"), &info));
	assert_status(
		hsa_agent_iterate_regions(hsalite_gpu_agent(gpu), find_kernarg_region, &region),
		HSA_STATUS_INFO_BREAK);
	assert_ok(hsa_memory_allocate(region, 1024, &packet->kernarg_address));
	*(int *)packet->kernarg_address = 9;
	packet->setup = packet->workgroup_size_x = packet->workgroup_size_y =
		packet->workgroup_size_z = 1;
	packet->grid_size_x = packet->grid_size_y = packet->grid_size_z = 1;
	packet->private_segment_size = 2048;
	assert_ok(hsa_executable_symbol_get_info(
		info.symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet->kernel_object));
	assert_ok(hsa_signal_create(1, 0, NULL, &packet->completion_signal));

	hsa_signal_t done = packet->completion_signal;
	hsa_status_t status = hsalite_services_prepare(services, info.symbol, queue, packet);

	if (status != HSA_STATUS_SUCCESS)
		return status;
	hsa_queue_store_write_index_screlease(queue, index + 1);
	__atomic_store_n(&packet->header,
			 HSA_PACKET_TYPE_KERNEL_DISPATCH | 1 << HSA_PACKET_HEADER_BARRIER |
				 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
				 HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
			 __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
	assert_int_equal(hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, PATIENCE_NS,
						   HSA_WAIT_STATE_BLOCKED),
			 0);
	return hsalite_services_finish(services);
}

static void a_program_with_its_own_packets_gets_printf_and_the_refusal(void **state)
{
	hsa_agent_t agent = hsalite_gpu_agent(*state);
	bool is_refused = in_profile("no-pcie-atomics");
	hsalite_services *services;
	hsa_queue_t *queue;

	assert_ok(hsa_queue_create(agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &queue));
	assert_ok(hsalite_services_create(agent, &services));

	struct output *output = capture(services);

	assert_ok(dispatch_by_hand(*state, services, queue, "talk-buffered"));
	assert_string_equal(output->text[0], hosts_text(9));
	output = capture(services);
	assert_status(dispatch_by_hand(*state, services, queue, "talk"),
		      is_refused ? HSALITE_STATUS_NO_PCIE_ATOMICS : HSA_STATUS_SUCCESS);
	assert_string_equal(output->text[0], is_refused ? "" : hosts_text(9));
	assert_ok(hsa_queue_destroy(queue));
	hsalite_services_destroy(services);
}

static void buffered_printf_that_hides_an_assert_in_v4_is_refused(void **state)
{
	int value = 1;

	assert_status(LAUNCH(kernel_of(load_module(*state, "talk-buffered-v4-assert"), "insist"),
			     NULL, ARGUMENT(value)),
		      HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_message("-mcode-object-version=5");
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
		GPU_TEST(lanes_get_blocks_of_their_own_from_malloc),
		GPU_TEST(a_service_answers_each_lane_once_it_is_registered),
		GPU_TEST(only_an_allowed_host_function_is_called),
		GPU_TEST(a_kernel_cannot_free_the_programs_memory_or_forge_a_printf),
		GPU_TEST(a_program_with_its_own_packets_gets_printf_and_the_refusal),
		GPU_TEST(buffered_printf_that_hides_an_assert_in_v4_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
