/* Memory through regions alone, as GCC's OpenMP runtime uses it. */
#include <string.h>

#include "hsa/api/core/groups.h"

hsa_region_t find_region(hsa_agent_t agent, uint32_t flags)
{
	struct handles regions = { 0 };

	assert_success(hsa_agent_iterate_regions(agent, collect_region, &regions));
	for (size_t i = 0; i < regions.count; i++) {
		hsa_region_t region = { regions.items[i] };
		uint32_t has;

		assert_success(hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &has));
		if ((has & flags) == flags)
			return region;
	}
	fail_test("no region has the flags %#x", flags);
}

/* Unlike a pool's buffer, a region's needs no call to open it to the GPU. */
static void a_kernel_runs_on_memory_from_regions(void **state)
{
	struct gpu *gpu = *state;
	hsa_region_t vram = find_region(gpu->agent, HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED);
	hsa_region_t kernarg = find_region(gpu->agent, HSA_REGION_GLOBAL_FLAG_KERNARG);
	hsa_region_t host = find_region(gpu->agent, HSA_REGION_GLOBAL_FLAG_FINE_GRAINED);
	uint32_t in[100];
	struct map_args *args;
	void *device_in, *out;
	bool host_accessible;

	assert_success(hsa_region_get_info(
		vram, (hsa_region_info_t)HSA_AMD_REGION_INFO_HOST_ACCESSIBLE, &host_accessible));
	assert_false(host_accessible);
	assert_success(hsa_memory_allocate(vram, sizeof(in), &device_in));
	assert_success(hsa_memory_allocate(host, sizeof(in), &out));
	assert_success(hsa_memory_allocate(kernarg, sizeof(*args), (void **)&args));
	assert_success(hsa_memory_assign_agent(device_in, gpu->agent, HSA_ACCESS_PERMISSION_RW));
	fill_with_noise(in, sizeof(in), 1);
	assert_success(hsa_memory_copy(device_in, in, sizeof(in)));

	hsa_kernel_dispatch_packet_t packet =
		map_packet(gpu, load_step(gpu), NULL, NULL, COUNT_OF(in));

	*args = (struct map_args){ out, device_in };
	packet.kernarg_address = args;
	gpu_run(gpu, packet);
	assert_stepped(out, in, COUNT_OF(in));
	assert_success(hsa_memory_free(args));
	assert_success(hsa_memory_free(out));
	assert_success(hsa_memory_free(device_in));
}

static void each_region_allocates_aligned_blocks_or_says_that_it_cannot(void **state)
{
	struct gpu *gpu = *state;
	struct handles regions = { 0 };
	int refusals = 0;

	assert_success(hsa_agent_iterate_regions(gpu->agent, collect_region, &regions));
	for (size_t i = 0; i < regions.count; i++) {
		hsa_region_t region = { regions.items[i] };
		size_t alignment, largest;
		bool allowed;
		void *block;

		assert_success(hsa_region_get_info(region, HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED,
						   &allowed));
		if (!allowed) {
			assert_error(hsa_memory_allocate(region, 1, &block), INVALID_ALLOCATION);
			refusals++;
			continue;
		}
		assert_success(hsa_region_get_info(region, HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT,
						   &alignment));
		assert_success(
			hsa_region_get_info(region, HSA_REGION_INFO_ALLOC_MAX_SIZE, &largest));
		assert_error(hsa_memory_allocate(region, largest + alignment, &block),
			     INVALID_ALLOCATION);
		assert_success(hsa_memory_allocate(region, 1, &block));
		assert_int_equal((uintptr_t)block & (alignment - 1), 0);
		assert_success(hsa_memory_free(block));
	}
	assert_int_equal(refusals, 1); /* LDS */
}

/* The bytes pass from the stack through VRAM, VRAM, a pool and the heap, at odd offsets. */
static void a_blocking_copy_takes_any_size_and_alignment(void **state)
{
	const size_t sizes[] = { 1, 3, 4, 17, 255, 4097, 20000 };
	struct gpu *gpu = *state;
	char sent[20100], expected[sizeof(sent)], received[sizeof(sent)];
	char *first = gpu_allocate(gpu, gpu->vram, sizeof(sent));
	char *second = gpu_allocate(gpu, gpu->vram, sizeof(sent));
	char *pooled = gpu_host_buffer(gpu, sizeof(sent));

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		size_t size = sizes[i];

		fill_with_noise(sent, sizeof(sent), i);
		fill_with_noise(expected, sizeof(expected), 100 + i);
		assert_success(hsa_memory_copy(second, expected, sizeof(expected)));
		assert_success(hsa_memory_copy(first + i, sent + 1, size));
		assert_success(hsa_memory_copy(second + 3 * i, first + i, size));
		assert_success(hsa_memory_copy(pooled, second, sizeof(sent)));
		assert_success(hsa_memory_copy(received, pooled, sizeof(sent)));
		memcpy(expected + 3 * i, sent + 1, size);
		assert_memory_equal(received, expected, sizeof(expected));
	}
}

static void memory_calls_check_their_arguments(void **state)
{
	const hsa_region_t none = { 0 };
	struct gpu *gpu = *state;
	hsa_region_t region = find_region(gpu->agent, HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED);
	void *buffer = gpu_allocate(gpu, gpu->vram, 64);
	struct handles found = { 0 };
	size_t value = 0;
	void *block;

	assert_error(hsa_agent_iterate_regions(NO_AGENT, collect_region, &found), INVALID_AGENT);
	assert_error(hsa_agent_iterate_regions(gpu->agent, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_region_get_info(none, HSA_REGION_INFO_SIZE, &value), INVALID_REGION);
	assert_error(hsa_region_get_info(region, NO_SUCH_ATTRIBUTE, &value), INVALID_ARGUMENT);
	assert_error(hsa_region_get_info(region, HSA_REGION_INFO_SIZE, NULL), INVALID_ARGUMENT);
	assert_error(hsa_memory_allocate(none, 1, &block), INVALID_REGION);
	assert_error(hsa_memory_allocate(region, 0, &block), INVALID_ARGUMENT);
	assert_error(hsa_memory_allocate(region, 1, NULL), INVALID_ARGUMENT);
	assert_error(hsa_memory_free(&value), INVALID_ALLOCATION);
	assert_success(hsa_memory_free(NULL));
	assert_error(hsa_memory_copy(NULL, &value, 1), INVALID_ARGUMENT);
	assert_error(hsa_memory_copy(&value, NULL, 1), INVALID_ARGUMENT);
	assert_success(hsa_memory_copy(buffer, &value, 0));
	assert_error(hsa_memory_assign_agent(NULL, gpu->agent, HSA_ACCESS_PERMISSION_RW),
		     INVALID_ARGUMENT);
	assert_error(hsa_memory_assign_agent(buffer, gpu->agent, 9), INVALID_ARGUMENT);
	assert_error(hsa_memory_assign_agent(buffer, NO_AGENT, HSA_ACCESS_PERMISSION_RW),
		     INVALID_AGENT);
	assert_error(hsa_memory_register(&value, 0), INVALID_ARGUMENT);
	assert_success(hsa_memory_register(&value, sizeof(value)));
	assert_success(hsa_memory_deregister(&value, sizeof(value)));
}

int region_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_kernel_runs_on_memory_from_regions),
		gpu_test(each_region_allocates_aligned_blocks_or_says_that_it_cannot),
		gpu_test(a_blocking_copy_takes_any_size_and_alignment),
		gpu_test(memory_calls_check_their_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
