/* Pools, access, locked memory, pointer queries and fill. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "hsa/api/amd/groups.h"

#define WORDS 3000
#define BYTES (WORDS * sizeof(uint32_t))

static void a_kernel_works_in_every_pool_that_allocates(void **state)
{
	static uint32_t out[WORDS];
	struct gpu *gpu = *state;
	const uint32_t *in = noise_words(gpu, WORDS);
	struct kernel step = load_step(gpu);
	struct handles pools = { 0 };
	int refusals = 0;

	assert_success(hsa_amd_agent_iterate_memory_pools(gpu->cpu, collect_pool, &pools));
	assert_success(hsa_amd_agent_iterate_memory_pools(gpu->agent, collect_pool, &pools));
	for (size_t i = 0; i < pools.count; i++) {
		hsa_amd_memory_pool_t pool = { pools.items[i] };
		bool allowed;
		void *buffer;

		assert_success(hsa_amd_memory_pool_get_info(
			pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED, &allowed));
		if (!allowed) {
			assert_error(hsa_amd_memory_pool_allocate(pool, 1, 0, &buffer),
				     INVALID_ALLOCATION);
			refusals++;
			continue;
		}
		buffer = gpu_allocate(gpu, pool, BYTES);
		assert_int_equal((uintptr_t)buffer % 4096, 0);
		assert_success(hsa_memory_copy(buffer, in, BYTES));
		gpu_run(gpu, map_packet(gpu, step, buffer, buffer, WORDS));
		assert_success(hsa_memory_copy(out, buffer, BYTES));
		assert_stepped(out, in, WORDS);
	}
	assert_int_equal(refusals, 1); /* LDS */
}

