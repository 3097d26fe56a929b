/* Whole files, in and out. A failure ends the command with a message. For the main thread. */
#ifndef HSALITE_TOOLS_FILES_H
#define HSALITE_TOOLS_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct size_limit {
	size_t size;
	const char *words; /* "which is ...", and what to do */
};

/* A pipe or a device does not tell its size, and may have no end. */
extern const struct size_limit stream_limit;

struct bytes {
	uint8_t *data; /* from malloc, unless it is mapped */
	size_t size;
	bool is_mapped;
};

struct bytes read_whole_file(const char *path, struct size_limit limit);

/* For reading only. A regular file is mapped, so the parts that are not looked at cost nothing. */
struct bytes view_whole_file(const char *path, struct size_limit limit);
void close_view(struct bytes view);

/* For the command's own files. A failure may leave one half written. */
void write_whole_file(const char *path, const void *data, size_t size);

#endif
