/* The cost of one variable, code object or executable, however many there are. */
#include <stdio.h>
#include <string.h>

#include "hsalite/growth/level.h"
#include "support/gpu.h"

#define NAME_PREFIX "variable_"
#define NAME_LENGTH (sizeof(NAME_PREFIX "000000") - 1)

struct name {
	char text[32];
};

static struct name name_of(unsigned number)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), NAME_PREFIX "%06u", number);
	return name;
}

/* Loads kernels/data.S with another number in its variable's name. */
static hsa_status_t load_numbered(struct gpu *gpu, hsa_executable_t executable, unsigned number)
{
	static struct file file;
	hsa_code_object_reader_t reader;

	if (!file.bytes)
		file = read_file(
			kernel_path(required_variable("HSALITE_TEST_TARGET"), "growth-tiny").text);
	for (char *at = file.bytes, *end = at + file.size;
	     (at = memmem(at, (size_t)(end - at), NAME_PREFIX, strlen(NAME_PREFIX))); at++)
		memcpy(at, name_of(number).text, NAME_LENGTH);
	assert_success(hsa_code_object_reader_create_from_memory(file.bytes, file.size, &reader));

	hsa_status_t status =
		hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL, NULL);

	assert_success(hsa_code_object_reader_destroy(reader));
	return status;
}

static hsa_status_t define_numbered(struct gpu *gpu, hsa_executable_t executable, unsigned number)
{
	return hsa_executable_agent_global_variable_define(executable, gpu->agent,
							   name_of(number).text,
							   (void *)(uintptr_t)(8 * (number + 1)));
}

static double time_variables(void *gpu, unsigned count)
{
	hsa_executable_t executable = gpu_executable(gpu);
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++)
		assert_success(define_numbered(gpu, executable, i));
	assert_success(hsa_executable_freeze(executable, NULL));
	for (unsigned i = 0; i < count; i++)
		assert_int_equal(find_variable(gpu, executable, name_of(i).text), 8 * (i + 1));
	gpu_release(gpu, executable.handle);
	return cpu_seconds() - start;
}

static void a_defined_variable_costs_the_same_among_many(void **state)
{
	assert_level(time_variables, *state, 3000);
}

static double time_code_objects(void *gpu, unsigned count)
{
	hsa_executable_t executable = gpu_executable(gpu);
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++)
		assert_success(load_numbered(gpu, executable, i));
	for (unsigned i = 0; i < count; i++)
		find_symbol(gpu, executable, name_of(i).text);

	double time = cpu_seconds() - start;

	gpu_release(gpu, executable.handle);
	return time;
}

static void a_code_object_costs_the_same_among_many_in_one_executable(void **state)
{
	assert_level(time_code_objects, *state, 500);
}

static double time_executables(void *gpu, unsigned count)
{
	hsa_executable_t *executables = test_calloc(count, sizeof(*executables));
	double start = cpu_seconds();

	for (unsigned i = 0; i < count; i++) {
		assert_success(hsa_executable_create_alt(HSA_PROFILE_FULL,
							 HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
							 NULL, &executables[i]));
		assert_success(load_numbered(gpu, executables[i], 0));
	}
	for (unsigned i = 0; i < count; i++)
		assert_success(hsa_executable_destroy(executables[i]));
	test_free(executables);
	return cpu_seconds() - start;
}

static void an_executable_costs_the_same_among_many(void **state)
{
	assert_level(time_executables, *state, 300);
}

static void a_name_is_taken_whichever_object_or_variable_has_it(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);

	assert_success(load_numbered(gpu, executable, 0));
	assert_success(load_numbered(gpu, executable, 1));
	assert_success(define_numbered(gpu, executable, 2));
	for (unsigned i = 0; i < 3; i++) {
		assert_status(load_numbered(gpu, executable, i),
			      HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED);
		assert_status(define_numbered(gpu, executable, i),
			      HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED);
	}
	assert_success(hsa_executable_freeze(executable, NULL));
	for (unsigned i = 0; i < 2; i++) {
		uint64_t word;

		assert_success(hsa_memory_copy(
			&word, find_variable(gpu, executable, name_of(i).text), sizeof(word)));
		assert_int_equal(word, 7);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(a_defined_variable_costs_the_same_among_many),
		gpu_test(a_code_object_costs_the_same_among_many_in_one_executable),
		gpu_test(an_executable_costs_the_same_among_many),
		gpu_test(a_name_is_taken_whichever_object_or_variable_has_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
