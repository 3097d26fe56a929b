/* Reads the folders, lines and numbers of a copied topology. */
#include "machine/capture_files.h"

#include "command/command.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LARGEST_FILE 16384 /* sysfs itself gives a page */
#define DIGITS "0123456789"
#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS
#define BLANKS " \t\r"

void capture_refuse(const char *copy, const char *format, ...)
{
	char reason[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	quit(EXIT_USAGE, "cannot use the topology in %s: %s", copy, reason);
}

static const char *path_of(const char *copy, const char *name)
{
	static char path[PATH_MAX];

	if (snprintf(path, sizeof(path), "%s/%s", copy, name) >= (int)sizeof(path))
		capture_refuse(copy, "the path of %s is too long; move the copy", name);
	return path;
}

unsigned capture_count(const char *copy, const char *folder, unsigned most)
{
	DIR *listing = opendir(path_of(copy, folder));
	const struct dirent *entry;
	unsigned count = 0;

	if (!listing && errno == ENOENT)
		return 0;
	if (!listing)
		capture_refuse(copy, "%s cannot be listed: %s", folder, strerror(errno));
	while ((entry = readdir(listing))) {
		const char *name = entry->d_name;
		unsigned long number = strtoul(name, NULL, 10);

		if (name[strspn(name, DIGITS)])
			continue;
		if (number >= most || (name[0] == '0' && name[1]))
			capture_refuse(copy,
				       "%s/%s needs a number from 0 to %u, with no zero before it",
				       folder, name, most - 1);
		if (number >= count)
			count = number + 1;
	}
	closedir(listing);
	return count;
}

/* The file as a string, which the next call overwrites; NULL if it is absent. */
static char *read_text(const char *copy, const char *name)
{
	static char text[LARGEST_FILE + 1];
	int fd = open(path_of(copy, name), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ssize_t length;

	if (fd < 0 && errno == ENOENT)
		return NULL;
	length = fd < 0 ? -1 : read(fd, text, sizeof(text));
	if (length < 0)
		capture_refuse(copy, "%s cannot be read: %s", name, strerror(errno));
	close(fd);
	if (length > LARGEST_FILE || memchr(text, '\0', length))
		capture_refuse(copy, "%s is not plain text of up to %d bytes", name, LARGEST_FILE);
	text[length] = '\0';
	return text;
}

static char *trim(char *text, const char *blanks)
{
	size_t length = strlen(text);

	while (length && strchr(blanks, text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, blanks);
}

static uint64_t parse_number(const char *copy, const char *name, unsigned line, const char *text,
			     uint64_t most)
{
	bool is_hex = strncmp(text, "0x", 2) == 0;
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, is_hex ? 16 : 10);
	if (!isdigit((unsigned char)text[0]) || *end || errno || number > most)
		capture_refuse(copy,
			       "%s:%u: '%.40s' is no number from 0 to %" PRIu64
			       "; write digits alone, with no unit or separator",
			       name, line, text, most);
	return number;
}

static void parse_property(const char *copy, const char *name, unsigned line, char *text,
			   struct properties *properties)
{
	size_t length = strspn(text, KEY_LETTERS);

	if (!length || length >= MAX_KEY || !isblank((unsigned char)text[length]))
		capture_refuse(copy,
			       "%s:%u: cannot read '%.60s'; write a key, a space and a number",
			       name, line, text);
	text[length] = '\0';
	if (strcmp(text, "sibling_map") == 0) /* a list, which the simulator makes up */
		return;
	for (unsigned i = 0; i < properties->count; i++)
		if (strcmp(properties->items[i].key, text) == 0)
			capture_refuse(copy, "%s:%u: %s is also on line %u; remove one of them",
				       name, line, text, properties->items[i].line);
	if (properties->count == MAX_PROPERTIES)
		capture_refuse(copy, "%s:%u: a file has at most %d keys; remove some", name, line,
			       MAX_PROPERTIES);
	property_set(properties, text,
		     parse_number(copy, name, line, trim(text + length + 1, BLANKS), UINT64_MAX));
	properties->items[properties->count - 1].line = line;
}

bool capture_properties(const char *copy, const char *name, struct properties *properties)
{
	char *rest = read_text(copy, name);

	properties->count = 0;
	for (unsigned line = 1; rest; line++) {
		char *text = trim(strsep(&rest, "\n"), BLANKS);

		if (text[0] && text[0] != '#')
			parse_property(copy, name, line, text, properties);
	}
	return properties->count;
}

const char *capture_line(const char *copy, const char *name, size_t longest)
{
	char *text = read_text(copy, name);

	if (!text)
		return NULL;
	text = trim(text, BLANKS "\n");
	if (strlen(text) > longest || strchr(text, '\n'))
		capture_refuse(copy, "%s must be one line of up to %zu bytes", name, longest);
	return text;
}

uint64_t capture_number(const char *copy, const char *name, uint64_t most)
{
	const char *text = capture_line(copy, name, LARGEST_FILE);

	return text && text[0] ? parse_number(copy, name, 1, text, most) : 0;
}
