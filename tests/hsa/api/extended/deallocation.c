/* Callbacks that hear of the end of an allocation. */
#include "hsa/api/extended/groups.h"

#define SIZE 4096

static struct call {
	void *address, *data;
	char byte;
} calls[8];
static size_t call_count;

static void record_call(void *address, void *data)
{
	void *other;

	assert_true(call_count < COUNT_OF(calls));
	calls[call_count++] = (struct call){ address, data, *(char *)address };
	/* No lock is held, and the memory is not yet another's. */
	assert_success(
		hsa_amd_memory_pool_allocate(((struct gpu *)data)->host_fine, SIZE, 0, &other));
	assert_not_in_range((uintptr_t)address, (uintptr_t)other, (uintptr_t)other + SIZE - 1);
	assert_success(hsa_amd_memory_pool_free(other));
}

static void never_called(void *address, void *data)
{
	fail_test("called for %p with %p", address, data);
}

static void callbacks_run_once_in_order_while_the_memory_is_there(void **state)
{
	struct gpu *gpu = *state;
	char *buffer = gpu_host_buffer(gpu, SIZE), *addresses[] = { buffer + SIZE - 1, buffer };

	call_count = 0;
	for (size_t i = 0; i < COUNT_OF(addresses); i++) {
		*addresses[i] = (char)(i + 1);
		assert_success(
			hsa_amd_register_deallocation_callback(addresses[i], record_call, gpu));
	}
	gpu_release(gpu, (uintptr_t)gpu_host_buffer(gpu, SIZE));
	assert_int_equal(call_count, 0);
	gpu_release(gpu, (uintptr_t)buffer);
	gpu_release(gpu, (uintptr_t)gpu_host_buffer(gpu, SIZE));
	assert_int_equal(call_count, COUNT_OF(addresses));
	for (size_t i = 0; i < COUNT_OF(addresses); i++) {
		assert_ptr_equal(calls[i].address, addresses[i]);
		assert_ptr_equal(calls[i].data, gpu);
		assert_int_equal(calls[i].byte, i + 1);
	}
}

static void deregistering_takes_the_same_address_and_callback(void **state)
{
	struct gpu *gpu = *state;
	char *buffer = gpu_host_buffer(gpu, SIZE);

	call_count = 0;
	assert_success(hsa_amd_register_deallocation_callback(buffer, never_called, NULL));
	assert_success(hsa_amd_register_deallocation_callback(buffer, record_call, gpu));
	assert_error(hsa_amd_deregister_deallocation_callback(buffer + 1, never_called),
		     INVALID_ARGUMENT);
	assert_success(hsa_amd_deregister_deallocation_callback(buffer, never_called));
	assert_error(hsa_amd_deregister_deallocation_callback(buffer, never_called),
		     INVALID_ARGUMENT);
	gpu_release(gpu, (uintptr_t)buffer);
	assert_int_equal(call_count, 1);
}

static void only_memory_of_a_pool_takes_a_callback(void **state)
{
	struct gpu *gpu = *state;
	void *vram = gpu_allocate(gpu, gpu->vram, SIZE);

	assert_error(hsa_amd_register_deallocation_callback(&vram, never_called, NULL),
		     INVALID_ALLOCATION);
	assert_error(hsa_amd_register_deallocation_callback(NULL, never_called, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_amd_register_deallocation_callback(vram, NULL, NULL), INVALID_ARGUMENT);
	assert_success(hsa_amd_register_deallocation_callback(vram, never_called, NULL));
	assert_success(hsa_amd_deregister_deallocation_callback(vram, never_called));
}

int deallocation_tests(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(callbacks_run_once_in_order_while_the_memory_is_there),
		cmocka_unit_test(deregistering_takes_the_same_address_and_callback),
		cmocka_unit_test(only_memory_of_a_pool_takes_a_callback),
	};

	return cmocka_run_group_tests(tests, gpu_set_up, gpu_tear_down);
}
