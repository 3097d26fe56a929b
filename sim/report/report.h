/*
 * What the simulator says. A mistake that the real driver or GPU would report, or whose effect the
 * program can see, is handed to the program and explained in the log. One that real hardware would
 * punish silently is a broken rule and ends the process. Any thread may call any of this.
 */
#ifndef SIM_REPORT_REPORT_H
#define SIM_REPORT_REPORT_H

#include "report/rules.h"
#include "report/run.h"

#include <inttypes.h>

#define TEXT_FORMAT(n) __attribute__((format(printf, n, (n) + 1)))
#define HEX "0x%" PRIx64

/*
 * Prints the rule, the text and what hardware would have done, and fails the run. If the user has
 * waived the rule it returns instead, and the caller goes on as if nothing were wrong.
 */
TEXT_FORMAT(2) void uphold_rule(enum rule rule, const char *format, ...);

/* The same where the simulator has no way to go on, so that no waiver helps. */
TEXT_FORMAT(2) _Noreturn void rule_broken(enum rule rule, const char *format, ...);

/* The same in two steps, around a report of another form. Only one thread gets past the first. */
void begin_last_report(void);
_Noreturn void fail_the_run(void);

/* A line of the log, which names the rule if there is one. */
TEXT_FORMAT(2) void explain(enum rule rule, const char *format, ...);

/* Explains why a call fails, and returns the negated error, as the kernel's handlers do. */
TEXT_FORMAT(3) int refuse(int error, enum rule rule, const char *format, ...);

/* For the simulator's own small allocations: returns the pointer, or ends the run if it is null. */
void *must(void *allocation);

/* For what happens to correct programs all the time. */
#define EXPLAIN_ONCE(...)                                   \
	do {                                                \
		static atomic_flag told = ATOMIC_FLAG_INIT; \
		if (!atomic_flag_test_and_set(&told))       \
			explain(__VA_ARGS__);               \
	} while (0)

#define LOG(...)                                       \
	do {                                           \
		if (run_machine()->log)                \
			explain(NO_RULE, __VA_ARGS__); \
	} while (0)

#endif
