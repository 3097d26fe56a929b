/* Checks that something costs no more when there is ten times as much of it. */
#ifndef TESTS_GROWTH_LEVEL_H
#define TESTS_GROWTH_LEVEL_H

#include "support/test.h"

/* This thread's CPU time, to which other work on the machine adds little. */
double cpu_seconds(void);

/* Does its work `count` times, and returns the CPU time of the part that is measured. */
typedef double measure(void *context, unsigned count);

/* Prints the cost of one at the count and at ten times the count, and compares the two. */
void assert_level(measure *time_of, void *context, unsigned count);

#endif
