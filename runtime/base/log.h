/*
 * HSALITE_LOG: the runtime says what it does, through the message sink. Any thread may narrate,
 * with any lock held. With the log off, the arguments are not even evaluated.
 */
#ifndef HSALITE_RUNTIME_BASE_LOG_H
#define HSALITE_RUNTIME_BASE_LOG_H

#include "runtime/base/settings.h"

#define log_step(...) (settings.log_level ? log_line(__VA_ARGS__) : (void)0)
__attribute__((format(printf, 1, 2), cold)) void log_line(const char *format, ...);

/* Once the settings are read. */
void log_start(void);

#endif
