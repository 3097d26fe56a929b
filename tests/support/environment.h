/*
 * What a test learns from the variables that cmake/Testing.cmake sets, and the files behind them.
 * A missing variable or file fails the test.
 */
#ifndef TESTS_SUPPORT_ENVIRONMENT_H
#define TESTS_SUPPORT_ENVIRONMENT_H

#include <limits.h>

#include "support/test.h"

struct path {
	char text[PATH_MAX];
};

/* The caller frees bytes. A terminator follows them, which size does not count. */
struct file {
	char *bytes;
	size_t size;
};

const char *required_variable(const char *name);

/* $HSALITE_TEST_KERNELS/TARGET/NAME.co */
struct path kernel_path(const char *target, const char *name);
/* $HSALITE_TEST_BIN/NAME */
struct path program_path(const char *name);

struct file read_file(const char *path);

/* Such as "no-pcie-atomics". A real machine is in "hardware", and in each that it is like. */
bool in_profile(const char *name);
/* Whether the driver runs the GPU under test with traps off, outside debug mode. */
bool has_traps_off(void);
/* Such a GPU enters no handler, and Linux 6.1 does not pass on what its compiled traps send. */
bool traps_are_reported(void);
/* Whether the build has a sanitizer, which makes it several times slower. */
bool under_sanitizer(void);

double seconds_now(void);

#endif
