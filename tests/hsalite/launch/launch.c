/* launch.h with kernels that behave: arguments, sizes, order, variables, and what is refused. */
#include <pthread.h>
#include <string.h>

#include "hsalite/launch/fixture.h"

static void arguments_of_every_size_arrive(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "launch"), "sum_of_arguments.kd");
	double *out = host_memory(*state, sizeof(*out));
	struct {
		char letter;
		double real;
		short small;
	} c = { 3, 0.25, -400 };
	char a = 1;
	short b = 20;
	float d = 0.5F;
	uint64_t e = UINT64_C(1) << 40;

	assert_ok(LAUNCH(kernel, NULL, ARGUMENT(a), ARGUMENT(out), ARGUMENT(b), ARGUMENT(c),
			 ARGUMENT(d), ARGUMENT(e)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_true(*out == a + b + c.letter + c.real + c.small + d + (double)e);
}

static void a_kernel_sees_its_grid_in_every_version(void **state)
{
	static const char *const versions[] = { "launch", "launch-v4", "launch-v6" };
	unsigned width = 10, height = 6, depth = 4;
	size_t count = (size_t)width * height * depth;
	unsigned *out = host_memory(*state, count * sizeof(*out));

	for (size_t v = 0; v < COUNT_OF(versions); v++) {
		memset(out, 0, count * sizeof(*out));
		assert_ok(LAUNCH(kernel_of(load_module(*state, versions[v]), "locate"),
				 OPTIONS(.grid = { width, height, depth }, .block = { 4, 3, 1 }),
				 ARGUMENT(out), ARGUMENT(width), ARGUMENT(height)));
		assert_ok(hsalite_wait(*state, PATIENCE_NS));
		for (size_t i = 0; i < count; i++)
			assert_int_equal(out[i], 3 << 24 | 2 << 16 | 4 << 8 | i % width);
	}
}

static void a_kernel_for_whole_blocks_refuses_a_partial_one(void **state)
{
	static const struct {
		uint32_t grid[3], block[3];
		const char *advice;
	} cases[] = {
		{ { 100 }, { 64 }, "Use a grid of 64 or 128," },
		{ { 1 }, { 64 }, "Use a grid of 64," },
		{ { UINT32_MAX }, { 64 }, "Use a grid of 4294967232," },
		{ { 8, 7 }, { 4, 3 }, "Use a grid of 8 x 6 or 8 x 9," },
		{ { 4, 1, 3 }, { 4, 1, 2 }, "Use a grid of 4 x 1 x 2 or 4 x 1 x 4," },
	};
	hsalite_kernel *kernel = kernel_of(load_module(*state, "launch-whole-blocks"), "locate");
	unsigned width = 128, height = 1, *out = host_memory(*state, width * sizeof(*out));

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		hsalite_launch_options options = { .size = sizeof(options) };

		memcpy(options.grid, cases[i].grid, sizeof(options.grid));
		memcpy(options.block, cases[i].block, sizeof(options.block));
		assert_status(
			LAUNCH(kernel, &options, ARGUMENT(out), ARGUMENT(width), ARGUMENT(height)),
			HSA_STATUS_ERROR_INVALID_ARGUMENT);
		assert_message("compiled for whole blocks");
		assert_message(cases[i].advice);
		assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_INVALID_ARGUMENT);
		assert_int_equal(out[0], 0);
	}
	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { width }, .block = { 64 }), ARGUMENT(out),
			 ARGUMENT(width), ARGUMENT(height)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(out[width - 1], 2 << 24 | 1 << 16 | 1 << 8 | (width - 1));
}

static void more_launches_than_fit_the_queue_run_in_order(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "launch"), "mix_in");
	unsigned *result = host_memory(*state, sizeof(*result)), expected = 0;

	for (unsigned i = 0; i < 1200; i++) {
		assert_ok(LAUNCH(kernel, NULL, ARGUMENT(result), ARGUMENT(i)));
		expected = expected * 31 + i;
	}
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(*result, expected);
}

enum {
	THREADS = 4,
	ROUNDS = 25,
	LAUNCHES_PER_ROUND = 3
};

struct sharing {
	hsalite_gpu *gpu;
	hsalite_kernel *kernel;
};

