/* What is said about a whole dispatch. No worker may be running it meanwhile. */
#ifndef SIM_ISA_SCHEDULE_SUMMARY_H
#define SIM_ISA_SCHEDULE_SUMMARY_H

#include "isa/schedule/objects.h"

/* Appends one line of JSON to the file of statistics. Failing to is a broken rule. */
void write_statistics(const struct dispatch *dispatch);

/* Breaks the rule of max_instructions, saying where each wave was. */
void report_runaway(const struct dispatch *dispatch);

#endif
