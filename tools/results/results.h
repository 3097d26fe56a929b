/*
 * Saves the results of a run: all of them, or none. A failure ends the command with a message, once
 * every file is as it was. For the main thread.
 */
#ifndef HSALITE_TOOLS_RESULTS_RESULTS_H
#define HSALITE_TOOLS_RESULTS_RESULTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct result {
	const char *path;
	const void *data;
	size_t size;
};

/* Makes sure that the path can be written later, and leaves it as it is, or absent. */
void result_check_path(const char *path);

/* Whether what is saved to one path would be lost by saving to the other. */
bool result_paths_collide(const char *first, const char *second);

/*
 * A signal that would end the process still does, after the files are put back. Once this has
 * returned such signals are ignored, so it must be the command's last act. The timeout is for a
 * pipe that takes nothing more.
 */
void results_save(const struct result *results, size_t count, uint64_t timeout_ns);

#endif
