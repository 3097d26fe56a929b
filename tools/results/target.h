/* Where the path of a result leads. For the main thread. */
#ifndef HSALITE_TOOLS_RESULTS_TARGET_H
#define HSALITE_TOOLS_RESULTS_TARGET_H

#include <stdbool.h>
#include <sys/stat.h>

struct target {
	char *name; /* after the symbolic links, so that a rename keeps them */
	bool exists;
	struct stat file;
	bool is_descriptor; /* the name is one like /proc/self/fd/3 */
	int shared;	    /* an inherited descriptor to write through, or -1 */
};

/* Returns an errno if it cannot be written, or 0. Either way the caller frees the name. */
int target_find(const char *path, struct target *target);

/*
 * Makes an empty file under a new name in the target's folder. Returns its descriptor and a new
 * string, or -1 and NULL.
 */
int target_make_neighbour(const struct target *target, char **name);

/* Gives such a file the target's owner, mode and attributes. False if it cannot stand in for it. */
bool target_match_neighbour(const struct target *target, int fd);

#endif
