/* On Linux 6.1 without SVM, each feature is reported as absent, and a call says what it needs. */
#include "hsa/sharing/sharing.h"

static void virtual_memory_names_the_kernel_that_it_needs(void **state)
{
	const struct gpu *gpu = *state;
	hsa_amd_vmem_alloc_handle_t handle;
	char *host = reserve_host_memory(PAGE);

	assert_false(system_has(HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED));
	assert_error(hsa_amd_vmem_handle_create(gpu->vram, PAGE, MEMORY_TYPE_PINNED, 0, &handle),
		     NOT_SUPPORTED);
	assert_explained("Use Linux 6.");
	put_pattern(host, PAGE, 1);
	assert_pattern(host, PAGE, 1);
	assert_success(hsa_amd_vmem_address_free(host, PAGE));
}

static void each_export_names_the_kernel_that_it_needs(void **state)
{
	struct gpu *gpu = *state;
	void *buffer = gpu_allocate(gpu, gpu->vram, PAGE);
	hsa_signal_t signal = new_ipc_signal(1);
	hsa_barrier_and_packet_t barrier = barrier_packet(NO_SIGNAL, signal);
	hsa_amd_ipc_memory_t handle;
	uint64_t offset;
	int fd;

	assert_false(system_has(HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED));
	assert_status(hsa_amd_portable_export_dmabuf(buffer, PAGE, &fd, &offset), HSA_STATUS_ERROR);
	assert_explained("Use Linux 6.");
	assert_error(hsa_amd_ipc_memory_create(buffer, PAGE, &handle), INVALID_ARGUMENT);
	assert_explained("Use Linux 6.");
	assert_status(hsa_amd_ipc_signal_create(signal, &handle), HSA_STATUS_ERROR);
	assert_explained("Use Linux 6.");
	submit(gpu->queue, &barrier);
	wait_for(signal, 0);
	assert_success(hsa_signal_destroy(signal));
}

static void svm_names_the_option_that_it_needs(void **state)
{
	const struct gpu *gpu = *state;
	hsa_amd_svm_attribute_pair_t pair = { HSA_AMD_SVM_ATTRIB_READ_ONLY, 1 };

	assert_false(system_has(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED));
	assert_error(hsa_amd_svm_attributes_set(&pair, 1, &pair, 1), NOT_SUPPORTED);
	assert_error(hsa_amd_svm_attributes_get(&pair, 1, &pair, 1), NOT_SUPPORTED);
	assert_error(hsa_amd_svm_prefetch_async(&pair, 1, gpu->agent, 0, NULL, NO_SIGNAL),
		     NOT_SUPPORTED);
	assert_explained("CONFIG_HSA_AMD_SVM");
}

int test_absent(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(virtual_memory_names_the_kernel_that_it_needs),
		cmocka_unit_test(each_export_names_the_kernel_that_it_needs),
		cmocka_unit_test(svm_names_the_option_that_it_needs),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
