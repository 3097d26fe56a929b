/* Readers, executables, symbols and external variables. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "hsa/api/core/groups.h"

static hsa_status_t load_reader(struct gpu *gpu, hsa_executable_t executable,
				hsa_code_object_reader_t reader)
{
	return hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL, NULL);
}

static uint32_t executable_info(hsa_executable_t executable, hsa_executable_info_t attribute)
{
	uint32_t value;

	assert_success(hsa_executable_get_info(executable, attribute, &value));
	return value;
}

static void code_outlives_its_reader_and_its_file(void **state)
{
	struct gpu *gpu = *state;
	int file = open(kernel_path(gpu->name, "api-small").text, O_RDONLY | O_CLOEXEC);
	hsa_executable_t executable = gpu_executable(gpu);
	hsa_code_object_reader_t reader;

	assert_true(file >= 0);
	assert_success(hsa_code_object_reader_create_from_file(file, &reader));
	assert_success(load_reader(gpu, executable, reader));
	assert_success(hsa_code_object_reader_destroy(reader));
	assert_int_equal(close(file), 0);
	assert_success(hsa_executable_freeze(executable, NULL));
	check_add_constants(gpu, executable, DEFAULT_ADDEND);
}

static void readers_check_their_arguments(void **state)
{
	hsa_code_object_reader_t reader;

	(void)state;
	assert_specified_error(hsa_code_object_reader_create_from_file(-1, &reader), INVALID_FILE,
			       INVALID_ARGUMENT);
	assert_error(hsa_code_object_reader_create_from_file(STDIN_FILENO, NULL), INVALID_ARGUMENT);
	assert_error(hsa_code_object_reader_create_from_memory(NULL, 1, &reader), INVALID_ARGUMENT);
	assert_error(hsa_code_object_reader_create_from_memory("x", 0, &reader), INVALID_ARGUMENT);
	assert_error(hsa_code_object_reader_create_from_memory("x", 1, NULL), INVALID_ARGUMENT);
	assert_error(hsa_code_object_reader_destroy((hsa_code_object_reader_t){ 0 }),
		     INVALID_CODE_OBJECT_READER);
}

static void an_executable_reports_how_it_was_made(void **state)
{
	const hsa_default_float_rounding_mode_t rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO;
	hsa_executable_t executable;

	(void)state;
	assert_success(hsa_executable_create_alt(HSA_PROFILE_BASE, rounding, "", &executable));
	assert_int_equal(executable_info(executable, HSA_EXECUTABLE_INFO_PROFILE),
			 HSA_PROFILE_BASE);
	assert_int_equal(
		executable_info(executable, HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE),
		rounding);
	assert_int_equal(executable_info(executable, HSA_EXECUTABLE_INFO_STATE),
			 HSA_EXECUTABLE_STATE_UNFROZEN);
	assert_success(hsa_executable_destroy(executable));

	assert_success(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_FROZEN, NULL,
					     &executable));
	assert_int_equal(executable_info(executable, HSA_EXECUTABLE_INFO_PROFILE),
			 HSA_PROFILE_FULL);
	assert_int_equal(executable_info(executable, HSA_EXECUTABLE_INFO_STATE),
			 HSA_EXECUTABLE_STATE_FROZEN);
	assert_success(hsa_executable_destroy(executable));
}

static void a_frozen_executable_is_valid_and_takes_nothing_more(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_load(gpu, "api-small");
	void *address = gpu_host_buffer(gpu, 4);
	uint32_t results[] = { 1, 1 };

	assert_int_equal(executable_info(executable, HSA_EXECUTABLE_INFO_STATE),
			 HSA_EXECUTABLE_STATE_FROZEN);
	assert_success(hsa_executable_validate(executable, &results[0]));
	assert_success(hsa_executable_validate_alt(executable, NULL, &results[1]));
	assert_int_equal(results[0] | results[1], 0);
	assert_error(hsa_executable_freeze(executable, NULL), FROZEN_EXECUTABLE);
	assert_error(gpu_load_into(gpu, executable, "api-compute"), FROZEN_EXECUTABLE);
	assert_error(hsa_executable_global_variable_define(executable, "v", address),
		     FROZEN_EXECUTABLE);
	assert_error(
		hsa_executable_agent_global_variable_define(executable, gpu->agent, "v", address),
		FROZEN_EXECUTABLE);
	assert_error(hsa_executable_readonly_variable_define(executable, gpu->agent, "v", address),
		     FROZEN_EXECUTABLE);
}

static void one_executable_holds_several_objects(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);
	uint32_t counter;

	assert_success(gpu_load_into(gpu, executable, "api-compute"));
	assert_success(gpu_load_into(gpu, executable, "api-small"));
	assert_success(hsa_executable_freeze(executable, NULL));
	check_add_constants(gpu, executable, DEFAULT_ADDEND);
	assert_success(hsa_memory_copy(&counter, find_variable(gpu, executable, "counter"),
				       sizeof(counter)));
	assert_int_equal(counter, COUNTER_START);
}

static void a_name_cannot_be_defined_twice(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);
	void *address = gpu_host_buffer(gpu, 4);

	assert_success(hsa_executable_global_variable_define(executable, "shared", address));
	assert_error(hsa_executable_global_variable_define(executable, "shared", address),
		     VARIABLE_ALREADY_DEFINED);
	assert_success(hsa_executable_agent_global_variable_define(executable, gpu->agent, "own",
								   address));
	assert_error(
		hsa_executable_readonly_variable_define(executable, gpu->agent, "own", address),
		VARIABLE_ALREADY_DEFINED);
	assert_success(gpu_load_into(gpu, executable, "api-small"));
	assert_error(gpu_load_into(gpu, executable, "api-small-2000"), VARIABLE_ALREADY_DEFINED);
}

static void unfit_objects_are_refused(void **state)
{
	static const char text[4096] = "This is no ELF file.";
	struct gpu *gpu = *state;
	const char *other = strcmp(gpu->name, "gfx906") == 0 ? "gfx1102" : "gfx906";
	hsa_code_object_reader_t reader;

	assert_error(load_reader(gpu, gpu_executable(gpu),
				 gpu_reader(gpu, kernel_path(other, "api-small").text)),
		     INCOMPATIBLE_ARGUMENTS);
	assert_error(gpu_load_into(gpu, gpu_executable(gpu), "api-external"), VARIABLE_UNDEFINED);
	assert_success(hsa_code_object_reader_create_from_memory(text, sizeof(text), &reader));
	assert_error(load_reader(gpu, gpu_executable(gpu), reader), INVALID_CODE_OBJECT);
	assert_success(hsa_code_object_reader_destroy(reader));
}

static void a_truncated_object_is_refused(void **state)
{
	struct gpu *gpu = *state;
	hsa_code_object_reader_t reader;

	skip_on_rocr("ROCr reads past the given size");
	struct file file = read_file(kernel_path(gpu->name, "api-small").text);

	assert_success(
		hsa_code_object_reader_create_from_memory(file.bytes, file.size / 2, &reader));
	assert_error(load_reader(gpu, gpu_executable(gpu), reader), INVALID_CODE_OBJECT);
	assert_success(hsa_code_object_reader_destroy(reader));
	free(file.bytes);
}

static void check_accumulate(struct gpu *gpu, hsa_executable_t executable, uint32_t *total)
{
	const uint32_t *factor = noise_words(gpu, 1);
	const uint32_t *in = noise_words(gpu, 1);
	uint32_t expected = *total + *in * *factor;

	assert_success(hsa_executable_readonly_variable_define(executable, gpu->agent,
							       "external_factor", (void *)factor));
	assert_success(gpu_load_into(gpu, executable, "api-external"));
	assert_success(hsa_executable_freeze(executable, NULL));
	assert_int_equal(*run_map(gpu, find_kernel(gpu, executable, "accumulate"), in, 1),
			 expected);
	assert_int_equal(*total, expected);
}

static void a_kernel_uses_variables_defined_for_its_agent(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);
	uint32_t *total = noise_words(gpu, 1);

	assert_success(hsa_executable_agent_global_variable_define(executable, gpu->agent,
								   "external_total", total));
	check_accumulate(gpu, executable, total);
	assert_ptr_equal(find_variable(gpu, executable, "external_total"), total);
}

static void a_kernel_uses_variables_defined_for_the_program(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);
	uint32_t *total = noise_words(gpu, 1);

	skip_on_rocr("ROCr resolves relocations among the agent's symbols only");
	assert_success(hsa_executable_global_variable_define(executable, "external_total", total));
	check_accumulate(gpu, executable, total);
}

static void lookups_and_walks_agree_on_the_symbols(void **state)
{
	const char *const names[] = { "add_constants.kd", "step.kd", "trap.kd", "by_parity" };
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_executable(gpu);
	struct handles all = { 0 }, of_gpu = { 0 }, of_program = { 0 };
	struct handles first = { .result = HSA_STATUS_INFO_BREAK };
	hsa_executable_symbol_t symbol;

	assert_success(hsa_executable_global_variable_define(executable, "shared",
							     gpu_host_buffer(gpu, 4)));
	assert_success(gpu_load_into(gpu, executable, "api-small"));
	assert_success(hsa_executable_freeze(executable, NULL));
	assert_success(hsa_executable_iterate_symbols(executable, collect_symbol, &all));
	assert_success(
		hsa_executable_iterate_program_symbols(executable, collect_symbol, &of_program));
	assert_success(hsa_executable_iterate_agent_symbols(executable, gpu->agent,
							    collect_agent_symbol, &of_gpu));
	assert_int_equal(all.count, COUNT_OF(names) + 1);
	assert_int_equal(of_gpu.count, COUNT_OF(names));
	assert_int_equal(of_program.count, 1);
	assert_status(hsa_executable_iterate_symbols(executable, collect_symbol, &first),
		      HSA_STATUS_INFO_BREAK);
	assert_int_equal(first.count, 1);

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_success(hsa_executable_get_symbol(executable, NULL, names[i], gpu->agent, 0,
							 &symbol));
		assert_int_equal(symbol.handle, find_symbol(gpu, executable, names[i]).handle);
		assert_true(has_handle(&all, symbol.handle) && has_handle(&of_gpu, symbol.handle));
	}
	assert_success(hsa_executable_get_symbol_by_name(executable, "shared", NULL, &symbol));
	assert_int_equal(symbol.handle, of_program.items[0]);
	assert_success(
		hsa_executable_get_symbol(executable, NULL, "shared", gpu->agent, 0, &symbol));
	assert_int_equal(symbol.handle, of_program.items[0]);
}

static void functions_locals_and_other_agents_symbols_are_not_found(void **state)
{
	const char *const names[] = { "step", "even", "no_such_name", "" };
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_load(gpu, "api-small");
	hsa_executable_symbol_t symbol;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		assert_error(hsa_executable_get_symbol_by_name(executable, names[i], &gpu->agent,
							       &symbol),
			     INVALID_SYMBOL_NAME);
	assert_error(hsa_executable_get_symbol_by_name(executable, "step.kd", &gpu->cpu, &symbol),
		     INVALID_SYMBOL_NAME);
	assert_error(hsa_executable_get_symbol_by_name(executable, "step.kd", NULL, &symbol),
		     INVALID_SYMBOL_NAME);
}

static void a_symbols_name_is_written_without_a_terminator(void **state)
{
	hsa_executable_symbol_t symbol =
		find_symbol(*state, gpu_load(*state, "api-small"), "step.kd");
	char name[] = "##########";
	uint32_t length;

	assert_success(hsa_executable_symbol_get_info(
		symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH, &length));
	assert_int_equal(length, strlen("step.kd"));
	assert_success(
		hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_NAME, name));
	assert_string_equal(name, "step.kd###");
}

static void a_null_executable_is_refused_everywhere(void **state)
{
	const hsa_executable_t none = { 0 };
	struct gpu *gpu = *state;
	struct handles found = { 0 };
	hsa_executable_symbol_t symbol;
	uint32_t value;

	assert_error(hsa_executable_destroy(none), INVALID_EXECUTABLE);
	assert_error(gpu_load_into(gpu, none, "api-small"), INVALID_EXECUTABLE);
	assert_error(hsa_executable_freeze(none, NULL), INVALID_EXECUTABLE);
	assert_error(hsa_executable_validate(none, &value), INVALID_EXECUTABLE);
	assert_error(hsa_executable_get_info(none, HSA_EXECUTABLE_INFO_STATE, &value),
		     INVALID_EXECUTABLE);
	assert_error(hsa_executable_global_variable_define(none, "v", &value), INVALID_EXECUTABLE);
	assert_error(hsa_executable_get_symbol_by_name(none, "v", NULL, &symbol),
		     INVALID_EXECUTABLE);
	assert_error(hsa_executable_iterate_symbols(none, collect_symbol, &found),
		     INVALID_EXECUTABLE);
}

static void executable_calls_check_their_arguments(void **state)
{
	const hsa_default_float_rounding_mode_t near = HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR;
	struct gpu *gpu = *state;
	hsa_executable_t open = gpu_executable(gpu), frozen = gpu_load(gpu, "api-small"), made;
	hsa_executable_symbol_t symbol = find_symbol(gpu, frozen, "step.kd");
	struct handles found = { 0 };
	uint32_t value;

	assert_error(hsa_executable_create_alt(7, near, NULL, &made), INVALID_ARGUMENT);
	assert_error(hsa_executable_create_alt(HSA_PROFILE_FULL, 7, NULL, &made), INVALID_ARGUMENT);
	assert_error(hsa_executable_create_alt(HSA_PROFILE_FULL, near, NULL, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_executable_create(HSA_PROFILE_FULL, 7, NULL, &made), INVALID_ARGUMENT);
	assert_error(load_reader(gpu, open, (hsa_code_object_reader_t){ 0 }),
		     INVALID_CODE_OBJECT_READER);
	assert_error(hsa_executable_load_program_code_object(open, (hsa_code_object_reader_t){ 0 },
							     NULL, NULL),
		     INVALID_CODE_OBJECT_READER);
	assert_error(hsa_executable_global_variable_define(open, NULL, &value), INVALID_ARGUMENT);
	assert_error(hsa_executable_get_info(open, NO_SUCH_ATTRIBUTE, &value), INVALID_ARGUMENT);
	assert_error(hsa_executable_get_info(open, HSA_EXECUTABLE_INFO_STATE, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_executable_validate(frozen, NULL), INVALID_ARGUMENT);
	assert_error(hsa_executable_get_symbol_by_name(frozen, NULL, &gpu->agent, &symbol),
		     INVALID_ARGUMENT);
	assert_error(hsa_executable_get_symbol_by_name(frozen, "step.kd", &gpu->agent, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_executable_iterate_symbols(frozen, NULL, NULL), INVALID_ARGUMENT);
	assert_error(hsa_executable_iterate_agent_symbols(frozen, NO_AGENT, collect_agent_symbol,
							  &found),
		     INVALID_AGENT);
	assert_error(hsa_executable_symbol_get_info(symbol, NO_SUCH_ATTRIBUTE, &value),
		     INVALID_ARGUMENT);
	assert_error(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, NULL),
		     INVALID_ARGUMENT);
	assert_error(hsa_executable_symbol_get_info((hsa_executable_symbol_t){ 0 },
						    HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &value),
		     INVALID_EXECUTABLE_SYMBOL);
}

int executable_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(code_outlives_its_reader_and_its_file),
		gpu_test(readers_check_their_arguments),
		gpu_test(an_executable_reports_how_it_was_made),
		gpu_test(a_frozen_executable_is_valid_and_takes_nothing_more),
		gpu_test(one_executable_holds_several_objects),
		gpu_test(a_name_cannot_be_defined_twice),
		gpu_test(unfit_objects_are_refused),
		gpu_test(a_truncated_object_is_refused),
		gpu_test(a_kernel_uses_variables_defined_for_its_agent),
		gpu_test(a_kernel_uses_variables_defined_for_the_program),
		gpu_test(lookups_and_walks_agree_on_the_symbols),
		gpu_test(functions_locals_and_other_agents_symbols_are_not_found),
		gpu_test(a_symbols_name_is_written_without_a_terminator),
		gpu_test(a_null_executable_is_refused_everywhere),
		gpu_test(executable_calls_check_their_arguments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