static void *launch_and_wait(void *argument)
{
	struct sharing *shared = argument;
	unsigned failures = 0;

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < LAUNCHES_PER_ROUND; i++)
			failures |= hsalite_launch(shared->kernel, NULL, NULL, 0);
		failures |= hsalite_wait(shared->gpu, PATIENCE_NS);
	}
	return failures ? argument : NULL;
}

static void threads_share_a_gpu_and_a_variable(void **state)
{
	hsalite_module *module = load_module(*state, "launch");
	struct sharing shared = { *state, kernel_of(module, "count") };
	pthread_t threads[THREADS];
	unsigned value = 0;
	void *failed;

	assert_ok(hsalite_module_read_variable(module, "counter", &value, sizeof(value)));
	assert_int_equal(value, 7);
	value = 1000;
	assert_ok(hsalite_module_write_variable(module, "counter", &value, sizeof(value)));
	for (int i = 0; i < THREADS; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, launch_and_wait, &shared), 0);
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], &failed);
		assert_null(failed);
	}
	assert_ok(hsalite_module_read_variable(module, "counter", &value, sizeof(value)));
	assert_int_equal(value, 1000 + THREADS * ROUNDS * LAUNCHES_PER_ROUND);

	assert_status(hsalite_module_read_variable(module, "counter", &failed, sizeof(failed)),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(hsalite_module_read_variable(module, "conter", &value, sizeof(value)),
		      HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
	assert_message("counter");
}

static void dynamic_lds_works_on_device_memory(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "launch"), "reverse_in_lds");
	unsigned values[200];
	void *buffer;

	for (unsigned i = 0; i < COUNT_OF(values); i++)
		values[i] = i * i;
	assert_ok(hsalite_allocate(*state, HSALITE_MEMORY_DEVICE, sizeof(values), &buffer));
	assert_ok(hsa_memory_copy(buffer, values, sizeof(values)));
	assert_ok(LAUNCH(kernel,
			 OPTIONS(.grid = { 200 }, .block = { 200 }, .lds_size = sizeof(values)),
			 ARGUMENT(buffer)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_ok(hsa_memory_copy(values, buffer, sizeof(values)));
	for (unsigned i = 0; i < COUNT_OF(values); i++)
		assert_int_equal(values[199 - i], i * i);
}

static void opencl_local_arguments_get_aligned_places(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "local"), "two_arrays");
	int64_t *out = host_memory(*state, 16 * sizeof(*out));
	uint32_t bytes = 3, words = 16 * sizeof(*out);

	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { 16 }, .block = { 16 }), ARGUMENT(out),
			 ARGUMENT(bytes), ARGUMENT(words)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	for (int64_t i = 0; i < 16; i++)
		assert_int_equal(out[i], ((15 - i) << 32) + i % 3 + 1);

	assert_status(LAUNCH(kernel, OPTIONS(.grid = { 16 }, .block = { 8 }), ARGUMENT(out),
			     ARGUMENT(bytes), ARGUMENT(words)),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_message("exactly 16 x 1 x 1");
}

