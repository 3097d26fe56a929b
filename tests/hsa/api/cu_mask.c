/* HSA_CU_MASK, on two GPUs. Each test starts the runtime afresh, with a value of its own. */
#include <string.h>

#include "hsa/api/common.h"

/* The first 64 CUs are enough to tell the masks apart. */
#define EVERY_CU UINT64_MAX

static uint64_t existing_cus(const struct gpu *gpu)
{
	uint32_t count;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &count));
	return count < 64 ? (UINT64_C(1) << count) - 1 : EVERY_CU;
}

static void assert_has_cus(const struct gpu *gpu, uint64_t expected)
{
	uint32_t mask[2];

	assert_success(hsa_amd_queue_cu_get_mask(gpu->queue, 64, mask));
	assert_int_equal((uint64_t)mask[1] << 32 | mask[0], expected & existing_cus(gpu));
}

static void expect_masks(const char *value, uint64_t on_first, uint64_t on_second)
{
	setenv("HSA_CU_MASK", value, 1);

	struct gpu *first = gpu_open(0), *second = gpu_open(1);

	assert_has_cus(first, on_first);
	assert_has_cus(second, on_second);
	gpu_close(second);
	gpu_close(first);
}

static struct gpu *open_with(const char *value)
{
	setenv("HSA_CU_MASK", value, 1);
	return gpu_open(0);
}

static hsa_status_t ask_for(const struct gpu *gpu, uint32_t cus)
{
	return hsa_amd_queue_cu_set_mask(gpu->queue, 32, &cus);
}

static void lists_ranges_and_hexadecimal_masks_are_read(void **state)
{
	(void)state;
	expect_masks("0:0-7", 0xff, EVERY_CU);
	expect_masks("1:8-11,0,1;0:0x30C", 0x30c, 0xf03);
	expect_masks("0-1:0X00000003000000f0;", 0x3000000f0, 0x3000000f0);
	expect_masks(" 1 , 0 :\t2 - 5, ", 0x3c, 0x3c);
	expect_masks("0-9:4-4000", ~UINT64_C(0xf), ~UINT64_C(0xf));
	expect_masks("", EVERY_CU, EVERY_CU);
}

static void reading_stops_at_the_first_bad_set(void **state)
{
	(void)state;
	expect_masks("0:0-3;nonsense;1:0-3", 0xf, EVERY_CU);
	expect_masks("0:0-3;0-1:4-7", 0xf, EVERY_CU);
	expect_masks("0:0-3,2-5;1:0-3", EVERY_CU, EVERY_CU);
	expect_masks("0:3-0;1:0-3", EVERY_CU, EVERY_CU);
	expect_masks("0:0x0;1:0-3", EVERY_CU, EVERY_CU);
	expect_masks("0:0xfg;1:0-3", EVERY_CU, EVERY_CU);
}

static void gpus_are_counted_after_rocr_visible_devices(void **state)
{
	uint32_t node;

	(void)state;
	setenv("ROCR_VISIBLE_DEVICES", "1,0", 1);

	struct gpu *gpu = open_with("0:0-3;1:4-7");

	unsetenv("ROCR_VISIBLE_DEVICES");
	assert_success(hsa_agent_get_info(gpu->agent, HSA_AGENT_INFO_NODE, &node));
	assert_int_equal(node, 2);
	assert_has_cus(gpu, 0xf);
	gpu_close(gpu);
}

static void a_program_can_narrow_the_mask_but_not_widen_it(void **state)
{
	struct gpu *gpu = open_with("0:0-7");

	(void)state;
	check_queue_works(gpu);
	assert_success(ask_for(gpu, 0x0c));
	assert_has_cus(gpu, 0x0c);
	assert_status(ask_for(gpu, 0xff0), HSA_STATUS_CU_MASK_REDUCED);
	assert_has_cus(gpu, 0xf0);
	assert_status(hsa_amd_queue_cu_set_mask(gpu->queue, 0, NULL), HSA_STATUS_CU_MASK_REDUCED);
	assert_has_cus(gpu, 0xff);
	gpu_close(gpu);
}

static void skipping_init_defers_the_mask_until_the_program_sets_one(void **state)
{
	(void)state;
	setenv("HSA_CU_MASK_SKIP_INIT", "1", 1);

	struct gpu *gpu = open_with("0:0-7");

	unsetenv("HSA_CU_MASK_SKIP_INIT");
	if (!on_rocr()) /* which has no mask to show yet */
		assert_has_cus(gpu, EVERY_CU);
	assert_status(ask_for(gpu, 0xff0), HSA_STATUS_CU_MASK_REDUCED);
	assert_has_cus(gpu, 0xf0);
	gpu_close(gpu);
}

static void a_queue_is_never_left_without_a_cu(void **state)
{
	(void)state;
	skip_on_rocr("ROCr hands the driver an empty mask");
	expect_masks("0:500-501;1:0-3", EVERY_CU, 0xf);

	struct gpu *gpu = open_with("0:0-7");

	assert_error(ask_for(gpu, 0xff00), INVALID_ARGUMENT);
	assert_error(ask_for(gpu, 0), INVALID_ARGUMENT);
	assert_has_cus(gpu, 0xff);
	gpu_close(gpu);
}

static void a_mask_that_splits_a_pair_is_not_used(void **state)
{
	(void)state;
	skip_on_rocr("ROCr then has no mask to show");

	struct gpu *gpu = open_with("0:0-2");

	assert_has_cus(gpu, strncmp(gpu->name, "gfx9", 4) == 0 ? 0x7 : EVERY_CU);
	check_queue_works(gpu);
	gpu_close(gpu);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(runs_on_the_requested_runtime),
		cmocka_unit_test(lists_ranges_and_hexadecimal_masks_are_read),
		cmocka_unit_test(reading_stops_at_the_first_bad_set),
		cmocka_unit_test(gpus_are_counted_after_rocr_visible_devices),
		cmocka_unit_test(a_program_can_narrow_the_mask_but_not_widen_it),
		cmocka_unit_test(skipping_init_defers_the_mask_until_the_program_sets_one),
		cmocka_unit_test(a_queue_is_never_left_without_a_cu),
		cmocka_unit_test(a_mask_that_splits_a_pair_is_not_used),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