static void access_follows_ownership_and_the_bar(void **state)
{
	struct gpu *gpu = *state;
	uint32_t cpu_to_vram = pool_access(gpu->cpu, gpu->vram);

	assert_int_equal(pool_access(gpu->agent, gpu->vram),
			 HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
	assert_int_equal(pool_access(gpu->cpu, gpu->host_fine),
			 HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
	assert_int_equal(pool_access(gpu->agent, gpu->host_fine),
			 HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
	if (!in_profile("hardware"))
		assert_int_equal(cpu_to_vram,
				 in_profile("small-bar")
					 ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
					 : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
}

static void the_link_to_the_host_tells_of_pcie_atomics(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_memory_pool_link_info_t link = link_to_host(gpu);
	uint32_t hops;

	assert_success(hsa_amd_agent_memory_pool_get_info(
		gpu->agent, gpu->vram, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &hops));
	assert_int_equal(hops, 0);
	assert_int_equal(link.atomic_support_32bit, link.atomic_support_64bit);
	if (!in_profile("hardware"))
		assert_int_equal(link.atomic_support_64bit, !in_profile("no-pcie-atomics"));
}

static uint64_t free_vram(const struct gpu *gpu)
{
	uint64_t bytes;

	assert_success(hsa_agent_get_info(
		gpu->agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_MEMORY_AVAIL, &bytes));
	return bytes;
}

static void free_vram_falls_and_rises_with_an_allocation(void **state)
{
	const size_t size = 256 << 20;
	struct gpu *gpu = *state;
	uint64_t before = free_vram(gpu);
	void *buffer = gpu_allocate(gpu, gpu->vram, size);

	assert_in_range(before - free_vram(gpu), size - size / 16, size + size / 16);
	gpu_release(gpu, (uintptr_t)buffer);
	assert_true(free_vram(gpu) > before - size / 16);
}

static hsa_amd_pointer_info_t pointer_info(const void *pointer)
{
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	assert_success(hsa_amd_pointer_info(pointer, &info, NULL, NULL, NULL));
	return info;
}

/* The range starts and ends inside a page, and the words around it must stay as they are. */
static void check_locked(struct gpu *gpu, const hsa_amd_memory_pool_t *pool, hsa_agent_t *agent)
{
	static uint32_t words[WORDS + 2], before[WORDS + 2];
	uint32_t *host = &words[1];
	uint32_t *device = NULL;

	fill_with_noise(words, sizeof(words), 1);
	memcpy(before, words, sizeof(words));
	if (pool)
		assert_success(hsa_amd_memory_lock_to_pool(host, BYTES, agent, agent != NULL, *pool,
							   0, (void **)&device));
	else
		assert_success(
			hsa_amd_memory_lock(host, BYTES, agent, agent != NULL, (void **)&device));

	gpu_run(gpu, map_packet(gpu, load_step(gpu), device, device, WORDS));
	assert_success(hsa_amd_memory_unlock(host));
	assert_stepped(host, &before[1], WORDS);
	assert_int_equal(words[0], before[0]);
	assert_int_equal(words[WORDS + 1], before[WORDS + 1]);
}

static void a_kernel_works_in_locked_memory(void **state)
{
	struct gpu *gpu = *state;

	check_locked(gpu, NULL, NULL);
	check_locked(gpu, NULL, &gpu->agent);
	check_locked(gpu, &gpu->host_fine, NULL);
	check_locked(gpu, &gpu->host_coarse, &gpu->agent);
}

static void locks_of_one_range_nest_and_neighbours_may_share_a_page(void **state)
{
	static _Alignas(64) uint32_t words[16];
	struct gpu *gpu = *state;
	void *in, *again, *out;

	fill_with_noise(words, sizeof(words), 2);
	assert_success(hsa_amd_memory_lock(&words[0], sizeof(words) / 2, NULL, 0, &in));
	assert_success(hsa_amd_memory_lock(&words[0], sizeof(words) / 2, NULL, 0, &again));
	assert_success(hsa_amd_memory_lock(&words[8], sizeof(words) / 2, NULL, 0, &out));
	assert_ptr_equal(again, in);
	assert_success(hsa_amd_memory_unlock(&words[0]));
	gpu_run(gpu, map_packet(gpu, load_step(gpu), out, in, 8));
	assert_success(hsa_amd_memory_unlock(&words[0]));
	assert_success(hsa_amd_memory_unlock(&words[8]));
	assert_stepped(&words[8], &words[0], 8);
}

/* HIP locks the source of each large copy, so two threads that read one buffer do this. */
static void every_lock_of_an_address_lasts_until_its_last_unlock(void **state)
{
	static const size_t orders[][2] = { { 64, BYTES }, { BYTES, 64 } };
	static uint32_t words[WORDS];
	struct gpu *gpu = *state;
	struct kernel step = load_step(gpu);

	fill_with_noise(words, sizeof(words), 3);
	for (size_t i = 0; i < COUNT_OF(orders); i++) {
		void *locks[2];

		assert_success(hsa_amd_memory_lock(words, orders[i][0], NULL, 0, &locks[0]));
		assert_success(hsa_amd_memory_lock(words, orders[i][1], NULL, 0, &locks[1]));
		assert_success(hsa_amd_memory_unlock(words));
		for (size_t j = 0; j < COUNT_OF(locks); j++) {
			uint32_t count = (uint32_t)(orders[i][j] / sizeof(*words));

			assert_stepped(run_map(gpu, step, locks[j], count), words, count);
		}
		assert_success(hsa_amd_memory_unlock(words));
		if (!on_rocr())
			assert_int_equal(pointer_info(words).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
	}
}

static void a_copy_from_a_host_address_outlasts_another_lock_of_its_bytes(void **state)
{
	static uint32_t words[WORDS + 1], out[WORDS];
	struct gpu *gpu = *state;
	void *vram = gpu_allocate(gpu, gpu->vram, BYTES), *mine, *other;
	hsa_signal_t gate = gpu_signal(gpu, 1), done = gpu_signal(gpu, 1);

	skip_on_rocr("without SVM, ROCr copies only from the address that the lock returned");
	fill_with_noise(words, sizeof(words), 4);
	assert_success(hsa_amd_memory_lock(&words[1], BYTES, NULL, 0, &mine));
	assert_success(hsa_amd_memory_lock(words, sizeof(words), NULL, 0, &other));
	assert_success(hsa_amd_memory_async_copy(vram, gpu->agent, &words[1], gpu->cpu, BYTES, 1,
						 &gate, done));
	assert_success(hsa_amd_memory_unlock(words));
	hsa_signal_store_screlease(gate, 0);
	wait_for(done, 0);
	assert_success(hsa_amd_memory_unlock(&words[1]));
	assert_success(hsa_memory_copy(out, vram, BYTES));
	assert_memory_equal(out, &words[1], BYTES);
}

static void pointer_info_describes_a_buffer_from_any_address_in_it(void **state)
{
	struct gpu *gpu = *state;
	const struct {
		hsa_amd_memory_pool_t pool;
		hsa_agent_t owner;
	} cases[] = {
		{ gpu->vram, gpu->agent },
		{ gpu->host_fine, gpu->cpu },
		{ gpu->host_coarse, gpu->cpu },
		{ gpu->kernarg, gpu->cpu },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *buffer = gpu_allocate(gpu, cases[i].pool, BYTES);
		uint32_t flags;

		assert_null(pointer_info(buffer).userData);
		assert_success(hsa_amd_pointer_info_set_userdata(buffer, gpu));
		hsa_amd_pointer_info_t info = pointer_info(buffer + BYTES - 1);

		assert_success(hsa_amd_memory_pool_get_info(
			cases[i].pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
		assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_HSA);
		assert_ptr_equal(info.agentBaseAddress, buffer);
		assert_int_equal(info.sizeInBytes, BYTES);
		assert_int_equal(info.agentOwner.handle, cases[i].owner.handle);
		assert_int_equal(info.global_flags, flags);
		assert_ptr_equal(info.userData, gpu);
		if (cases[i].owner.handle == gpu->cpu.handle)
			assert_ptr_equal(info.hostBaseAddress, buffer);
		gpu_release(gpu, (uintptr_t)buffer);
		assert_int_equal(pointer_info(buffer).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
	}
	assert_int_equal(pointer_info(&gpu).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void pointer_info_describes_locked_memory_until_it_is_unlocked(void **state)
{
	static uint32_t words[WORDS + 1];
	uint32_t *host = &words[1];
	void *device;
	bool svm;

	(void)state;
	assert_success(hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, &svm));
	if (svm)
		skip_on_rocr("where the driver has SVM, ROCr keeps no record of locked memory");
	assert_success(hsa_amd_memory_lock(host, BYTES, NULL, 0, &device));
	hsa_amd_pointer_info_t info = pointer_info(host + 10);

	assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_LOCKED);
	assert_ptr_equal(info.hostBaseAddress, host);
	assert_ptr_equal(info.agentBaseAddress, device);
	assert_int_equal(info.sizeInBytes, BYTES);
	assert_success(hsa_amd_memory_unlock(host));
	assert_int_equal(pointer_info(host).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

/* HIP and LLVM treat the address of a device variable like that of any other buffer. */
static void a_device_variable_is_vram_like_any_other(void **state)
{
	struct gpu *gpu = *state;
	uint32_t *variable = find_variable(gpu, gpu_load(gpu, "api-compute"), "zeroed");
	uint32_t *words = noise_words(gpu, 3);
	hsa_amd_pointer_info_t info = pointer_info(variable);
	hsa_signal_t done = gpu_signal(gpu, 1);

	assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_HSA);
	assert_int_equal(info.agentOwner.handle, gpu->agent.handle);
	assert_success(hsa_amd_memory_fill(variable + 1, 42, 1));
	assert_success(hsa_amd_memory_async_copy(words, gpu->cpu, variable, gpu->agent,
						 3 * sizeof(*words), 0, NULL, done));
	wait_for(done, 0);
	assert_memory_equal(words, ((uint32_t[]){ 0, 42, 0 }), 3 * sizeof(*words));
}

/* LLVM 19 passes the first 32 bytes only. */
static void pointer_info_writes_no_more_than_the_callers_size(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_pointer_info_t info = { .size = offsetof(hsa_amd_pointer_info_t, userData),
					.userData = &info,
					.global_flags = 0x55 };

	assert_success(hsa_amd_pointer_info(gpu_host_buffer(gpu, 100), &info, NULL, NULL, NULL));
	assert_int_equal(info.sizeInBytes, 100);
	assert_ptr_equal(info.userData, &info);
	assert_int_equal(info.global_flags, 0x55);
}

static void pointer_info_lists_a_gpu_once_it_is_allowed(void **state)
{
	struct gpu *gpu = *state;
	void *buffer;

	/* Large enough that ROCr gives it a driver buffer of its own. */
	assert_success(hsa_amd_memory_pool_allocate(gpu->host_fine, 4 << 20, 0, &buffer));
	assert_false(can_access(gpu->agent, buffer));
	assert_success(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, buffer));
	assert_true(can_access(gpu->agent, buffer));
	assert_success(hsa_amd_memory_pool_free(buffer));
}

static void memory_that_is_allocated_again_shows_nothing_of_its_last_life(void **state)
{
	static const char zeros[BYTES];
	struct gpu *gpu = *state;

	for (size_t size = BYTES; size > BYTES - 3; size--) {
		hsa_amd_pointer_info_t info = { .size = sizeof(info) };
		hsa_agent_t *agents = NULL;
		uint32_t count;
		void *buffer;

		assert_success(hsa_amd_memory_pool_allocate(gpu->host_fine, size, 0, &buffer));
		assert_memory_equal(buffer, zeros, BYTES);
		assert_success(hsa_amd_pointer_info(buffer, &info, malloc, &count, &agents));
		free(agents);
		assert_int_equal(count, 0);
		assert_int_equal(info.sizeInBytes, size);
		assert_null(info.userData);

		assert_success(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, buffer));
		assert_success(hsa_amd_pointer_info_set_userdata(buffer, gpu));
		gpu_run(gpu,
			map_packet(gpu, load_step(gpu), buffer, noise_words(gpu, WORDS), WORDS));
		assert_memory_not_equal(buffer, zeros, BYTES);
		assert_success(hsa_amd_memory_pool_free(buffer));
	}
}

static void at_most_16_mib_of_freed_memory_are_kept(void **state)
{
	enum {
		MIB = 1 << 20,
		COUNT = 48
	};
	struct gpu *gpu = *state;
	void *buffers[COUNT];
	int still_mapped = 0;

	for (int i = 0; i < COUNT; i++)
		assert_success(hsa_amd_memory_pool_allocate(gpu->host_fine, MIB, 0, &buffers[i]));
	for (int i = 0; i < COUNT; i++)
		assert_success(hsa_amd_memory_pool_free(buffers[i]));
	for (int i = 0; i < COUNT; i++)
		still_mapped += msync(buffers[i], MIB, MS_ASYNC) == 0;
	assert_in_range(still_mapped, 0, 16);
}

static void fill_sets_exactly_the_given_words(void **state)
{
	static uint32_t expected[WORDS], filled[WORDS];
	const uint32_t value = 0x12345678;
	const size_t counts[] = { 0, 1, 7, WORDS - 2 };
	struct gpu *gpu = *state;
	uint32_t *buffers[] = { gpu_allocate(gpu, gpu->vram, BYTES), gpu_host_buffer(gpu, BYTES) };

	for (size_t n = 0; n < COUNT_OF(buffers) * COUNT_OF(counts); n++) {
		uint32_t *buffer = buffers[n / COUNT_OF(counts)];
		size_t count = counts[n % COUNT_OF(counts)];

		fill_with_noise(expected, BYTES, n);
		assert_success(hsa_memory_copy(buffer, expected, BYTES));
		assert_success(hsa_amd_memory_fill(buffer + 1, value, count));
		assert_success(hsa_memory_copy(filled, buffer, BYTES));
		for (size_t i = 1; i <= count; i++)
			expected[i] = value;
		assert_memory_equal(filled, expected, BYTES);
	}
	assert_error(hsa_amd_memory_fill(NULL, value, 1), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_fill((char *)buffers[0] + 2, value, 1), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_fill(buffers[0], value, 100 * WORDS), INVALID_ALLOCATION);
	assert_error(hsa_amd_memory_fill(filled, value, 1), INVALID_ALLOCATION);
}

static void the_coherency_type_is_kept(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_coherency_type_t before, now;

	assert_success(hsa_amd_coherency_get_type(gpu->agent, &before));
	assert_success(hsa_amd_coherency_set_type(gpu->agent, !before));
	assert_success(hsa_amd_coherency_get_type(gpu->agent, &now));
	assert_int_equal(now, !before);
	assert_success(hsa_amd_coherency_set_type(gpu->agent, before));
	assert_error(hsa_amd_coherency_set_type(gpu->agent, 7), INVALID_ARGUMENT);
	assert_error(hsa_amd_coherency_get_type(gpu->agent, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_coherency_get_type(gpu->cpu, &now), INVALID_AGENT);
}

static void pool_calls_check_their_arguments(void **state)
{
	const hsa_amd_memory_pool_t none = { 0 };
	const hsa_amd_agent_memory_pool_info_t access = HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS;
	struct gpu *gpu = *state;
	void *buffer = gpu_host_buffer(gpu, 64);
	struct handles found = { 0 };
	uint32_t flags = 0;
	size_t value;
	void *made;

	assert_error(hsa_amd_agent_iterate_memory_pools(NO_AGENT, collect_pool, &found),
		     INVALID_AGENT);
	assert_error(hsa_amd_agent_iterate_memory_pools(gpu->agent, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_pool_get_info(none, HSA_AMD_MEMORY_POOL_INFO_SIZE, &value),
		     INVALID_MEMORY_POOL);
	assert_error(hsa_amd_memory_pool_get_info(gpu->vram, NO_SUCH_ATTRIBUTE, &value),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_pool_get_info(gpu->vram, HSA_AMD_MEMORY_POOL_INFO_SIZE, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_agent_memory_pool_get_info(NO_AGENT, gpu->vram, access, &value),
		     INVALID_AGENT);
	assert_error(hsa_amd_agent_memory_pool_get_info(gpu->cpu, none, access, &value),
		     INVALID_MEMORY_POOL);
	assert_error(
		hsa_amd_agent_memory_pool_get_info(gpu->cpu, gpu->vram, NO_SUCH_ATTRIBUTE, &value),
		INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_pool_allocate(none, 1, 0, &made), INVALID_MEMORY_POOL);
	assert_error(hsa_amd_memory_pool_allocate(gpu->vram, 0, 0, &made), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_pool_allocate(gpu->vram, 1, 0, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_pool_allocate(gpu->vram, SIZE_MAX, 0, &made),
		     INVALID_ALLOCATION);
	assert_error(hsa_amd_memory_pool_free((char *)buffer + 8), INVALID_ALLOCATION);
	assert_error(hsa_amd_agents_allow_access(0, &gpu->agent, NULL, buffer), INVALID_ARGUMENT);
	assert_error(hsa_amd_agents_allow_access(1, NULL, NULL, buffer), INVALID_ARGUMENT);
	assert_error(hsa_amd_agents_allow_access(1, &gpu->agent, &flags, buffer), INVALID_ARGUMENT);
	assert_error(hsa_amd_agents_allow_access(1, &gpu->agent, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_agents_allow_access(1, &NO_AGENT, NULL, buffer), INVALID_AGENT);
}

static void lock_and_pointer_calls_check_their_arguments(void **state)
{
	struct gpu *gpu = *state;
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	char bytes[64];
	void *device;

	assert_error(hsa_amd_memory_lock(NULL, 1, NULL, 0, &device), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_lock(bytes, 0, NULL, 0, &device), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_lock(bytes, 1, NULL, 0, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_lock(bytes, 1, NULL, 1, &device), INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_lock(bytes, 1, &NO_AGENT, 1, &device), INVALID_AGENT);
	assert_error(hsa_amd_memory_lock_to_pool(bytes, 1, NULL, 0, gpu->host_fine, 1, &device),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_memory_lock_to_pool(bytes, 1, NULL, 0, gpu->vram, 0, &device),
		     INVALID_MEMORY_POOL);
	assert_error(hsa_amd_pointer_info(NULL, &info, NULL, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_pointer_info(gpu, NULL, NULL, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_amd_pointer_info_set_userdata(gpu, gpu), INVALID_ARGUMENT);
}

int pool_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_kernel_works_in_every_pool_that_allocates),
		gpu_test(access_follows_ownership_and_the_bar),
		gpu_test(the_link_to_the_host_tells_of_pcie_atomics),
		gpu_test(free_vram_falls_and_rises_with_an_allocation),
		gpu_test(a_kernel_works_in_locked_memory),
		gpu_test(locks_of_one_range_nest_and_neighbours_may_share_a_page),
		gpu_test(every_lock_of_an_address_lasts_until_its_last_unlock),
		gpu_test(a_copy_from_a_host_address_outlasts_another_lock_of_its_bytes),
		gpu_test(pointer_info_describes_a_buffer_from_any_address_in_it),
		gpu_test(pointer_info_describes_locked_memory_until_it_is_unlocked),
		gpu_test(a_device_variable_is_vram_like_any_other),
		gpu_test(pointer_info_writes_no_more_than_the_callers_size),
		gpu_test(pointer_info_lists_a_gpu_once_it_is_allowed),
		gpu_test(memory_that_is_allocated_again_shows_nothing_of_its_last_life),
		gpu_test(at_most_16_mib_of_freed_memory_are_kept),
		gpu_test(fill_sets_exactly_the_given_words),
		gpu_test(the_coherency_type_is_kept),
		gpu_test(pool_calls_check_their_arguments),
		gpu_test(lock_and_pointer_calls_check_their_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
