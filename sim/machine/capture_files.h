/*
 * The files of a copied topology, which people edit. Each is read as it was meant, or the command
 * says which line it cannot use and exits. Names are relative to the copy. For the command's one
 * thread.
 */
#ifndef SIM_MACHINE_CAPTURE_FILES_H
#define SIM_MACHINE_CAPTURE_FILES_H

#include "machine/topology.h"

__attribute__((format(printf, 2, 3))) _Noreturn void capture_refuse(const char *copy,
								    const char *format, ...);

/* One more than the highest number that names an entry of the folder; 0 if it has none. */
unsigned capture_count(const char *copy, const char *folder, unsigned most);

/* False if the file is absent or empty, and the properties are then empty too. */
bool capture_properties(const char *copy, const char *name, struct properties *properties);

/* A file of one number. 0 if it is absent or empty. */
uint64_t capture_number(const char *copy, const char *name, uint64_t most);

/* A file of one line, which the next call overwrites. NULL if it is absent. */
const char *capture_line(const char *copy, const char *name, size_t longest);

#endif
