/* What a program learns of a failure or a message without reading its words. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hsalite/launch/fixture.h"

static hsalite_failure last_failure(void)
{
	hsalite_failure failure = { .size = sizeof(failure) };

	assert_ok(hsalite_last_failure(&failure));
	assert_string_equal(failure.message, hsalite_last_error());
	return failure;
}

static void assert_refused(hsa_status_t status, const char *function, const char *argument)
{
	hsalite_failure failure = last_failure();
	char opening[128];

	assert_int_not_equal(status, HSA_STATUS_SUCCESS);
	assert_int_equal(failure.status, status);
	assert_int_equal(failure.cause, HSALITE_CAUSE_ARGUMENT);
	assert_string_equal(failure.function, function);
	assert_string_equal(failure.argument, argument);
	snprintf(opening, sizeof(opening), "%s refuses its argument `%s`", function, argument);
	assert_contains(failure.problem, opening);
}

#define ASSERT_REFUSED(argument, function, ...) \
	assert_refused(function(__VA_ARGS__), #function, argument)

/* Most of these share their work with another public function. */
static void a_refusal_names_the_call_and_its_argument(void **state)
{
	hsa_agent_t agent = hsalite_gpu_agent(*state);
	hsa_executable_t no_executable = { 0 };
	hsa_signal_t no_signal = { 0 };
	hsalite_module *module = load_module(*state, "failing");
	hsa_queue_t *queue;
	char bytes[8];

	ASSERT_REFUSED("size", hsa_queue_create, agent, 100, 0, NULL, NULL, 0, 0, &queue);
	assert_contains(last_failure().remedy, "power of two");
	ASSERT_REFUSED("queue", hsa_queue_create, agent, 64, 0, NULL, NULL, 0, 0, NULL);
	ASSERT_REFUSED("signal", hsa_signal_create, 0, 0, NULL, NULL);
	ASSERT_REFUSED("src", hsa_amd_memory_async_copy, bytes, agent, NULL, agent, 1, 0, NULL,
		       no_signal);
	ASSERT_REFUSED("completion_signal", hsa_amd_memory_async_copy, bytes, agent, bytes, agent,
		       1, 0, NULL, no_signal);
	ASSERT_REFUSED("agent_ptr", hsa_amd_memory_lock, bytes, 1, NULL, 0, NULL);
	ASSERT_REFUSED("ptr", hsa_amd_pointer_info_set_userdata, bytes, NULL);
	ASSERT_REFUSED("executable", hsa_executable_get_symbol_by_name, no_executable, "a", NULL,
		       NULL);
	ASSERT_REFUSED("executable", hsa_executable_global_variable_define, no_executable, "a",
		       bytes);
	ASSERT_REFUSED("executable", hsa_executable_validate_alt, no_executable, NULL, NULL);
	ASSERT_REFUSED("signal_group", hsa_signal_group_wait_any_scacquire,
		       (hsa_signal_group_t){ 0 }, NULL, NULL, 0, NULL, NULL);
	ASSERT_REFUSED("result", hsa_agent_extension_supported, HSA_EXTENSION_IMAGES, agent, 1, 0,
		       NULL);
	ASSERT_REFUSED("attribute", hsa_agent_get_info, agent, (hsa_agent_info_t)0x7777, bytes);
	ASSERT_REFUSED("value", hsalite_module_read_variable, module, "a", NULL, 1);
	ASSERT_REFUSED("failure", hsalite_last_failure, NULL);
}

static void the_remedy_stays_apart_through_every_layer(void **state)
{
	hsalite_module *module;
	char joined[2048];

	assert_status(hsalite_module_load_memory(*state, "int main;", 9, &module),
		      HSA_STATUS_ERROR_INVALID_CODE_OBJECT);

	hsalite_failure failure = last_failure();

	assert_contains(failure.problem, "cannot load the code object");
	assert_contains(failure.remedy, "hsalite-cc");
	snprintf(joined, sizeof(joined), "%s. %s", failure.problem, failure.remedy);
	assert_string_equal(failure.message, joined);
}

