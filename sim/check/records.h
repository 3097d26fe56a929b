/*
 * The findings of a whole run, in a file beside the machine's. Every process maps it at its first
 * finding, so the counts outlive a crash, and the command reads it when the program has ended.
 */
#ifndef SIM_CHECK_RECORDS_H
#define SIM_CHECK_RECORDS_H

#include "check/kinds.h"

#include <stdatomic.h>
#include <stdint.h>

#define RECORDS_FILE "/findings"
#define MOST_RECORDS 1000
#define RECORD_TEXT 4096

struct record {
	_Atomic uint64_t count; /* 0 until the rest is written */
	enum finding_kind kind;
	char summary[RECORD_TEXT];	/* one line, fit for a terminal */
	char members[32 * RECORD_TEXT]; /* of a JSON object, without its braces and the count */
};

struct records {
	_Atomic uint64_t taken; /* may pass the limit */
	atomic_bool fails_the_run;
	struct record items[MOST_RECORDS];
};

#endif
