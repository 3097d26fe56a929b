/*
 * What the tests of source.h share: a session, a source and a GPU with program.hip loaded, made
 * anew for each test. $HSALITE_TEST_BUILD names the build of that file.
 */
#ifndef TESTS_SOURCE_RIG_H
#define TESTS_SOURCE_RIG_H

#include <hsalite/source.h>
#include <stdio.h>
#include <string.h>

#include "hsalite/launch/fixture.h"
#include "hsalite/source-api/kernels/program.h"

#define assert_source(call, expected)                                                         \
	do {                                                                                  \
		hsa_status_t status_ = (call);                                                \
		if (status_ != (hsa_status_t)(expected))                                      \
			fail_test("%s gave %#x: %s", #call, status_, hsalite_source_error()); \
	} while (0)
#define assert_done(call) assert_source(call, HSA_STATUS_SUCCESS)

#define LANE 5 /* one of the two that make the calls in `recurse` */
#define OPTIMISED_OUT "<optimised out>"

extern hsalite_debug *session;
extern hsalite_source *source;
extern hsalite_gpu *gpu;
extern hsalite_scope scope; /* of the last stop: LANE of its wave, and frame 0 */

#define SOURCE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up_rig, tear_down_rig)
int set_up_rig(void **state);
int tear_down_rig(void **state);

struct path program_code(void);

/* The line that has the comment "line: MARK", found in the text of the source. */
hsalite_line marked_line(const char *mark);
void assert_at_mark(hsalite_line line, const char *mark);
/* The line must have one place. This gives its loaded address, and the other its breakpoint. */
uint64_t address_of_mark(const char *mark);
uint64_t break_at_mark(const char *mark);

/* Every kernel takes a buffer and a number. */
void launch(const char *kernel, uint32_t items, void *out, int number);
hsalite_debug_wave next_stop(void);
/* Launches one group, and waits for its first wave at the line. Returns the buffer. */
int *run_to(const char *mark, const char *kernel, int number);
/* Lets the launch run to its end. */
void finish(void);

hsalite_backtrace backtrace_now(void);
hsalite_value value_of(const char *expression);
#define assert_shown(expression, expected) assert_string_equal(value_of(expression).text, expected)
#define assert_number(expression, expected) \
	assert_int_equal(known_number(expression), (uint64_t)(expected))
uint64_t known_number(const char *expression);

#endif
