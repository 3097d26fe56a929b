/* What a program can change about the runtime while it runs, and what the runtime tells it. */
#include <stdio.h>
#include <unistd.h>

#include "hsa/workloads/workload.h"

#define STACK 256 /* bytes a lane, for which a whole GPU needs tens of MiB */
#define SLACK (4 * MIB)

static uint64_t limit_of(hsa_agent_t agent, hsa_amd_agent_info_t attribute)
{
	uint64_t limit = 1;

	assert_success(hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &limit));
	return limit;
}

static void await_vram(const struct gpu *gpu, size_t least)
{
	for (double start = seconds_now(); free_vram(gpu) < least; usleep(1000))
		assert_true(seconds_now() - start < PATIENCE_SECONDS);
}

WORKLOAD(the_scratch_limit_decides_what_a_queue_keeps)
{
	const uint64_t most = limit_of(gpu->agent, HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX);
	struct kernel kernel = load_scratch_kernel(gpu);
	size_t before = free_vram(gpu);

	assert_int_equal(most, 4096 * MIB);
	assert_int_equal(limit_of(gpu->cpu, HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX), 0);
	assert_error(hsa_amd_agent_set_async_scratch_limit(gpu->agent, most + 1), INVALID_ARGUMENT);
	assert_error(hsa_amd_agent_set_async_scratch_limit(gpu->cpu, 0), INVALID_AGENT);
	assert_success(hsa_amd_agent_set_async_scratch_limit(gpu->agent, most));
	assert_int_equal(limit_of(gpu->agent, HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT), most);
	run_with_scratch(gpu, gpu->queue, kernel, STACK);
	assert_true(free_vram(gpu) < before - SLACK);

	/* The queue counts as idle only once its read index has followed the completion. */
	while (hsa_queue_load_read_index_scacquire(gpu->queue) <
	       hsa_queue_load_write_index_relaxed(gpu->queue))
		usleep(1000);
	assert_success(hsa_amd_agent_set_async_scratch_limit(gpu->agent, 0));
	assert_int_equal(limit_of(gpu->agent, HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT), 0);
	await_vram(gpu, before - SLACK);
	run_with_scratch(gpu, gpu->queue, kernel, STACK);
	await_vram(gpu, before - SLACK);
}

WORKLOAD(the_uncached_flag_reaches_the_driver)
{
	const uint8_t *noise = map_noise(PAGE);
	void *vram;

	gpu_allocate(gpu, gpu->vram, PAGE); /* whose block has room, but is cached */

	size_t mark = log_mark();

	assert_success(hsa_amd_memory_pool_allocate(gpu->vram, PAGE,
						    HSA_AMD_MEMORY_POOL_UNCACHED_FLAG, &vram));
	gpu_adopt(gpu, vram);
	assert_int_equal(log_count(mark, "UNCACHED"), 1);
	assert_success(hsa_memory_copy(vram, noise, PAGE));
	assert_kernel_reads(gpu, vram, noise, PAGE / sizeof(uint32_t));
}

WORKLOAD(a_refused_attribute_is_told_of_once_by_its_number)
{
	uint64_t value;

	for (int round = 0; round < 2; round++) {
		assert_error(hsa_agent_get_info(gpu->agent, 0xa7f1, &value), INVALID_ARGUMENT);
		assert_error(hsa_system_get_info(0x2f2, &value), INVALID_ARGUMENT);
	}
	assert_int_equal(log_count(0, "attribute 0xa7f1"), 1);
	assert_int_equal(log_count(0, "attribute 0x2f2"), 1);
}

WORKLOAD(logging_begins_with_a_flag_and_goes_to_the_programs_file)
{
	static char text[4096];
	uint8_t flags[8] = { 0 };
	FILE *file = tmpfile();
	char address[32];

	if (!file)
		fail_test("cannot make a temporary file");
	assert_error(hsa_amd_enable_logging(NULL, file), INVALID_ARGUMENT);
	assert_success(hsa_amd_enable_logging(flags, file));
	gpu_allocate(gpu, gpu->vram, PAGE);
	assert_int_equal(ftell(file), 0);
	flags[7] = 0x80;
	assert_success(hsa_amd_enable_logging(flags, file));
	snprintf(address, sizeof(address), "%p", gpu_allocate(gpu, gpu->vram, PAGE));
	assert_success(hsa_amd_enable_logging(flags, NULL));
	assert_int_equal(fseek(file, 0, SEEK_SET), 0);
	assert_true(fread(text, 1, sizeof(text) - 1, file) > 0);
	assert_non_null(strstr(text, address));
	assert_int_equal(fclose(file), 0);
}