static void an_older_struct_gets_only_its_members(void **state)
{
	const uint32_t older = offsetof(hsalite_failure, message);
	hsalite_failure failure = { .size = older, .message = "untouched" };

	(void)state;
	assert_status(hsa_memory_free(&failure), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_ok(hsalite_last_failure(&failure));
	assert_int_equal(failure.size, older);
	assert_int_equal(failure.status, HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_string_equal(failure.message, "untouched");
}

static void count_by_level(const char *message, void *counts)
{
	hsalite_failure details = { .size = sizeof(details) };
	hsalite_level level;

	assert_ok(hsalite_message_details(&level, &details));
	assert_string_equal(details.message, message);
	if (strstr(message, "ignoring HSA_ENABLE_SDMA"))
		assert_int_equal(level, HSALITE_LEVEL_WARNING);
	if (strstr(message, "] ioctl "))
		assert_int_equal(level, HSALITE_LEVEL_DEBUG);
	((unsigned *)counts)[level]++;
}

hsa_status_t hsa_ext_program_destroy(void);

static void each_message_has_a_level(void **state)
{
	unsigned counts[HSALITE_LEVEL_DEBUG + 1] = { 0 };

	(void)state;
	setenv("HSALITE_LOG", "2", 1);
	setenv("HSA_ENABLE_SDMA", "perhaps", 1);
	hsalite_set_message_sink(count_by_level, counts);
	assert_ok(hsa_init());
	assert_status(hsa_ext_program_destroy(), HSALITE_STATUS_NOT_IMPLEMENTED);
	assert_ok(hsa_shut_down());
	hsalite_set_message_sink(NULL, NULL);
	unsetenv("HSALITE_LOG");
	unsetenv("HSA_ENABLE_SDMA");
	assert_int_equal(counts[HSALITE_LEVEL_ERROR], 1);
	assert_int_equal(counts[HSALITE_LEVEL_WARNING], 1);
	assert_true(counts[HSALITE_LEVEL_INFO] > 0 && counts[HSALITE_LEVEL_DEBUG] > 0);
	assert_status(hsalite_message_details(NULL, NULL), HSA_STATUS_ERROR_INVALID_RUNTIME_STATE);
}

static void a_variable_without_effect_is_named_once_however_often_the_runtime_starts(void **state)
{
	unsigned counts[HSALITE_LEVEL_DEBUG + 1] = { 0 };

	(void)state;
	setenv("HSA_TOOLS_LIB", "x.so", 1);
	hsalite_set_message_sink(count_by_level, counts);
	for (int start = 0; start < 2; start++) {
		assert_ok(hsa_init());
		assert_ok(hsa_shut_down());
	}
	hsalite_set_message_sink(NULL, NULL);
	unsetenv("HSA_TOOLS_LIB");
	assert_int_equal(counts[HSALITE_LEVEL_WARNING], 1);
}

static void a_trap_gives_its_kernel_and_its_wave(void **state)
{
	hsalite_failure failure = { .size = sizeof(failure) };
	hsa_queue_t *queue;

	if (!traps_are_reported())
		skip();
	assert_ok(hsalite_gpu_queue(*state, &queue));
	assert_ok(hsalite_queue_failure(queue, &failure));
	assert_int_equal(failure.status, HSA_STATUS_SUCCESS);
	assert_ok(hsalite_launch(kernel_of(load_module(*state, "failing"), "traps"),
				 OPTIONS(.grid = { 512, 2 }, .block = { 128 }), NULL, 0));
	while (!hsalite_queue_error(queue))
		sched_yield();
	assert_ok(hsalite_queue_failure(queue, &failure));
	assert_int_equal(failure.status, HSA_STATUS_ERROR_EXCEPTION);
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_EXCEPTION);
	failure = last_failure();
	assert_int_equal(failure.cause, HSALITE_CAUSE_WAVE);
	assert_int_equal(failure.gpu.handle, hsalite_gpu_agent(*state).handle);
	assert_string_equal(failure.kernel, "traps");
	assert_int_equal(failure.exec, has_traps_off() || in_profile("linux-6.1") ? 0 : 1 << 6);
	assert_true(!failure.knows_group || (failure.group[0] == 2 && failure.group[1] == 1));
}

/* This costs the process its GPU, so it comes last. */
static void a_memory_fault_gives_its_page_and_its_buffer(void **state)
{
	const size_t size = 64;
	long index = (long)(size / sizeof(int));
	void *buffer;

	assert_ok(hsalite_allocate(*state, HSALITE_MEMORY_GUARDED, size, &buffer));
	assert_ok(LAUNCH(kernel_of(load_module(*state, "failing"), "loads"), NULL, ARGUMENT(buffer),
			 ARGUMENT(index)));
	assert_status(hsalite_wait(*state, PATIENCE_NS), HSA_STATUS_ERROR_MEMORY_FAULT);

	hsalite_failure failure = last_failure();

	assert_int_equal(failure.cause, HSALITE_CAUSE_MEMORY_FAULT);
	assert_int_equal(failure.page, (uintptr_t)buffer + size);
	assert_string_equal(failure.kernel, "loads");
	assert_true(failure.buffer_count >= 1);
	assert_int_equal(failure.buffers[0].address, (uintptr_t)buffer);
	assert_int_equal(failure.buffers[0].size, size);
	assert_false(failure.buffers[0].is_freed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_message_has_a_level),
		cmocka_unit_test(
			a_variable_without_effect_is_named_once_however_often_the_runtime_starts),
		GPU_TEST(a_refusal_names_the_call_and_its_argument),
		GPU_TEST(the_remedy_stays_apart_through_every_layer),
		GPU_TEST(an_older_struct_gets_only_its_members),
		GPU_TEST(a_trap_gives_its_kernel_and_its_wave),
		GPU_TEST(a_memory_fault_gives_its_page_and_its_buffer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
