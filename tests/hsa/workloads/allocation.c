/* Small allocations share the driver's buffers, and a program must not be able to tell. */
#include <sys/mman.h>

#include "hsa/workloads/workload.h"

#define TINY 256
#define NEIGHBOURS 8

static int compare_addresses(const void *a, const void *b)
{
	uintptr_t first = *(const uintptr_t *)a, second = *(const uintptr_t *)b;

	return (first > second) - (first < second);
}

static void *do_nothing(void *data)
{
	return data;
}

/* The count is above Linux's usual limit of 65,530 mappings for a process. */
static void allocate_very_many(struct gpu *gpu, hsa_amd_memory_pool_t pool)
{
	size_t count = strtoul(required_variable("HSALITE_TEST_ALLOCATIONS"), NULL, 10);
	uint8_t **buffers = calloc(count, sizeof(*buffers));
	const uint8_t *noise = map_noise(TINY);
	pthread_t thread;

	assert_non_null(buffers);
	for (size_t i = 0; i < count; i++)
		if (hsa_amd_memory_pool_allocate(pool, TINY, 0, (void **)&buffers[i]) !=
		    HSA_STATUS_SUCCESS)
			fail_test("allocation %zu of %zu fails", i, count);

	assert_int_equal(pthread_create(&thread, NULL, do_nothing, NULL), 0);
	assert_int_equal(pthread_join(thread, NULL), 0);
	assert_success(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, buffers[count - 1]));
	assert_success(hsa_memory_copy(buffers[count - 1], noise, TINY));
	assert_kernel_reads(gpu, buffers[count - 1], noise, TINY / sizeof(uint32_t));

	qsort(buffers, count, sizeof(*buffers), compare_addresses);
	for (size_t i = 1; i < count; i++)
		assert_true(buffers[i - 1] + TINY <= buffers[i]);
	for (size_t i = 0; i < count; i++)
		assert_success(hsa_amd_memory_pool_free(buffers[i]));
	free(buffers);
}

WORKLOAD(very_many_tiny_allocations_of_vram_work)
{
	allocate_very_many(gpu, gpu->vram);
}

WORKLOAD(very_many_tiny_allocations_of_host_memory_work)
{
	allocate_very_many(gpu, gpu->host_fine);
}

static size_t ioctls_since(size_t mark)
{
	return log_count(mark, "sim: ioctl ") - log_count(mark, "ioctl WAIT_EVENTS");
}

static void allocate_a_thousand_pages(struct gpu *gpu)
{
	for (int i = 0; i < 1000; i++) {
		void *buffer;

		assert_success(hsa_amd_memory_pool_allocate(gpu->vram, PAGE, 0, &buffer));
		gpu_adopt(gpu, buffer);
	}
}

WORKLOAD(a_thousand_pages_take_under_ten_ioctls)
{
	size_t mark = log_mark();

	allocate_a_thousand_pages(gpu);
	assert_in_range(ioctls_since(mark), 1, 9);
}

/* The driver counts each of its buffers as 2 MiB at least. */
WORKLOAD(a_thousand_pages_take_little_from_the_free_figure)
{
	size_t before = free_vram(gpu);

	allocate_a_thousand_pages(gpu);
	assert_in_range(free_vram(gpu), before - 16 * MIB, before - 2 * MIB);
}

static void allocate_and_free(struct gpu *gpu, size_t count, size_t size)
{
	const struct resource *mark = gpu->resources;

	for (size_t i = 0; i < count; i++)
		gpu_allocate(gpu, gpu->vram, size);
	gpu_release_since(gpu, mark);
}

WORKLOAD(vram_of_under_two_mib_is_used_again_without_the_driver)
{
	for (size_t i = 0; i < NEIGHBOURS; i++)
		gpu_allocate(gpu, gpu->vram, 2 * MIB - PAGE);
	allocate_and_free(gpu, NEIGHBOURS / 2, 2 * MIB - PAGE);

	size_t mark = log_mark();

	for (size_t size = PAGE; size <= MIB; size *= 4)
		allocate_and_free(gpu, NEIGHBOURS / 2, size + size / 2);
	assert_int_equal(ioctls_since(mark), 0);
}

WORKLOAD(freed_vram_goes_back_to_the_driver_but_for_one_block)
{
	size_t mark = log_mark();

	allocate_and_free(gpu, 4 * (size_t)NEIGHBOURS, 2 * MIB - PAGE);
	assert_in_range(log_count(mark, "ioctl FREE_MEMORY_OF_GPU"), 4 * NEIGHBOURS - 2,
			4 * NEIGHBOURS - 1);
}

static hsa_amd_pointer_info_t info_of(const void *address)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	assert_success(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
	return info;
}

