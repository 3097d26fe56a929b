/* A dispatch's profile in the file of --stats. For any thread. */
#ifndef SIM_COUNTERS_STATISTICS_H
#define SIM_COUNTERS_STATISTICS_H

#include "counters/profile.h"

#include <stdio.h>

/* More members of a JSON object that has some already. */
void print_profile_members(FILE *out, const struct profile *profile);

#endif
