/* What the command does for --counters once the program has ended. For its one thread. */
#ifndef SIM_COUNTERS_REPORT_GATHER_H
#define SIM_COUNTERS_REPORT_GATHER_H

#include <stdbool.h>

/*
 * Adds up what the run's processes have left in the machine's directory. Prints the tables, and
 * writes the page unless its path is empty. False if something failed, which it has then said.
 */
bool report_counters(const char *root, const char *page_path);

#endif
