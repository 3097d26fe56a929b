/*
 * How the runtime fails and warns. A failure leaves a message for the calling thread and returns a
 * status; only log_warning() prints. Any thread may call anything, with any lock held.
 */
#ifndef HSALITE_RUNTIME_BASE_ERROR_H
#define HSALITE_RUNTIME_BASE_ERROR_H

#include <hsa/hsa_ext_amd.h>
#include <hsalite/runtime.h>

#include "loader/error.h"

#define MESSAGE_SIZE 1536

/* Sets hsalite_last_error(), which the format's arguments may quote. */
__attribute__((format(printf, 1, 2), cold)) void set_last_error(const char *format, ...);

/* A macro, so that the compiler and the linter can see that a failure is returned. */
#define fail(status, ...) (set_last_error(__VA_ARGS__), (hsa_status_t)(status))

#define fail_for_memory(what) \
	fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot %s: the host is out of memory", what)

hsa_status_t fail_to_load(const char *file, const struct loader_error *error);

__attribute__((format(printf, 1, 2), cold)) void log_warning(const char *format, ...);

/* Whether log_warning() has called the program on this thread. The API then refuses every call. */
bool is_in_sink(void);

/* Says it the first time that this line of the source is reached in the process. */
#define log_warning_once(...)                                            \
	do {                                                             \
		static bool said;                                        \
		if (!__atomic_exchange_n(&said, true, __ATOMIC_RELAXED)) \
			log_warning(__VA_ARGS__);                        \
	} while (0)

#endif
