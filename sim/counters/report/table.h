/* The short report, for a terminal. For the command's one thread. */
#ifndef SIM_COUNTERS_REPORT_TABLE_H
#define SIM_COUNTERS_REPORT_TABLE_H

#include "counters/profile.h"

#include <stdio.h>

void print_tables(FILE *out, const struct profile *profiles, size_t count);

#endif
