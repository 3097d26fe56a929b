/* Compiled kernels give the results that the host computes. */
#include <math.h>
#include <string.h>

#include "hsa/api/standard/groups.h"

static void check_vector_add(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t count = 1000;
	const uint32_t room = 1024;
	float *a = gpu_host_buffer(gpu, room * sizeof(float));
	float *b = gpu_host_buffer(gpu, room * sizeof(float));
	struct vector_add_args args = { gpu_host_buffer(gpu, room * sizeof(float)), a, b };

	for (uint32_t i = 0; i < room; i++) {
		a[i] = (float)i / 3;
		b[i] = 1000 / (float)(i + 1);
	}
	gpu_run(gpu, gpu_dispatch_packet(gpu, find_kernel(gpu, executable, "vector_add"), &args,
					 sizeof(args), count, 256));
	for (uint32_t i = 0; i < room; i++) {
		float expected = i < count ? a[i] + b[i] : 0;

		assert_memory_equal(&args.sum[i], &expected, sizeof(expected));
	}
}

/* Each dimension ends in a partial group. The spare plane catches work-items past the end. */
static void check_grid(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t width = 19, height = 7, depth = 5;
	const uint32_t cells = width * height * (depth + 1);
	struct grid_args args = { gpu_host_buffer(gpu, cells * sizeof(uint32_t)), width, height };
	hsa_kernel_dispatch_packet_t packet = gpu_dispatch_packet(
		gpu, find_kernel(gpu, executable, "mark_position"), &args, sizeof(args), width, 8);

	packet.setup = 3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
	packet.grid_size_y = height;
	packet.grid_size_z = depth;
	packet.workgroup_size_y = 4;
	packet.workgroup_size_z = 3;
	gpu_run(gpu, packet);
	for (uint32_t i = 0; i < cells; i++) {
		uint32_t x = i % width, y = i / width % height, z = i / width / height;

		assert_int_equal(args.out[i], z < depth ? 1 << 24 | z << 16 | y << 8 | x : 0);
	}
}

static void check_reduction(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t groups = 5;
	const uint32_t count = groups * REDUCTION_GROUP;
	struct kernel kernel = find_kernel(gpu, executable, "sum_each_group");
	struct map_args args = { noise_words(gpu, groups), noise_words(gpu, count) };

	assert_int_equal(kernel.group_size, REDUCTION_GROUP * sizeof(uint32_t));
	gpu_run(gpu, gpu_dispatch_packet(gpu, kernel, &args, sizeof(args), count, REDUCTION_GROUP));
	for (uint32_t group = 0; group < groups; group++) {
		uint32_t sum = 0;

		for (uint32_t i = 0; i < REDUCTION_GROUP; i++)
			sum += args.in[group * REDUCTION_GROUP + i];
		assert_int_equal(args.out[group], sum);
	}
}

static void check_function_table(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t count = 150;
	const uint32_t *in = noise_words(gpu, count);
	const uint32_t *out =
		run_map(gpu, find_kernel(gpu, executable, "call_through_table"), in, count);

	for (uint32_t i = 0; i < count; i++) {
		const uint32_t expected[] = { in[i] * 3, ~in[i], in[i] / 2 };

		assert_int_equal(out[i], expected[in[i] % 3]);
	}
}

static void check_variables(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t count = 200;
	const uint32_t *in = noise_words(gpu, count);
	void *counter = find_variable(gpu, executable, "counter");
	uint32_t expected = 77;
	uint32_t value = 0;

	assert_success(hsa_memory_copy(&value, counter, sizeof(value)));
	assert_int_equal(value, COUNTER_START);
	assert_success(hsa_memory_copy(counter, &expected, sizeof(expected)));

	const uint32_t *zeroed = run_map(gpu, find_kernel(gpu, executable, "count"), in, count);

	for (uint32_t i = 0; i < count; i++) {
		expected += in[i];
		assert_int_equal(zeroed[i], 0);
	}
	assert_success(hsa_memory_copy(&value, counter, sizeof(value)));
	assert_int_equal(value, expected);
}

