/*
 * A finding is a mistake in the program. It is printed once for each kind and source line, and
 * counted from then on. The command adds the counts and the JSON when the program has ended, and
 * fails the run. Any thread may call any of this.
 */
#ifndef SIM_CHECK_FINDINGS_H
#define SIM_CHECK_FINDINGS_H

#include "check/kinds.h"
#include "program/code.h"

struct core;
struct instruction;
struct wave;

/* Who did something, and where. */
struct site {
	const struct program_kernel *kernel; /* NULL on the host */
	uint64_t address;		     /* of the instruction; on the host, a return address */
	uint32_t block[3], thread[3];
	bool lacks_thread; /* only the kernel and the address are known */
};

struct finding {
	enum finding_kind kind;
	struct site site;
	const struct site *other; /* the other side of a race, or NULL */
	const char *other_label;  /* what it did there, such as "written by" */
	uint64_t address;	  /* in global memory, for the buffer's description; or 0 */
	uint64_t count;		  /* of the work-items that did it just now; 0 means 1 */
	const char *advice;	  /* whole sentences; NULL takes the kind's own */
	/* If both are given, a debugger gets to see this wave when the finding is printed. */
	const struct core *core;
	struct wave *wave;
};

/*
 * The text says what happened, as a sentence without its full stop: "reads 4 bytes just past the
 * end of a buffer" follows the thread as its subject. It is formatted only the first time, and a
 * repeat costs a lock and a look-up, so call it once for a wave and not for each lane.
 */
__attribute__((format(printf, 2, 3))) void report_finding(const struct finding *finding,
							  const char *format, ...);

/*
 * For an observer. The instruction's own address, or, if it lies in a function of a header that
 * was not inlined, as at -O0, that of the user's call. Cheap unless the wave is in a call.
 */
uint64_t users_address(const struct core *core, const struct instruction *in);

/* A lane of the core's wave, at users_address. */
struct site site_of_lane(const struct core *core, const struct instruction *in, unsigned lane);

/* The same for a rule that the core's wave breaks. The caller ends the run. */
void report_broken_rule(const struct core *core, const struct instruction *in, bool is_named,
			const char *queue, const char *reason);

/* Adds what report/ has printed to the JSON. It takes no lock, and needs no memory to go on. */
void record_end_of_run(bool is_rule, const char *message);

#endif