static void recursion_gets_the_stack_that_is_asked_for(void **state)
{
	hsalite_module *module = load_module(*state, "launch");
	hsalite_kernel *kernel = kernel_of(module, "recurse");
	unsigned *out = host_memory(*state, 80 * sizeof(*out)), depth = 60;

	for (int i = 0; i < 3; i++) /* so that the ring holds packets that need no scratch */
		assert_ok(hsalite_launch(kernel_of(module, "nothing"), NULL, NULL, 0));

	assert_ok(LAUNCH(kernel, OPTIONS(.grid = { 80 }, .block = { 80 }, .stack_size = 12000),
			 ARGUMENT(out), ARGUMENT(depth)));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	for (unsigned i = 0; i < 80; i++)
		assert_int_equal(out[i], (depth + i) * (depth + i + 1) / 2);

	assert_status(
		LAUNCH(kernel, OPTIONS(.stack_size = 1 << 22), ARGUMENT(out), ARGUMENT(depth)),
		HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_message("cannot launch recurse");
	assert_message("scratch per lane");
}

static void constructors_run_at_load_and_destructors_at_unload(void **state)
{
	hsalite_module *module = load_module(*state, "constructed");
	unsigned *farewell = host_memory(*state, sizeof(*farewell)), answer = 0;

	assert_ok(hsalite_module_read_variable(module, "answer", &answer, sizeof(answer)));
	assert_int_equal(answer, 42);
	assert_ok(hsalite_module_write_variable(module, "farewell", &farewell, sizeof(farewell)));
	hsalite_module_unload(module);
	assert_int_equal(*farewell, 43);
}

static void a_launch_is_asynchronous_and_a_wait_can_time_out(void **state)
{
	hsalite_kernel *kernel = kernel_of(load_module(*state, "launch"), "wait_for_flag");
	hsa_signal_t flag;
	volatile hsa_signal_value_t *address;
	uint64_t ns;

	/* A signal's value is memory that both sides see at once, with or without PCIe atomics. */
	assert_ok(hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &flag));
	assert_ok(hsa_amd_signal_value_pointer(flag, &address));
	assert_status(hsalite_gpu_last_duration(*state, &ns),
		      HSA_STATUS_ERROR_INVALID_RUNTIME_STATE);
	assert_ok(hsalite_gpu_time_launches(*state, true));

	double start = seconds_now();

	assert_ok(LAUNCH(kernel, NULL, ARGUMENT(address)));
	assert_status(hsalite_wait(*state, 50000000), HSALITE_STATUS_TIMEOUT);
	assert_message("wait_for_flag has not finished");
	if (!strncmp(required_variable("HSALITE_TEST_TARGET"), "gfx110", 6) &&
	    !in_profile("linux-6.1"))
		assert_message("Try the program under `hsalite debug`");
	assert_true(seconds_now() - start >= 0.05);
	hsa_signal_store_screlease(flag, 1);
	assert_ok(hsalite_wait(*state, PATIENCE_NS));

	/* By the GPU's clock, which has another rate, it took no longer than the host saw. */
	assert_ok(hsalite_gpu_last_duration(*state, &ns));
	assert_in_range(ns, 1, (uint64_t)((seconds_now() - start) * 1.05e9));
}

