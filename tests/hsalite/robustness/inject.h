/*
 * Chooses the call that fails. A failure point is a call stack, and whether that is met for the
 * first or the second time, so it does not matter in which order the library's threads run. Each
 * trial fails the first point that no earlier trial has.
 *
 * The sweep's process and its trials share the record. Any thread may ask whether to fail.
 */
#ifndef TESTS_STRESS_INJECT_H
#define TESTS_STRESS_INJECT_H

#include <stdbool.h>

enum call_kind {
	CALL_ALLOCATE,
	CALL_MMAP,
	CALL_OPEN, /* whatever makes a descriptor */
	CALL_READ,
	CALL_THREAD,
	CALL_IOCTL,
	CALL_RELEASE, /* an ioctl that gives something back, or wakes a thread */
	CALL_KINDS
};

/* For the sweep. */

/* Makes every point untried again. A lasting failure takes all later calls of its kind with it. */
void inject_begin_sweep(bool failures_last);

/* The kind of call that the last trial failed; CALL_KINDS if it met no untried point. */
enum call_kind inject_take_result(void);

void inject_print_point(void);

/* For a trial. */

void inject_start(void);
void inject_stop(void);

/* The errno of the call that was failed, or 0 before there is one. */
int inject_error(void);

/* For the stand-ins. When it returns true it has set errno. */
bool must_fail(enum call_kind kind, const char *name, int error);

#endif