/* All three are queued before any is awaited, so scratch has to grow behind a running kernel. */
static void check_scratch(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t count = 300;
	const uint32_t words[] = { SMALL_SCRATCH_WORDS, LARGE_SCRATCH_WORDS, SMALL_SCRATCH_WORDS };
	const uint32_t *in = noise_words(gpu, count);
	hsa_kernel_dispatch_packet_t packets[COUNT_OF(words)];
	uint32_t *out[COUNT_OF(words)];

	for (size_t n = 0; n < COUNT_OF(words); n++) {
		const char *name =
			words[n] == SMALL_SCRATCH_WORDS ? "small_scratch" : "large_scratch";

		out[n] = noise_words(gpu, count);
		packets[n] = map_packet(gpu, find_kernel(gpu, executable, name), out[n], in, count);
		assert_true(packets[n].private_segment_size >= words[n] * sizeof(uint32_t));
	}
	submit(gpu->queue, &packets[0]);
	submit(gpu->queue, &packets[1]);
	gpu_run(gpu, packets[2]);
	for (size_t n = 0; n < COUNT_OF(words); n++) {
		uint32_t array[LARGE_SCRATCH_WORDS];

		for (uint32_t i = 0; i < count; i++)
			assert_int_equal(out[n][i], shuffle(array, words[n], in[i]));
	}
}

/* Divisors of every width, and floats of both signs from 2^-31 to 2^31. */
static void make_operands(struct operands *operands, uint32_t index)
{
	fill_with_noise(operands, sizeof(*operands), index);
	operands->x32 = ldexpf((float)(int32_t)operands->a32, -(int)(index % 61));
	operands->y32 = ldexpf((float)(int32_t)(operands->b32 | 1), -(int)(index % 47));
	operands->x64 = ldexp((double)(int64_t)operands->a64, -32 - (int)(index % 59));
	operands->y64 = ldexp((double)(int64_t)(operands->b64 | 1), -32 - (int)(index % 43));
	operands->b32 = (uint32_t)((int32_t)operands->b32 >> index % 32) | 1;
	operands->b64 = (uint64_t)((int64_t)operands->b64 >> index % 64) | 1;
	if (index % 5 == 0)
		operands->a64 >>= 32; /* the compiler has a short cut for narrow operands */
}

static void check_arithmetic(struct gpu *gpu, hsa_executable_t executable)
{
	const uint32_t count = 256;
	struct operands *in = gpu_host_buffer(gpu, count * sizeof(*in));
	struct arithmetic_args args = { gpu_host_buffer(gpu, count * sizeof(struct results)), in };

	for (uint32_t i = 0; i < count; i++)
		make_operands(&in[i], i);
	gpu_run(gpu, gpu_dispatch_packet(gpu, find_kernel(gpu, executable, "arithmetic"), &args,
					 sizeof(args), count, 64));
	for (uint32_t i = 0; i < count; i++) {
		struct results expected;

		calculate(&expected, &in[i]);
		assert_memory_equal(&args.out[i], &expected, sizeof(expected));
	}
}

static void check_wave_size(struct gpu *gpu, hsa_executable_t executable, uint32_t lanes)
{
	const uint32_t count = 128;
	const uint32_t *in = noise_words(gpu, count);
	const uint32_t *out =
		run_map(gpu, find_kernel(gpu, executable, "first_of_wave"), in, count);
	uint32_t reported;

	for (uint32_t i = 0; i < count; i++)
		assert_int_equal(out[i], in[i - i % lanes]);
	assert_success(hsa_executable_symbol_get_info(
		find_symbol(gpu, executable, "first_of_wave.kd"),
		(hsa_executable_symbol_info_t)HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE,
		&reported));
	assert_int_equal(reported, lanes);
}

static void check_everything(struct gpu *gpu, hsa_executable_t executable)
{
	check_vector_add(gpu, executable);
	check_grid(gpu, executable);
	check_reduction(gpu, executable);
	check_scratch(gpu, executable);
	check_function_table(gpu, executable);
	check_variables(gpu, executable);
	check_arithmetic(gpu, executable);
}

