/* How the client programs stop at the first thing that is wrong. For one thread at a time. */
#ifndef HSALITE_TESTS_CLIENTS_CHECK_H
#define HSALITE_TESTS_CLIENTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static inline void check_equal(long long got, long long expected, const char *what, int line)
{
	if (got == expected)
		return;
	fprintf(stderr, "line %d: %s is %lld, not %lld\n", line, what, got, expected);
	exit(1);
}

#define CHECK_EQUAL(got, expected) check_equal(got, expected, #got, __LINE__)
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __LINE__)
/* HIP, hiprtc and HSA all call success 0. */
#define CALL(call) check_equal(call, 0, #call, __LINE__)

#endif
