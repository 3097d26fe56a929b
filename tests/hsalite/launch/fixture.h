/* What the tests of launch.h share: an open GPU per test, and checks that show the last error. */
#ifndef TESTS_RUNTIME_FIXTURE_H
#define TESTS_RUNTIME_FIXTURE_H

#include <hsa/hsa_ext_amd.h>
#include <hsalite/launch.h>

#include "support/command.h"
#include "support/environment.h"

#define PATIENCE_NS UINT64_C(120000000000)

#define assert_status(call, expected)                                                       \
	do {                                                                                \
		hsa_status_t status_ = (call);                                              \
		if (status_ != (hsa_status_t)(expected))                                    \
			fail_test("%s gave %#x: %s", #call, status_, hsalite_last_error()); \
	} while (0)
#define assert_ok(call) assert_status(call, HSA_STATUS_SUCCESS)
#define assert_message(part) assert_contains(hsalite_last_error(), part)

#define ARGUMENT(variable) { &(variable), sizeof(variable) }
#define OPTIONS(...) \
	(&(hsalite_launch_options){ .size = sizeof(hsalite_launch_options), __VA_ARGS__ })
#define LAUNCH(kernel, options, ...)                                         \
	hsalite_launch(kernel, options, (hsalite_argument[]){ __VA_ARGS__ }, \
		       COUNT_OF(((hsalite_argument[]){ __VA_ARGS__ })))

/* The state of such a test is its hsalite_gpu. */
#define GPU_TEST(test) cmocka_unit_test_setup_teardown(test, open_gpu, close_gpu)
int open_gpu(void **state);
int close_gpu(void **state);

/* Loads runtime-NAME.co, built for the target under test. */
hsalite_module *load_module(hsalite_gpu *gpu, const char *name);
hsalite_kernel *kernel_of(hsalite_module *module, const char *name);
void *host_memory(hsalite_gpu *gpu, size_t size);

#endif
