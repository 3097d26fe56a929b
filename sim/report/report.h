/*
 * What the simulator says. A mistake that the real driver or GPU would report, or whose effect the
 * program can see, is handed to the program and explained in the log. One that real hardware would
 * punish silently is a broken rule and ends the process. Any thread may call any of this.
 */
#ifndef SIM_REPORT_REPORT_H
#define SIM_REPORT_REPORT_H

#include "report/run.h"

#include <inttypes.h>

/* Numbered as in docs/internals/simulator.md. */
enum rule {
	NO_RULE,
	RULE_UNMAPPED,
	RULE_OTHER_GPU,
	RULE_PERMISSION,
	RULE_QUEUE_BUFFERS,
	RULE_SAVE_AREA,
	RULE_MES_POINTER,
	RULE_RING_SIZE,
	RULE_EARLY_FETCH,
	RULE_DOORBELL,
	RULE_QUEUE_FIELDS,
	RULE_READ_INDEX,
	RULE_BARRIER,
	RULE_COHERENCE,
	RULE_CODE_CACHE,
	RULE_SMALL_BAR,
	RULE_HDP,
	RULE_MMAP_FILE,
	RULE_TEARDOWN,
	RULE_EINTR,
	RULE_REINIT,
	RULE_FORK,
	RULE_SETUP_ORDER,
	RULE_WAKEUPS,
	RULE_EVENT_LIMITS,
	RULE_SCRATCH,
	RULE_SCRATCH_INDEX,
	RULE_FAULTS,
	RULE_ATOMICS,
	RULE_SDMA,
	RULE_TOPOLOGY,
	RULE_SDMA0,
	RULE_XGMI_ENGINE,
	RULE_EARLY_POLL,
	RULE_SCRATCH_REPEAT,
	RULE_SCRATCH_IN_USE,
};

#define TEXT_FORMAT(n) __attribute__((format(printf, n, (n) + 1)))
#define HEX "0x%" PRIx64

/* Prints the rule, the text and what hardware would have done, and fails the run. */
TEXT_FORMAT(2) _Noreturn void rule_broken(enum rule rule, const char *format, ...);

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
