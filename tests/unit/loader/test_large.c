/* An image of over a megabyte, which the GPU copies partly from the file's bytes. */
#include <fcntl.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <unistd.h>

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

static void the_host_copy_is_the_whole_image_as_it_was_loaded(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_load(gpu, "loader-large");
	char *table = find_variable(gpu, executable, "table");
	char *pointer = find_variable(gpu, executable, "pointer");
	const void *table_copy, *pointer_copy;

	assert_success(hsa_memory_copy(pointer, &(void *){ NULL }, sizeof(void *)));
	assert_success(hsa_ven_amd_loader_query_host_address(table, &table_copy));
	assert_success(hsa_ven_amd_loader_query_host_address(pointer, &pointer_copy));
	assert_int_equal((const char *)pointer_copy - (const char *)table_copy, pointer - table);
	assert_int_equal(((const uint32_t *)table_copy)[7 * COLUMNS], 7);
	assert_ptr_equal(*(void *const *)pointer_copy, table + 4);
}

static void the_bytes_of_the_file_are_no_longer_locked(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);
	int file = open(kernel_path(required_variable("HSALITE_TEST_TARGET"), "loader-large").text,
			O_RDONLY);
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	hsa_code_object_reader_t reader;
	hsa_loaded_code_object_t loaded;
	const void *bytes;

	assert_success(hsa_code_object_reader_create_from_file(file, &reader));
	close(file);
	assert_success(hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL,
							     &loaded));
	assert_success(hsa_code_object_reader_destroy(reader));
	assert_success(hsa_executable_freeze(executable, NULL));
	assert_success(hsa_ven_amd_loader_loaded_code_object_get_info(
		loaded, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE,
		&bytes));
	assert_memory_equal(bytes, "\177ELF", 4);
	assert_success(hsa_amd_pointer_info(bytes, &info, NULL, NULL, NULL));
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
		gpu_test(the_host_copy_is_the_whole_image_as_it_was_loaded),
		gpu_test(the_bytes_of_the_file_are_no_longer_locked),
		gpu_test(an_image_is_found_by_any_of_its_addresses_until_it_is_destroyed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
