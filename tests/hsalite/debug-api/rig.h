/*
 * What the tests of debug.h share: a session and a GPU with waves.hip loaded, made anew for each
 * test. Any failure fails the test, so all of this is for the thread that runs it.
 */
#ifndef TESTS_DEBUG_RIG_H
#define TESTS_DEBUG_RIG_H

#include <hsalite/debug.h>

#include "hsalite/debug-api/kernels/waves.h"
#include "hsalite/debug-api/listing.h"
#include "hsalite/launch/fixture.h"

#define EVENT_PATIENCE_NS UINT64_C(20000000000)
#define A_MOMENT_NS UINT64_C(20000000) /* given to something that must not happen */
#define NO_SUCH_ID 987654

#define assert_refused(call)                                    \
	do {                                                    \
		assert_int_not_equal(call, HSA_STATUS_SUCCESS); \
		assert_true(hsalite_last_error()[0]);           \
	} while (0)

/* A test that ends one of the first two sets it to NULL. */
extern hsalite_debug *session;
extern hsalite_gpu *gpu;
extern hsalite_module *module;
extern hsalite_debug_code code;
extern unsigned lanes; /* of a wave, from the target and $HSALITE_TEST_WAVE64 */

#define DEBUG_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_rig, tear_down_rig)
int set_up_rig(void **state);
int tear_down_rig(void **state);

/* Under Linux 6.1, runs only the test that attaching is refused. */
#define RUN_DEBUG_TESTS(tests) \
	(in_profile("linux-6.1") ? check_refusal() : cmocka_run_group_tests(tests, prepare, NULL))
int check_refusal(void);
int prepare(void **state);

/* Code */

struct path kernels_path(void);
hsalite_module *load_kernels(hsalite_gpu *on);
hsalite_debug_code code_at(uint32_t index);
/* The arguments are find_instruction()'s. */
uint64_t address_of(const char *function, const char *beginning);
uint64_t break_at(uint64_t address);

/* Launches */

void *device_word(hsalite_gpu *on);
/* One work-item of a kernel whose only argument is a pointer. */
void launch_one(hsalite_module *from, const char *kernel, void *argument);
/* Groups of EXCHANGE_BLOCK work-items. Returns their output. */
unsigned *launch_groups(const char *kernel, unsigned groups, unsigned argument);
/* Returns once the kernel `spin` is running. */
struct gate *start_spinning(hsalite_gpu *on, hsalite_module *from);
void open_gate(struct gate *gate);
unsigned expected_exchange(unsigned group, unsigned item);
void assert_exchanged(const unsigned *out, unsigned groups);

/* Events and waves */

hsalite_debug_event next_event(void);
void assert_no_event(void);
hsalite_debug_wave wave_of(uint64_t id);
unsigned count_waves(void);
/* The wave of the next event, which must have stopped for this reason. */
hsalite_debug_wave next_stop(hsalite_stop_reason reason);
hsalite_debug_event step(uint64_t wave);
/* Resumes, and checks that the launches end without another event. */
void finish(void);

uint64_t read_register(uint64_t wave, hsalite_register kind, uint32_t number, uint32_t lane);
uint32_t read_word(hsalite_address_space space, uint64_t wave, uint32_t lane, uint64_t address);

#endif
