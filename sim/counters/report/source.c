/* The path comes from a code object, so it may name anything: a pipe, a device, or a huge file. */
#include "counters/report/source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_SOURCE (16 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A compiler takes CR LF, LF or CR alone for the end of a line. */
static size_t end_lines(char *bytes, size_t size, char **lines)
{
	size_t count = 0;

	for (size_t at = 0; at < size; count++) {
		const size_t start = at;

		while (at < size && bytes[at] != '\n' && bytes[at] != '\r')
			at++;

		const size_t end = at;

		at += bytes[at] == '\r' && bytes[at + 1] == '\n' ? 2 : 1;
		if (lines) {
			lines[count] = bytes + start;
			bytes[end] = '\0';
		}
	}
	return count;
}

static const char *read_lines(struct source *source, FILE *file, size_t size)
{
	char *text = source->bytes = calloc(size + sizeof(BYTE_ORDER_MARK), 1);

	if (!text)
		return strerror(errno);
	size = fread(text, 1, size, file);
	if (ferror(file))
		return strerror(errno);
	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
		text += strlen(BYTE_ORDER_MARK);
		size -= strlen(BYTE_ORDER_MARK);
	}
	source->lines = calloc(end_lines(text, size, NULL) + 1, sizeof(*source->lines));
	if (!source->lines)
		return strerror(errno);
	source->line_count = end_lines(text, size, source->lines);
	return NULL;
}

struct source source_read(const char *path)
{
	struct source source = { 0 };
	struct stat status;

	if (stat(path, &status) != 0)
		return (struct source){ .problem = strerror(errno) };
	if (!S_ISREG(status.st_mode))
		return (struct source){ .problem = "It is not a regular file" };
	if (status.st_size > LARGEST_SOURCE)
		return (struct source){ .problem = "It has more than 16 MiB" };

	FILE *file = fopen(path, "re");

	if (!file)
		return (struct source){ .problem = strerror(errno) };
	source.problem = read_lines(&source, file, status.st_size);
	fclose(file);
	return source;
}

void source_free(struct source *source)
{
	free(source->lines);
	free(source->bytes);
}
