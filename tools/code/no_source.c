/* Stands in for source.c in a build without libdw, where no code object has lines. */
#include "tools/code/source.h"

#include <string.h>

const char source_advice[] = "For source lines, install libdw's headers and build hsalite again";

struct source *source_open(const void *elf_image, size_t size)
{
	(void)elf_image;
	(void)size;
	return NULL;
}

void source_close(struct source *source)
{
	(void)source;
}

bool source_line_at(const struct source *source, uint64_t address, struct source_line *line)
{
	(void)source;
	(void)address;
	(void)line;
	return false;
}

size_t source_find_line(const struct source *source, const char *file, unsigned *number,
			uint64_t **addresses)
{
	(void)source;
	(void)file;
	*number = 0;
	*addresses = NULL;
	return 0;
}

uint64_t source_skip_prologue(const struct source *source, uint64_t entry)
{
	(void)source;
	return entry;
}

bool source_parameters(const struct source *source, uint64_t entry, struct parameter_type *types,
		       size_t count)
{
	(void)source;
	(void)entry;
	memset(types, 0, count * sizeof(*types));
	return false;
}
