/* Cooperative queues, on which the work-groups of a dispatch may wait for each other. */
#include "hsa/api/extended/groups.h"
#include "hsa/api/kernels/grid.h"

#define GROUP_SIZE 64

static hsa_queue_t *cooperative_queue(const struct gpu *gpu, uint32_t size)
{
	hsa_queue_t *queue;

	assert_success(hsa_queue_create(gpu->agent, size, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL,
					UINT32_MAX, UINT32_MAX, &queue));
	return queue;
}

static void check_rotation(struct gpu *gpu, hsa_queue_t *queue, uint32_t groups)
{
	uint32_t count = groups * GROUP_SIZE;
	size_t size = count * sizeof(uint32_t);
	uint32_t *before = noise_words(gpu, count), *after = noise_words(gpu, count);
	struct rotation_args args = { gpu_allocate(gpu, gpu->vram, size),
				      gpu_allocate(gpu, gpu->vram, sizeof(uint32_t)), groups };
	hsa_executable_t code = gpu_load(gpu, "api-grid");
	hsa_kernel_dispatch_packet_t prepare = gpu_dispatch_packet(
		gpu, find_kernel(gpu, code, "prepare"), &args, sizeof(args), 1, 1);
	hsa_kernel_dispatch_packet_t rotate = gpu_dispatch_packet(
		gpu, find_kernel(gpu, code, "rotate"), &args, sizeof(args), count, GROUP_SIZE);

	assert_success(hsa_memory_copy(args.words, before, size));
	rotate.completion_signal = gpu_signal(gpu, 1);
	submit(queue, &prepare);
	submit(queue, &rotate);
	wait_for(rotate.completion_signal, 0);
	assert_success(hsa_memory_copy(after, args.words, size));
	for (uint32_t i = 0; i < count; i++) {
		uint32_t word = before[(i + ROTATIONS * GROUP_SIZE) % count];

		for (int round = 0; round < ROTATIONS; round++)
			word = next_step(word);
		assert_int_equal(after[i], word);
	}
}

static void a_group_on_every_cu_passes_barriers_for_the_whole_grid(void **state)
{
	struct gpu *gpu = *state;
	hsa_queue_t *queue = cooperative_queue(gpu, 64);
	bool is_offered;
	uint32_t cus;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES, &is_offered));
	assert_true(is_offered);
	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT,
		&cus));
	assert_true(cus > 1);
	check_rotation(gpu, queue, cus);
	assert_success(hsa_queue_destroy(queue));
}

static void all_who_ask_share_one_queue_until_the_last_destroys_it(void **state)
{
	struct gpu *gpu = *state;

	/* The driver allows one at a time, so the second round shows that the first has let go. */
	for (int round = 0; round < 2; round++) {
		hsa_queue_t *first = cooperative_queue(gpu, 64);
		hsa_queue_t *second = cooperative_queue(gpu, 1024);

		assert_ptr_equal(first, second);
		assert_int_equal(first->size, 16384);
		assert_success(hsa_queue_destroy(first));
		check_rotation(gpu, second, 2);
		assert_success(hsa_queue_destroy(second));
		if (!on_rocr()) /* it follows the pointer */
			assert_error(hsa_queue_destroy(second), INVALID_QUEUE);
	}
}

int cooperative_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_group_on_every_cu_passes_barriers_for_the_whole_grid),
		cmocka_unit_test(all_who_ask_share_one_queue_until_the_last_destroys_it),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
