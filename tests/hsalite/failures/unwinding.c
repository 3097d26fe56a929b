/*
 * A stack can be unwound through the library: by backtrace(), and by an exception from each kind of
 * callback that runs on the program's thread. The runtime must go on working afterwards.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <hsalite/debug.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "hsalite/failures/throw.h"
#include "hsalite/launch/fixture.h"

static hsalite_gpu *gpu;
static hsalite_module *module;
static hsa_signal_t never;
static void *frames[64];
static int depth;

static void take_backtrace(int number)
{
	(void)number;
	/* NOLINTBEGIN(bugprone-signal-handler): a crash handler does the same. */
	depth = backtrace(frames, COUNT_OF(frames));
	hsa_signal_store_screlease(never, 0);
	/* NOLINTEND(bugprone-signal-handler) */
}

static void a_backtrace_from_a_blocked_wait_reaches_main(void **state)
{
	bool has_main = false;
	Dl_info place;

	(void)state;
	backtrace(frames, 1); /* which loads the unwinder */
	assert_ok(hsa_signal_create(1, 0, NULL, &never));
	signal(SIGALRM, take_backtrace);
	setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 200000 }, NULL);
	assert_int_equal(hsa_signal_wait_scacquire(never, HSA_SIGNAL_CONDITION_EQ, 0, PATIENCE_NS,
						   HSA_WAIT_STATE_BLOCKED),
			 0);
	for (int i = 0; i < depth; i++)
		has_main |= dladdr(frames[i], &place) && place.dli_sname &&
			    !strcmp(place.dli_sname, "main");
	assert_true(has_main);
}

static hsa_status_t throw_for_agent(hsa_agent_t agent, void *data)
{
	(void)agent;
	(void)data;
	throw_exception();
}

static hsa_status_t throw_for_executable(hsa_executable_t executable, void *data)
{
	(void)executable;
	(void)data;
	throw_exception();
}

static hsa_status_t throw_for_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol,
				     void *data)
{
	(void)symbol;
	return throw_for_executable(executable, data);
}

static void iterate_agents(void)
{
	hsa_iterate_agents(throw_for_agent, NULL);
}

static void iterate_symbols(void)
{
	hsa_executable_iterate_symbols(hsalite_module_executable(module), throw_for_symbol, NULL);
}

static void iterate_executables(void)
{
	hsa_ven_amd_loader_1_03_pfn_t loader;

	assert_ok(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof(loader),
						       &loader));
	loader.hsa_ven_amd_loader_iterate_executables(throw_for_executable, NULL);
}

static void an_exception_leaves_an_iteration(void **state)
{
	module = load_module(*state, "launch");
	assert_true(throws(iterate_agents));
	assert_true(throws(iterate_symbols));
	assert_true(throws(iterate_executables));
}

static void throw_for_text(void *count, int stream, const char *text, size_t length)
{
	(void)stream;
	(void)text;
	(void)length;
	if (++*(unsigned *)count == 1)
		throw_exception();
}

static void print_and_wait(void)
{
	unsigned salt = 1;

	assert_ok(LAUNCH(kernel_of(module, "every_lane"), NULL, ARGUMENT(salt)));
	assert_ok(hsalite_wait(gpu, PATIENCE_NS));
}

static void an_exception_leaves_a_wait_that_prints(void **state)
{
	static const char *const files[] = { "talk-buffered", "talk-opencl" };

	gpu = *state;
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		unsigned lines = 0;

		module = load_module(gpu, files[i]);
		assert_ok(hsalite_services_set_output(hsalite_gpu_services(gpu), throw_for_text,
						      &lines));
		assert_true(throws(print_and_wait));
		assert_false(throws(print_and_wait));
		assert_int_equal(lines, 2);
	}
}

static void throw_for_code(const hsalite_debug_code *code, bool is_loaded, void *on_load)
{
	(void)code;
	if (is_loaded == (on_load != NULL))
		throw_exception();
}

static void load(void)
{
	module = load_module(gpu, "launch");
}

static void unload(void)
{
	hsalite_module_unload(module);
}

static void an_exception_leaves_a_load_and_an_unload(void **state)
{
	hsalite_debug_code code = { .size = sizeof(code) };
	hsalite_debug *session;

	if (in_profile("linux-6.1"))
		skip(); /* which has no debug interface */
	gpu = *state;
	assert_ok(hsalite_debug_attach(&session));
	hsalite_debug_on_code(session, throw_for_code, &code);
	assert_true(throws(load));
	assert_status(hsalite_debug_code_at(session, 0, &code), HSA_STATUS_ERROR_INVALID_INDEX);

	hsalite_debug_on_code(session, throw_for_code, NULL);
	assert_false(throws(load));

	hsa_executable_t executable = hsalite_module_executable(module);

	assert_true(throws(unload));
	assert_ok(hsa_executable_destroy(executable));
	hsalite_debug_detach(session);
	assert_ok(hsalite_debug_attach(&session));
	hsalite_debug_detach(session);
}

static void *buffer;

static void throw_for_buffer(void *address, void *data)
{
	(void)address;
	(void)data;
	throw_exception();
}

static void free_buffer(void)
{
	hsa_memory_free(buffer);
}

static void an_exception_leaves_a_free(void **state)
{
	assert_ok(hsalite_allocate(*state, HSALITE_MEMORY_HOST, 1, &buffer));
	assert_ok(hsa_amd_register_deallocation_callback(buffer, throw_for_buffer, NULL));
	assert_true(throws(free_buffer));
	assert_status(hsa_memory_free(buffer), HSA_STATUS_ERROR_INVALID_ALLOCATION);
}

static void throw_for_message(const char *message, void *data)
{
	(void)message;
	(void)data;
	throw_exception();
}

hsa_status_t hsa_ext_program_create(void);

static void call_unimplemented(void)
{
	hsa_ext_program_create();
}

static void an_exception_leaves_the_sink(void **state)
{
	hsalite_set_message_sink(throw_for_message, NULL);
	assert_true(throws(call_unimplemented));
	hsalite_set_message_sink(NULL, NULL);
	assert_ok(hsalite_wait(*state, 0));
}

/* Each test's GPU is closed by now, so no reference to the runtime may be left. */
static void the_runtime_has_been_given_back(void **state)
{
	(void)state;
	assert_status(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		GPU_TEST(a_backtrace_from_a_blocked_wait_reaches_main),
		GPU_TEST(an_exception_leaves_an_iteration),
		GPU_TEST(an_exception_leaves_a_wait_that_prints),
		GPU_TEST(an_exception_leaves_a_load_and_an_unload),
		GPU_TEST(an_exception_leaves_a_free),
		GPU_TEST(an_exception_leaves_the_sink),
		cmocka_unit_test(the_runtime_has_been_given_back),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
