/* The temporary folder of a run, from its making to its removal. For the command's one thread. */
#ifndef SIM_MACHINE_ROOT_H
#define SIM_MACHINE_ROOT_H

#include <limits.h>

/*
 * Makes a folder in that place, and removes those of runs that were killed. Returns a descriptor,
 * which must stay open for as long as the folder is needed, and gives its real path. -1 on failure.
 */
int root_create(const char *place, char path[PATH_MAX]);
void root_remove(const char *path);

#endif
