/* Turns the text of an environment variable into a switch, a size or a path. */
#include "runtime/base/environment.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "runtime/base/api.h"
#include "runtime/base/log.h"

struct value trim_value(const char *text, size_t length)
{
	struct value value;

	for (; length && strchr(VALUE_PADDING, text[0]); length--)
		text++;
	while (length && strchr(VALUE_PADDING, text[length - 1]))
		length--;
	snprintf(value.text, sizeof(value.text), "%.*s", (int)min(length, INT32_MAX), text);
	return value;
}

struct value read_variable(const char *name)
{
	const char *text = getenv(name);

	return text ? trim_value(text, strlen(text)) : (struct value){ "" };
}

int parse_switch(const char *text)
{
	static const char *const words[] = { "0", "1", "false", "true", "off", "on", "no", "yes" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]))
			return (int)(i % 2);
	return -1;
}

int read_switch(const char *name, int fallback)
{
	struct value value = read_variable(name);
	int position = parse_switch(value.text);

	if (position >= 0)
		return position;
	if (value.text[0])
		log_warning("ignoring %s=%s: set it to 0 or 1", name, escape(value.text).text);
	return fallback;
}

/* The power of two that a unit stands for, or -1. */
static int parse_unit(const char *text)
{
	static const char *const units[] = { "", "K", "M", "G" };

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(text, units[i]))
			return 10 * (int)i;
	return -1;
}

size_t read_size(const char *name, size_t fallback, size_t least, size_t most)
{
	struct value value = read_variable(name);
	char *unit;

	errno = 0;

	unsigned long long size = strtoull(value.text, &unit, 10);
	bool is_number = !errno && unit != value.text && value.text[0] != '-';
	int shift = parse_unit(unit);

	if (is_number && shift >= 0 && size <= most >> shift && size << shift >= least)
		return size << shift;
	if (value.text[0] && most == SIZE_MAX)
		log_warning("ignoring %s=%s: give a number of bytes, such as 65536, 64K or 16M",
			    name, escape(value.text).text);
	else if (value.text[0])
		log_warning("ignoring %s=%s: give %zu to %zu bytes, such as 65536, 64K or 16M",
			    name, escape(value.text).text, least, most);
	return fallback;
}

/* A set-user-ID program must not write where its caller says. */
const char *read_path(const char *name)
{
	const char *path = secure_getenv(name);

	return path && path[0] ? path : NULL;
}
