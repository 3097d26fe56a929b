/*
 * Reads small parts of something large, alike from memory and from a file. A source belongs to one
 * thread.
 */
#ifndef HSALITE_LOADER_SOURCE_H
#define HSALITE_LOADER_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SOURCE_MAX_READ 4096

/* Set `bytes` or else `fd`, and leave the rest zero. */
struct source {
	const uint8_t *bytes;
	int fd;
	const char *problem; /* why a read of the file has failed */

	uint64_t buffered_offset;
	size_t buffered_size;
	uint8_t buffer[SOURCE_MAX_READ];
};

/* A range of a source. */
struct extent {
	struct source *source;
	uint64_t offset, size;
};

/*
 * Its first bytes, until the source is read again. NULL if it has too few, or they are unreadable.
 */
const uint8_t *extent_peek(struct extent extent, size_t size);

/* Moves past so many bytes if they are there, and copies them unless `copy` is NULL. */
bool extent_take(struct extent *rest, void *copy, uint64_t size);

/* Reads all the bytes, unlike pread(). Returns NULL, or what went wrong. */
const char *read_exactly(int fd, uint64_t offset, void *bytes, size_t size);

#endif
