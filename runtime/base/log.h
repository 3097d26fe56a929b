/*
 * All that the library prints: errors, warnings, and with HSALITE_LOG its steps. They go to the
 * program's sink, or to standard error. Any thread may call anything, with any lock held.
 */
#ifndef HSALITE_RUNTIME_BASE_LOG_H
#define HSALITE_RUNTIME_BASE_LOG_H

#include "runtime/base/failure.h"
#include "runtime/base/settings.h"

__attribute__((cold)) void log_failure(hsalite_level level, const struct failure *failure);

/* The format is that of a failure. The thread's last failure stays as it is. */
PRINTF_LIKE(2) __attribute__((cold)) void log_message(hsalite_level level, const char *format, ...);

#define log_warning(...) log_message(HSALITE_LEVEL_WARNING, __VA_ARGS__)

/* True the first time that this line of the source is reached in the process. */
#define FIRST_TIME()                                                        \
	({                                                                  \
		static bool was_reached;                                    \
		!__atomic_exchange_n(&was_reached, true, __ATOMIC_RELAXED); \
	})

/* With the log off, the arguments are not even evaluated. */
#define log_step(...) (settings.log_level ? log_stamped(HSALITE_LEVEL_INFO, __VA_ARGS__) : (void)0)
PRINTF_LIKE(2) __attribute__((cold)) void log_stamped(hsalite_level level, const char *format, ...);

/* Once the settings are read. */
void log_start(void);

/* After a fork: the thread that was sending a message, if any, is not in the child. */
void log_unlock_in_child(void);

/* Whether this thread is in the program's sink. The API then refuses every call. */
bool is_in_sink(void);

#endif
