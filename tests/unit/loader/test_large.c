/* An image of a megabyte or more is not staged: the GPU copies it from where it was laid out. */
#include <hsa/hsa_ven_amd_loader.h>

#include "support/gpu.h"
#include "support/test.h"

/* As in kernels/large.S. */
enum {
	ROWS = 300,
	COLUMNS = 1000,
	ZEROS = 5000
};

static void a_large_image_arrives_whole_and_relocated(void **state)
{
	static uint32_t words[ROWS * COLUMNS];
	static const char zeros[ZEROS];
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_load(gpu, "loader-large");
	char *table = find_variable(gpu, executable, "table"), *pointer;

	assert_success(hsa_memory_copy(words, table, sizeof(words)));
	for (size_t i = 0; i < COUNT_OF(words); i++)
		assert_int_equal(words[i], i / COLUMNS);
	assert_success(hsa_memory_copy(&pointer, find_variable(gpu, executable, "pointer"), 8));
	assert_ptr_equal(pointer, table + 4);
	assert_success(hsa_memory_copy(words, find_variable(gpu, executable, "zeros"), ZEROS));
	assert_memory_equal(words, zeros, ZEROS);
}

static void the_host_copy_stays_readable_and_is_no_longer_locked(void **state)
{
	struct gpu *gpu = *state;
	uint32_t *table = find_variable(gpu, gpu_load(gpu, "loader-large"), "table");
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	const void *copy;

	assert_success(hsa_ven_amd_loader_query_host_address(table + 7 * COLUMNS, &copy));
	assert_int_equal(*(const uint32_t *)copy, 7);
	assert_success(hsa_amd_pointer_info(copy, &info, NULL, NULL, NULL));
	assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void an_image_is_found_by_any_of_its_addresses_until_it_is_destroyed(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_load(gpu, "loader-large"), found;
	char *last = (char *)find_variable(gpu, executable, "zeros") + ZEROS - 1;
	uint64_t size;

	gpu_load(gpu, "loader-large");
	assert_success(hsa_ven_amd_loader_query_executable(last, &found));
	assert_int_equal(found.handle, executable.handle);
	assert_status(hsa_ven_amd_loader_loaded_code_object_get_info(
			      (hsa_loaded_code_object_t){ (uintptr_t)last },
			      HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE, &size),
		      HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
	gpu_release(gpu, executable.handle);
	assert_status(hsa_ven_amd_loader_query_executable(last, &found),
		      HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_large_image_arrives_whole_and_relocated),
		gpu_test(the_host_copy_stays_readable_and_is_no_longer_locked),
		gpu_test(an_image_is_found_by_any_of_its_addresses_until_it_is_destroyed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
