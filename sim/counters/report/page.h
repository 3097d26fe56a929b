/* The long report: one file of HTML that needs no other. For the command's one thread. */
#ifndef SIM_COUNTERS_REPORT_PAGE_H
#define SIM_COUNTERS_REPORT_PAGE_H

#include "counters/profile.h"

#include <stdio.h>

void print_page(FILE *out, const struct profile *profiles, size_t count);

#endif
