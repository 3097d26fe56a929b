/* The code objects of HSA 1.0. */
#include <string.h>

#include "hsa/api/core/groups.h"

/* Wipes the source afterwards, because the runtime must have taken a copy. */
static hsa_code_object_t deserialize(const struct gpu *gpu, const char *name)
{
	struct file file = read_file(kernel_path(gpu->name, name).text);
	hsa_code_object_t object;

	assert_success(hsa_code_object_deserialize(file.bytes, file.size, NULL, &object));
	explicit_bzero(file.bytes, file.size);
	free(file.bytes);
	return object;
}

static uint32_t symbol_info(hsa_code_symbol_t symbol, hsa_code_symbol_info_t attribute)
{
	uint32_t value;

	assert_success(hsa_code_symbol_get_info(symbol, attribute, &value));
	return value;
}

static void a_deserialized_object_loads_and_runs(void **state)
{
	struct gpu *gpu = *state;
	hsa_code_object_t object = deserialize(gpu, "api-small-v4");
	hsa_executable_t executable = gpu_executable(gpu);

	assert_success(hsa_executable_load_code_object(executable, gpu->agent, object, ""));
	assert_success(hsa_executable_freeze(executable, ""));
	assert_success(hsa_code_object_destroy(object));
	check_add_constants(gpu, executable, DEFAULT_ADDEND);
}

static hsa_status_t allocate_unless_told(size_t size, hsa_callback_data_t status, void **address)
{
	if (status.handle == HSA_STATUS_SUCCESS)
		*address = malloc(size);
	return (hsa_status_t)status.handle;
}

static void serializing_gives_the_file_back(void **state)
{
	const hsa_callback_data_t succeed = { HSA_STATUS_SUCCESS };
	const hsa_callback_data_t refuse = { HSA_STATUS_ERROR_OUT_OF_RESOURCES };
	struct gpu *gpu = *state;
	struct file file = read_file(kernel_path(gpu->name, "api-small").text);
	hsa_code_object_t object = deserialize(gpu, "api-small");
	void *bytes;
	size_t size;

	assert_error(hsa_code_object_serialize(object, allocate_unless_told, refuse, NULL, &bytes,
					       &size),
		     OUT_OF_RESOURCES);
	assert_error(hsa_code_object_serialize(object, NULL, succeed, NULL, &bytes, &size),
		     INVALID_ARGUMENT);
	assert_success(hsa_code_object_serialize(object, allocate_unless_told, succeed, NULL,
						 &bytes, &size));
	assert_int_equal(size, file.size);
	assert_memory_equal(bytes, file.bytes, size);
	assert_success(hsa_code_object_destroy(object));
	free(bytes);
	free(file.bytes);
}

static void a_variable_can_be_examined_before_the_load(void **state)
{
	hsa_code_object_t object = deserialize(*state, "api-compute");
	struct handles symbols = { 0 };
	hsa_code_symbol_t symbol, again;
	char name[16] = "";

	assert_success(hsa_code_object_get_symbol(object, "zeroed", &symbol));
	assert_success(hsa_code_object_get_symbol_from_name(object, NULL, "zeroed", &again));
	assert_int_equal(again.handle, symbol.handle);
	assert_success(hsa_code_object_iterate_symbols(object, collect_code_symbol, &symbols));
	assert_true(has_handle(&symbols, symbol.handle));

	assert_int_equal(symbol_info(symbol, HSA_CODE_SYMBOL_INFO_TYPE), HSA_SYMBOL_KIND_VARIABLE);
	assert_int_equal(symbol_info(symbol, HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE),
			 64 * sizeof(uint32_t));
	assert_int_equal(symbol_info(symbol, HSA_CODE_SYMBOL_INFO_NAME_LENGTH), strlen("zeroed"));
	assert_success(hsa_code_symbol_get_info(symbol, HSA_CODE_SYMBOL_INFO_NAME, name));
	assert_string_equal(name, "zeroed");
	assert_error(hsa_code_symbol_get_info(symbol, NO_SUCH_ATTRIBUTE, name), INVALID_ARGUMENT);
	assert_error(hsa_code_object_get_symbol(object, "no_such_name", &symbol),
		     INVALID_SYMBOL_NAME);
	assert_success(hsa_code_object_destroy(object));
}

static void a_kernel_and_the_isa_can_be_examined_before_the_load(void **state)
{
	struct gpu *gpu = *state;
	hsa_code_symbol_t symbol;
	bool compatible = false;
	hsa_isa_t isa;

	skip_on_rocr("ROCr answers these for code object version 2 only");
	hsa_code_object_t object = deserialize(gpu, "api-compute");

	assert_success(hsa_code_object_get_info(object, HSA_CODE_OBJECT_INFO_ISA, &isa));
	assert_success(hsa_isa_compatible(isa, isa_of(gpu), &compatible));
	assert_true(compatible);
	assert_success(hsa_code_object_get_symbol(object, "sum_each_group.kd", &symbol));
	assert_int_equal(symbol_info(symbol, HSA_CODE_SYMBOL_INFO_TYPE), HSA_SYMBOL_KIND_KERNEL);
	assert_int_equal(symbol_info(symbol, HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE),
			 REDUCTION_GROUP * sizeof(uint32_t));
	assert_error(hsa_code_object_get_info(object, NO_SUCH_ATTRIBUTE, &isa), INVALID_ARGUMENT);
	assert_success(hsa_code_object_destroy(object));
}

static void code_object_calls_check_their_arguments(void **state)
{
	const hsa_code_object_t none = { 0 };
	struct gpu *gpu = *state;
	hsa_code_object_t object = deserialize(gpu, "api-small"), made;
	hsa_code_symbol_t symbol;
	char bytes[64] = "";

	assert_error(hsa_code_object_deserialize(NULL, 1, NULL, &made), INVALID_ARGUMENT);
	assert_error(hsa_code_object_deserialize(bytes, 0, NULL, &made), INVALID_ARGUMENT);
	assert_error(hsa_code_object_deserialize(bytes, sizeof(bytes), NULL, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_code_object_destroy(none), INVALID_CODE_OBJECT);
	assert_error(hsa_executable_load_code_object(gpu_executable(gpu), gpu->agent, none, NULL),
		     INVALID_CODE_OBJECT);
	assert_error(hsa_code_object_get_info(object, HSA_CODE_OBJECT_INFO_ISA, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_code_object_get_symbol(object, NULL, &symbol), INVALID_ARGUMENT);
	assert_error(hsa_code_object_get_symbol(object, "by_parity", NULL), INVALID_ARGUMENT);
	assert_error(hsa_code_object_iterate_symbols(object, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_code_symbol_get_info((hsa_code_symbol_t){ 0 }, HSA_CODE_SYMBOL_INFO_TYPE,
					      bytes),
		     INVALID_CODE_SYMBOL);
	assert_success(hsa_code_object_destroy(object));
}

int code_object_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_deserialized_object_loads_and_runs),
		gpu_test(serializing_gives_the_file_back),
		gpu_test(a_variable_can_be_examined_before_the_load),
		gpu_test(a_kernel_and_the_isa_can_be_examined_before_the_load),
		gpu_test(code_object_calls_check_their_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