WORKLOAD(pointer_info_tells_small_neighbours_apart)
{
	const hsa_amd_memory_pool_t pools[] = { gpu->vram, gpu->host_fine, gpu->kernarg };
	uint8_t *buffers[NEIGHBOURS];

	for (size_t pool = 0; pool < COUNT_OF(pools); pool++) {
		for (size_t i = 0; i < NEIGHBOURS; i++) {
			buffers[i] = gpu_allocate(gpu, pools[pool], TINY + 4 * i);
			assert_success(hsa_amd_pointer_info_set_userdata(buffers[i], &buffers[i]));
		}
		for (size_t i = 0; i < NEIGHBOURS; i++) {
			hsa_amd_pointer_info_t info = info_of(buffers[i] + TINY + 4 * i - 1);

			assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_HSA);
			assert_ptr_equal(info.agentBaseAddress, buffers[i]);
			assert_int_equal(info.sizeInBytes, TINY + 4 * i);
			assert_ptr_equal(info.userData, &buffers[i]);
		}
		assert_int_equal(info_of(buffers[1]).type, HSA_EXT_POINTER_TYPE_HSA);
		gpu_release(gpu, (uintptr_t)buffers[1]);
		assert_int_equal(info_of(buffers[1]).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
		assert_ptr_equal(info_of(buffers[2]).agentBaseAddress, buffers[2]);
	}
}

WORKLOAD(narrowing_or_freeing_one_allocation_leaves_its_neighbours_access)
{
	const hsa_amd_memory_pool_t pools[] = { gpu->vram, gpu->host_fine, gpu->host_coarse };
	const uint8_t *noise = map_noise(TINY);
	struct gpu *peer = second_gpu();
	void *buffers[NEIGHBOURS];

	for (size_t pool = 0; pool < COUNT_OF(pools); pool++) {
		for (size_t i = 0; i < NEIGHBOURS; i++) {
			buffers[i] = gpu_allocate(gpu, pools[pool], TINY);
			open_to_both(gpu, peer, buffers[i]);
		}
		void *kept = buffers[NEIGHBOURS / 2];

		assert_success(hsa_memory_copy(kept, noise, TINY));
		for (size_t i = 0; i < NEIGHBOURS; i++) {
			if (buffers[i] == kept)
				continue;
			if (i % 2)
				gpu_release(gpu, (uintptr_t)buffers[i]);
			else
				assert_success(hsa_amd_agents_allow_access(1, &gpu->agent, NULL,
									   buffers[i]));
		}
		assert_true(can_access(peer->agent, kept));
		assert_kernel_reads(peer, kept, noise, TINY / sizeof(uint32_t));
	}
}

/*
 * Each round's buffers are likely to get the last one's memory. One stays, to keep a block alive.
 */
static void reuse_host_buffers(struct gpu *gpu, size_t size, void (*use)(uint8_t *, size_t))
{
	const hsa_amd_memory_pool_t pools[] = { gpu->host_fine, gpu->host_coarse, gpu->kernarg };

	for (size_t pool = 0; pool < COUNT_OF(pools); pool++) {
		gpu_allocate(gpu, pools[pool], size);
		for (int round = 0; round < 4; round++) {
			const struct resource *mark = gpu->resources;

			for (size_t i = 0; i < NEIGHBOURS; i++)
				use(gpu_allocate(gpu, pools[pool], size), size);
			gpu_release_since(gpu, mark);
		}
	}
}

static void find_zeros_and_leave_noise(uint8_t *bytes, size_t size)
{
	assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
	memset(bytes, 0xa5, size);
}

WORKLOAD(a_freed_host_buffers_contents_never_reach_the_next)
{
	reuse_host_buffers(gpu, TINY, find_zeros_and_leave_noise);
	reuse_host_buffers(gpu, PAGE + 1, find_zeros_and_leave_noise);
	reuse_host_buffers(gpu, 256 * KIB, find_zeros_and_leave_noise);
}

/* cmocka makes a failure of the SIGSEGV. */
static void write_and_protect(uint8_t *bytes, size_t size)
{
	memset(bytes, 1, size);
	assert_int_equal(mprotect(bytes, size, size > PAGE ? PROT_NONE : PROT_READ), 0);
}

WORKLOAD(a_freed_host_buffers_protection_never_reaches_the_next)
{
	reuse_host_buffers(gpu, PAGE, write_and_protect);
	reuse_host_buffers(gpu, 64 * KIB, write_and_protect);
}

/* What is freed may stay in a cache, which must then give way. */
static void fill_vram_but_for_freed_buffers(struct gpu *gpu)
{
	void *buffers[16];

	for (size_t i = 0; i < COUNT_OF(buffers); i++)
		buffers[i] = gpu_allocate(gpu, gpu->vram, MIB);
	take_all_vram(gpu);
	for (size_t i = 0; i < COUNT_OF(buffers); i++)
		gpu_release(gpu, (uintptr_t)buffers[i]);
}

WORKLOAD(a_large_allocation_gets_the_vram_of_small_freed_ones)
{
	fill_vram_but_for_freed_buffers(gpu);
	gpu_allocate(gpu, gpu->vram, 12 * MIB);
}

WORKLOAD(a_queue_gets_the_vram_of_small_freed_allocations)
{
	hsa_queue_t *first = gpu->queue;

	fill_vram_but_for_freed_buffers(gpu);
	assert_success(hsa_queue_create(gpu->agent, first->size, HSA_QUEUE_TYPE_MULTI, NULL, NULL,
					UINT32_MAX, UINT32_MAX, &gpu->queue));
	check_queue_works(gpu);
	assert_success(hsa_queue_destroy(first));
}

WORKLOAD(scratch_gets_the_vram_of_small_freed_allocations)
{
	struct kernel kernel = load_scratch_kernel(gpu);

	fill_vram_but_for_freed_buffers(gpu);
	run_with_scratch(gpu, gpu->queue, kernel, KIB);
}
