/* A source file that debug information names, line by line. For the command's one thread. */
#ifndef SIM_COUNTERS_REPORT_SOURCE_H
#define SIM_COUNTERS_REPORT_SOURCE_H

#include <stddef.h>

struct source {
	char *bytes;
	char **lines; /* without their ends */
	size_t line_count;
	const char *problem; /* why it has no lines, or NULL */
};

struct source source_read(const char *path);
void source_free(struct source *source);

#endif