static hsa_executable_t optimised(struct gpu *gpu)
{
	return gpu_load(gpu, "api-compute");
}

static void vector_add_stops_inside_the_last_group(void **state)
{
	check_vector_add(*state, optimised(*state));
}

static void a_3d_grid_visits_each_cell_once(void **state)
{
	check_grid(*state, optimised(*state));
}

static void groups_reduce_through_lds(void **state)
{
	check_reduction(*state, optimised(*state));
}

static void lanes_call_different_functions_from_a_table(void **state)
{
	check_function_table(*state, optimised(*state));
}

static void host_and_kernel_share_device_variables(void **state)
{
	check_variables(*state, optimised(*state));
}

static void scratch_grows_between_dispatches(void **state)
{
	check_scratch(*state, optimised(*state));
}

static void arithmetic_matches_the_host_bit_for_bit(void **state)
{
	check_arithmetic(*state, optimised(*state));
}

static void unoptimised_code_gives_the_same_results(void **state)
{
	check_everything(*state, gpu_load(*state, "api-compute-O0"));
}

/* On gfx11 the one queue goes from wave32 scratch to wave64 scratch and back. */
static void each_wave_size_gives_the_same_results(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t native = optimised(gpu);

	if (strncmp(gpu->name, "gfx9", 4) == 0) {
		check_wave_size(gpu, native, 64);
		return;
	}
	hsa_executable_t wave64 = gpu_load(gpu, "api-compute-wave64");

	check_wave_size(gpu, native, 32);
	check_scratch(gpu, native);
	check_wave_size(gpu, wave64, 64);
	check_everything(gpu, wave64);
	check_scratch(gpu, native);
}

static void bytes_survive_a_copy_to_vram_and_back(void **state)
{
	static uint8_t sent[100003], received[sizeof(sent)];
	struct gpu *gpu = *state;
	char *vram = gpu_allocate(gpu, gpu->vram, sizeof(sent) + 1);

	fill_with_noise(sent, sizeof(sent), 1);
	assert_success(hsa_memory_copy(vram + 1, sent, sizeof(sent)));
	assert_success(hsa_memory_copy(received, vram + 1, sizeof(sent)));
	assert_memory_equal(received, sent, sizeof(sent));
}

static void a_kernel_works_on_what_was_copied_to_vram(void **state)
{
	const uint32_t count = 2000;
	const size_t size = count * sizeof(uint32_t);
	struct gpu *gpu = *state;
	uint32_t *in = noise_words(gpu, count);
	uint32_t *out = gpu_host_buffer(gpu, size);
	uint32_t *vram = gpu_allocate(gpu, gpu->vram, size);
	hsa_signal_t copied = gpu_signal(gpu, 1);

	assert_success(
		hsa_amd_memory_async_copy(vram, gpu->agent, in, gpu->cpu, size, 0, NULL, copied));
	wait_for(copied, 0);
	gpu_run(gpu, map_packet(gpu, load_step(gpu), vram, vram, count));
	hsa_signal_store_screlease(copied, 1);
	assert_success(
		hsa_amd_memory_async_copy(out, gpu->cpu, vram, gpu->agent, size, 0, NULL, copied));
	wait_for(copied, 0);
	assert_stepped(out, in, count);
}

int compute_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(vector_add_stops_inside_the_last_group),
		gpu_test(a_3d_grid_visits_each_cell_once),
		gpu_test(groups_reduce_through_lds),
		gpu_test(lanes_call_different_functions_from_a_table),
		gpu_test(host_and_kernel_share_device_variables),
		gpu_test(scratch_grows_between_dispatches),
		gpu_test(arithmetic_matches_the_host_bit_for_bit),
		gpu_test(unoptimised_code_gives_the_same_results),
		gpu_test(each_wave_size_gives_the_same_results),
		gpu_test(bytes_survive_a_copy_to_vram_and_back),
		gpu_test(a_kernel_works_on_what_was_copied_to_vram),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