static void a_refused_launch_is_also_reported_by_the_next_wait(void **state)
{
	hsalite_module *module = load_module(*state, "launch");
	unsigned *result = host_memory(*state, sizeof(*result)), value = 5;
	uint64_t too_wide = 5;

	assert_status(
		LAUNCH(kernel_of(module, "mix_in"), NULL, ARGUMENT(result), ARGUMENT(too_wide)),
		HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_ok(LAUNCH(kernel_of(module, "mix_in"), NULL, ARGUMENT(result), ARGUMENT(value)));
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_message("cannot launch mix_in on GPU 0");
	assert_message("argument 2 has 4 bytes and was given 8");
	assert_int_equal(*result, 5);
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
}

static void impossible_launches_say_why(void **state)
{
	hsalite_module *module = load_module(*state, "launch");
	hsalite_kernel *nothing = kernel_of(module, "nothing");
	struct {
		hsalite_launch_options known;
		uint32_t later;
	} newer = { { .size = sizeof(newer) }, 0 };

	assert_status(hsalite_launch(kernel_of(module, "mix_in"), NULL, NULL, 0),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_message("takes 2 arguments and was given 0");
	assert_status(hsalite_launch(nothing, OPTIONS(.block = { 65536, 65536, 2 }), NULL, 0),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_message("at most 1024");
	assert_status(hsalite_launch(kernel_of(module, "small_blocks_only"),
				     OPTIONS(.block = { 65 }), NULL, 0),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_message("at most 64");

	bool has_large_lds = !strcmp(required_variable("HSALITE_TEST_TARGET"), "gfx950");

	assert_status(hsalite_launch(nothing, OPTIONS(.lds_size = has_large_lds ? 163841 : 65537),
				     NULL, 0),
		      HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_message(has_large_lds ? "163841 bytes of LDS" : "65537 bytes of LDS");
	assert_status(hsalite_launch(nothing, &(hsalite_launch_options){ 0 }, NULL, 0),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_message("sizeof(hsalite_launch_options)");
	assert_ok(hsalite_launch(nothing, &newer.known, NULL, 0));
	newer.later = 1;
	assert_status(hsalite_launch(nothing, &newer.known, NULL, 0),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

static void what_cannot_be_opened_or_found_is_named(void **state)
{
	hsalite_module *module = load_module(*state, "launch"), *other;
	hsalite_kernel *kernel;
	hsalite_gpu *gpu;

	assert_status(hsalite_module_find_kernel(module, "no\033such", &kernel),
		      HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
	assert_message("no\\x1bsuch");
	assert_message("reverse_in_lds");
	assert_status(hsalite_module_find_kernel(module, "counter", &kernel),
		      HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
	assert_status(hsalite_module_load_file(*state, "/no/such.co", &other),
		      HSA_STATUS_ERROR_INVALID_FILE);
	assert_message("/no/such.co: No such file");
	assert_status(hsalite_module_load_file(*state, "/", &other), HSA_STATUS_ERROR_INVALID_FILE);
	assert_status(hsalite_module_load_memory(*state, "text", 4, &other),
		      HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	assert_status(hsalite_gpu_open(64, &gpu), HSA_STATUS_ERROR_INVALID_INDEX);
	assert_message("GPU 64");
}

static void the_hsa_objects_behind_it_can_be_used(void **state)
{
	struct file file = read_file(
		kernel_path(required_variable("HSALITE_TEST_TARGET"), "runtime-launch").text);
	hsa_agent_t agent = hsalite_gpu_agent(*state);
	hsalite_kernel_info info = { .size = sizeof(info) };
	hsalite_argument_info argument = { .size = sizeof(argument) };
	hsa_executable_symbol_t symbol;
	hsalite_module *module;
	hsa_queue_t *queue;

	assert_ok(hsalite_module_load_memory(*state, file.bytes, file.size, &module));
	memset(file.bytes, 0, file.size);
	free(file.bytes);
	assert_ok(hsalite_kernel_get_info(kernel_of(module, "mix_in"), &info));
	assert_ok(hsa_executable_get_symbol_by_name(hsalite_module_executable(module), "mix_in.kd",
						    &agent, &symbol));
	assert_int_equal(symbol.handle, info.symbol.handle);
	assert_int_equal(info.argument_count, 2);
	assert_false(info.makes_host_calls);
	assert_ok(hsalite_kernel_get_argument(kernel_of(module, "mix_in"), 0, &argument));
	assert_int_equal(argument.kind, HSALITE_ARGUMENT_POINTER);

	assert_ok(hsalite_gpu_queue(*state, &queue));
	assert_ok(hsalite_launch(kernel_of(module, "nothing"), NULL, NULL, 0));
	assert_ok(hsalite_wait(*state, PATIENCE_NS));
	assert_int_equal(hsa_queue_load_write_index_relaxed(queue), 1);
	assert_status(hsa_queue_destroy(queue), HSA_STATUS_ERROR_INVALID_QUEUE);
}

static void guarded_memory_ends_with_its_page_and_is_otherwise_ordinary(void **state)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	char *buffer;

	assert_ok(hsalite_allocate(*state, HSALITE_MEMORY_GUARDED, 5001, (void **)&buffer));
	assert_int_equal(((uintptr_t)buffer + 5004) % 4096, 0);
	assert_ok(hsa_amd_pointer_info(buffer + 5000, &info, NULL, NULL, NULL));
	assert_ptr_equal(info.agentBaseAddress, buffer);
	assert_int_equal(info.sizeInBytes, 5001);
	assert_ok(hsa_memory_free(buffer));
	assert_status(hsalite_allocate(*state, HSALITE_MEMORY_GUARDED, SIZE_MAX, (void **)&buffer),
		      HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(guarded_memory_ends_with_its_page_and_is_otherwise_ordinary),
		GPU_TEST(arguments_of_every_size_arrive),
		GPU_TEST(a_kernel_sees_its_grid_in_every_version),
		GPU_TEST(a_kernel_for_whole_blocks_refuses_a_partial_one),
		GPU_TEST(more_launches_than_fit_the_queue_run_in_order),
		GPU_TEST(threads_share_a_gpu_and_a_variable),
		GPU_TEST(dynamic_lds_works_on_device_memory),
		GPU_TEST(opencl_local_arguments_get_aligned_places),
		GPU_TEST(recursion_gets_the_stack_that_is_asked_for),
		GPU_TEST(constructors_run_at_load_and_destructors_at_unload),
		GPU_TEST(a_launch_is_asynchronous_and_a_wait_can_time_out),
		GPU_TEST(a_refused_launch_is_also_reported_by_the_next_wait),
		GPU_TEST(impossible_launches_say_why),
		GPU_TEST(what_cannot_be_opened_or_found_is_named),
		GPU_TEST(the_hsa_objects_behind_it_can_be_used),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
