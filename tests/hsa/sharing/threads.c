/* Several threads share memory at once. They cannot use cmocka, so a failure ends the process. */
#include <stdio.h>

#include "hsa/sharing/sharing.h"

#define THREADS 4
#define ROUNDS 12

#define CHECK(condition) check(condition, #condition)
#define MUST(call) check((call) == HSA_STATUS_SUCCESS, #call)

static void check(bool holds, const char *text)
{
	if (holds)
		return;
	fprintf(stderr, "%s fails; the last error is: %s\n", text, last_error());
	abort();
}

static const struct gpu *gpu;
/* Each thread has a page of both. */
static hsa_amd_vmem_alloc_handle_t common_handle;
static char *common_addresses;

static void check_same_word(void *one, const void *other, uint32_t word)
{
	uint32_t seen = 0;

	MUST(hsa_amd_memory_fill(one, word, 1));
	MUST(hsa_memory_copy(&seen, other, sizeof(seen)));
	CHECK(seen == word);
}

static void map_own_page(size_t offset, uint32_t word)
{
	char *page = common_addresses + offset;

	MUST(hsa_amd_vmem_map(page, PAGE, offset, common_handle, 0));
	MUST(set_access(page, PAGE, gpu->agent, HSA_ACCESS_PERMISSION_RW));
	check_same_word(page, page, word);
	MUST(hsa_amd_vmem_unmap(page, PAGE));
}

static void attach_own_memory(uint32_t word)
{
	hsa_amd_ipc_memory_t handle;
	void *buffer, *attached;

	MUST(hsa_amd_memory_pool_allocate(gpu->vram, PAGE, 0, &buffer));
	MUST(hsa_amd_ipc_memory_create(buffer, PAGE, &handle));
	MUST(hsa_amd_ipc_memory_attach(&handle, PAGE, 0, NULL, &attached));
	check_same_word(buffer, attached, word);
	MUST(hsa_amd_memory_pool_free(buffer));
	MUST(hsa_amd_ipc_memory_detach(attached));
}

static void prefetch_behind_own_signal(void)
{
	hsa_amd_svm_attribute_pair_t where = { HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, 0 };
	hsa_amd_ipc_signal_t handle;
	hsa_signal_t go, attached, done;
	void *page;

	MUST(hsa_amd_vmem_address_reserve(&page, PAGE, 0, HSA_AMD_VMEM_ADDRESS_NO_REGISTER));
	MUST(hsa_signal_create(1, 0, NULL, &done));
	MUST(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_IPC, &go));
	MUST(hsa_amd_ipc_signal_create(go, &handle));
	MUST(hsa_amd_ipc_signal_attach(&handle, &attached));
	MUST(hsa_amd_svm_prefetch_async(page, PAGE, gpu->cpu, 1, &attached, done));
	MUST(hsa_signal_destroy(attached));
	hsa_signal_store_screlease(go, 0);
	MUST(hsa_amd_svm_attributes_get(page, PAGE, &where, 1));
	CHECK(where.value == gpu->cpu.handle);
	CHECK(hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
					HSA_WAIT_STATE_BLOCKED) == 0);
	MUST(hsa_signal_destroy(go));
	MUST(hsa_signal_destroy(done));
	MUST(hsa_amd_vmem_address_free(page, PAGE));
}

static void *share_everything(void *argument)
{
	size_t index = *(const size_t *)argument;
	hsa_queue_t *queue;

	for (uint32_t round = 0; round < ROUNDS; round++) {
		uint32_t word = (uint32_t)index << 16 | (round + 1);

		MUST(hsa_queue_create(gpu->agent, 64, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0,
				      &queue));
		MUST(hsa_queue_destroy(queue));
		map_own_page(index * PAGE, word);
		attach_own_memory(word);
		prefetch_behind_own_signal();
	}
	return NULL;
}

static void threads_share_at_once_and_see_their_own_words(void **state)
{
	pthread_t threads[THREADS];
	size_t indices[THREADS];

	gpu = *state;
	common_handle = create_handle(gpu->vram, THREADS * PAGE);
	common_addresses = reserve(THREADS * PAGE);
	for (size_t i = 0; i < THREADS; i++) {
		indices[i] = i;
		assert_int_equal(pthread_create(&threads[i], NULL, share_everything, &indices[i]),
				 0);
	}
	for (size_t i = 0; i < THREADS; i++)
		assert_int_equal(pthread_join(threads[i], NULL), 0);
	assert_success(hsa_amd_vmem_handle_release(common_handle));
	assert_success(hsa_amd_vmem_address_free(common_addresses, THREADS * PAGE));
}

int test_threads(void)
{
	const struct CMUnitTest tests[] = { gpu_test(
		threads_share_at_once_and_see_their_own_words) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
