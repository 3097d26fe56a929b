/* The kinds of finding, as constant data. For any thread. */
#ifndef SIM_CHECK_KINDS_H
#define SIM_CHECK_KINDS_H

#include <stdbool.h>

enum finding_kind {
	FINDING_OUT_OF_BOUNDS,
	FINDING_USE_AFTER_FREE,
	FINDING_HOST_POINTER,
	FINDING_WILD_POINTER,
	FINDING_LDS_OUT_OF_BOUNDS,
	FINDING_SCRATCH_OUT_OF_BOUNDS,
	FINDING_UNINITIALISED,
	FINDING_LDS_UNINITIALISED,
	FINDING_UNWRITTEN_RESULT,
	FINDING_RACE,
	FINDING_LDS_RACE,
	FINDING_RACES_UNCHECKED,
	FINDING_DIVERGENT_BARRIER,
	FINDING_BROKEN_RULE,
	FINDING_CANNOT_RUN,
	FINDING_LEAK,
	FINDING_KINDS
};

struct kind_text {
	const char *name;   /* in JSON */
	const char *title;  /* in a report */
	const char *advice; /* or NULL */
	bool is_note;	    /* it does not fail the run */
};

extern const struct kind_text finding_kinds[FINDING_KINDS];

#endif
