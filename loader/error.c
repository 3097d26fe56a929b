/* Error messages, and the escaping of untrusted text that goes into them. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "loader/internal.h"

void loader_set_error(struct loader_error *error, enum loader_reason reason, const char *format,
		      ...)
{
	char lines[sizeof(error->message) - 1];
	va_list arguments;

	if (!error)
		return;
	error->reason = reason;
	va_start(arguments, format);
	vsnprintf(lines, sizeof(lines), format, arguments);
	va_end(arguments);

	size_t length = error->problem_length = strcspn(lines, "\n");

	memcpy(error->message, lines, length + 1);
	if (lines[length])
		stpcpy(stpcpy(error->message + length, ". "), lines + length + 1);
}

const char *loader_remedy(const struct loader_error *error)
{
	const char *rest = error->message + error->problem_length;

	return rest[0] ? rest + strlen(". ") : rest;
}

struct escaped escape_bytes(const char *bytes, size_t length)
{
	struct escaped result = { "" };
	char *out = result.text;
	const char *last_start = result.text + sizeof(result.text) - sizeof("\\xNN...");

	for (size_t i = 0; i < length; i++) {
		unsigned char byte = bytes[i];

		if (out > last_start) {
			memcpy(out, "...", sizeof("..."));
			break;
		}
		if (byte == '\\')
			out = stpcpy(out, "\\\\");
		else if (byte < ' ' || byte > '~')
			out += sprintf(out, "\\x%02x", byte);
		else
			*out++ = (char)byte;
	}
	return result;
}

struct escaped escape(const char *text)
{
	return escape_bytes(text, strnlen(text, sizeof(struct escaped)));
}
