/*
 * The line table of a code object that was built with -g. Addresses are the ELF file's own, and
 * paths come from the file, so they may hold any byte. A source is for one thread at a time.
 */
#ifndef HSALITE_TOOLS_CODE_SOURCE_H
#define HSALITE_TOOLS_CODE_SOURCE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tools/code/parameters.h"

struct source;

struct source_line {
	char path[PATH_MAX]; /* with the compiler's directory before a relative one */
	unsigned number;
};

/* Copies the image. Returns NULL if it has no lines; the other functions take that too. */
struct source *source_open(const void *elf_image, size_t size);
void source_close(struct source *source);

/* What to do about a NULL, as a sentence without its full stop. */
extern const char source_advice[];

/* For code that is inlined from the toolchain's headers, it gives the line that calls it. */
bool source_line_at(const struct source *source, uint64_t address, struct source_line *line);

/*
 * Finds where a line begins in each function, and each inlined copy of one, that has code for it.
 * The file is the end of a path. The number becomes that of the first line from there on with code,
 * or 0. Returns how many addresses there are; the caller frees the array.
 */
size_t source_find_line(const struct source *source, const char *file, unsigned *number,
			uint64_t **addresses);

/* Where the function at `entry` has its first line after the prologue; failing that, `entry`. */
uint64_t source_skip_prologue(const struct source *source, uint64_t entry);

/* Fills in the types, if the function at `entry` is described with so many parameters. */
bool source_parameters(const struct source *source, uint64_t entry, struct parameter_type *types,
		       size_t count);

#endif
