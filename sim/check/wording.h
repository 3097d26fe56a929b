/* Puts a finding into words, for people and for programs. For any thread. */
#ifndef SIM_CHECK_WORDING_H
#define SIM_CHECK_WORDING_H

#include "check/buffers.h"
#include "check/findings.h"

#include <stdio.h>

/* A finding with all that had to be looked up. */
struct report {
	const struct finding *finding;
	const char *message;
	const struct place *place, *other_place; /* NULL where there is none */
	const struct buffer_facts *buffer;	 /* likewise */
};

void print_report(FILE *out, const struct report *report);
void print_summary_line(FILE *out, const struct report *report);
void print_json_members(FILE *out, const struct report *report);

#endif
