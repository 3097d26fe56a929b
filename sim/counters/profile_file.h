/*
 * How a profile gets from a process of the run to the command: as a file in the machine's
 * directory. Both sides come from one build, so structs are written as they are. For any thread.
 */
#ifndef SIM_COUNTERS_PROFILE_FILE_H
#define SIM_COUNTERS_PROFILE_FILE_H

#include "counters/profile.h"

#include <stdio.h>

#define PROFILE_FILE_PREFIX "profile-"

void profile_write(FILE *out, const struct profile *profile);

/* The profile's texts point into the bytes. False if those are damaged, or without memory. */
bool profile_read(const char *bytes, size_t size, struct profile *profile);

#endif
