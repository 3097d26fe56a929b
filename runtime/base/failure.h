/*
 * How the runtime fails: it leaves a struct failure for the calling thread, and returns a status.
 * A struct belongs to its owner, so any thread may call anything, with any lock held.
 *
 * A format gives the problem and then, after a line break, what to do about it:
 *
 *	return fail(HSA_STATUS_ERROR, "cannot open %s\nCheck the path", name);
 *
 * The two are kept apart, and the message joins them with a full stop.
 */
#ifndef HSALITE_RUNTIME_BASE_FAILURE_H
#define HSALITE_RUNTIME_BASE_FAILURE_H

#include <hsa/hsa_ext_amd.h>
#include <hsalite/runtime.h>
#include <stdarg.h>

#include "loader/error.h"

#define MESSAGE_SIZE 1536
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* All zeros is no failure. Text that does not fit is cut. */
struct failure {
	hsalite_failure facts; /* the members below are the texts that a program's copy points to */
	char message[MESSAGE_SIZE], problem[MESSAGE_SIZE], remedy[MESSAGE_SIZE / 2];
	struct escaped kernel;
};

struct failure *last_failure(void);

/* These two start afresh. The format's arguments may quote the failure itself. */
PRINTF_LIKE(3)
__attribute__((cold)) void failure_set(struct failure *failure, hsa_status_t status,
				       const char *format, ...);
__attribute__((format(printf, 3, 0))) void failure_set_list(struct failure *failure,
							    hsa_status_t status, const char *format,
							    va_list arguments);

/* If a limit of the process may be the cause, the remedy names it. */
__attribute__((cold)) void failure_set_for_memory(struct failure *failure, const char *what);

/* These two keep the facts, and put more words before or after. */
PRINTF_LIKE(2) void failure_prefix(struct failure *failure, const char *format, ...);
PRINTF_LIKE(2) void failure_add(struct failure *failure, const char *format, ...);

/* Macros, so that the compiler and the linter can see that a failure is returned. */
#define fail(status, ...) \
	(failure_set(last_failure(), (hsa_status_t)(status), __VA_ARGS__), (hsa_status_t)(status))

#define fail_for_memory(what) \
	(failure_set_for_memory(last_failure(), what), HSA_STATUS_ERROR_OUT_OF_RESOURCES)

/* Passes the last failure on, with what was being done before its words. */
#define fail_while(new_status, ...) \
	(failure_prefix(last_failure(), __VA_ARGS__), last_failure()->facts.status = (new_status))

/* Makes a failure that was kept this thread's last. */
static inline hsa_status_t fail_with(const struct failure *failure)
{
	*last_failure() = *failure;
	return failure->facts.status;
}

/* Keeps this thread's last failure, if the status is one and none is kept yet. */
static inline void failure_keep_first(struct failure *kept, hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS && kept->facts.status == HSA_STATUS_SUCCESS)
		*kept = *last_failure();
}

hsa_status_t fail_to_load(const char *file, const struct loader_error *error);

#endif
