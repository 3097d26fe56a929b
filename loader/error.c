/* Error messages, and the escaping of untrusted text that goes into them. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "loader/internal.h"

void loader_set_error(struct loader_error *error, enum loader_reason reason, const char *format,
		      ...)
{
	va_list arguments;

	if (!error)
		return;
	error->reason = reason;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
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
