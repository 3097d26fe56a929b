/* printf calls that a kernel and the host both make, so that their output can be compared. */
#ifndef TESTS_RUNTIME_KERNELS_CALLS_H
#define TESTS_RUNTIME_KERNELS_CALLS_H

#define LONG_TEXT "a string that is longer than the fifty-six bytes which one host call can carry"

#define FOR_EACH_CALL(PRINT, n)                                                        \
	PRINT("no arguments, 100%% plain: a colon and a\ttab\n");                      \
	PRINT("%d %u %#x %o %hhd %hd\n", -(n), n, n, n, (n) + 200, (n) + 40000);       \
	PRINT("%ld %lu %#lx\n", -5000000000L * (n), 5000000000UL * (n), ~0UL);         \
	PRINT("%f %.2e %g %+08.3f %a\n", (n) / 8.0, 1e100 * (n), 1e-7, -2.5, 0.75);    \
	PRINT("[%20s] [%.2s] [%-6s] %d %c\n", "broad", "truncated", "", n, 'A' + (n)); \
	PRINT("%s, then %d\n", LONG_TEXT, n);

#endif
