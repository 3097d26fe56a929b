/* A C++ exception, for a test in C. */
#ifndef TESTS_HSALITE_FAILURES_THROW_H
#define TESTS_HSALITE_FAILURES_THROW_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((noreturn)) void throw_exception(void);

/* Calls the function, and returns whether it has left by that exception. */
bool throws(void (*function)(void));

#ifdef __cplusplus
}
#endif

#endif
