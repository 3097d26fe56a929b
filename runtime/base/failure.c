/* Each thread's last failure, and the making of a failure's words. */
#include "runtime/base/failure.h"

#include <stdio.h>
#include <string.h>

#include "kfd/host_limits.h"

static _Thread_local struct failure last;

struct failure *last_failure(void)
{
	return &last;
}

const char *hsalite_last_error(void)
{
	return last.message;
}

static void append(char *text, size_t room, const char *separator, const char *more)
{
	size_t length = strlen(text);

	snprintf(text + length, room - length, "%s%s", length ? separator : "", more);
}

/* The first line goes on with the problem, and every other is a remedy. */
static void add_lines(struct failure *failure, char *lines)
{
	const char *line = strsep(&lines, "\n");

	append(failure->message, sizeof(failure->message), "", line);
	append(failure->problem, sizeof(failure->problem), "", line);
	while ((line = strsep(&lines, "\n"))) {
		append(failure->message, sizeof(failure->message), ". ", line);
		append(failure->remedy, sizeof(failure->remedy), ". ", line);
	}
}

void failure_set_list(struct failure *failure, hsa_status_t status, const char *format,
		      va_list arguments)
{
	char lines[MESSAGE_SIZE];

	vsnprintf(lines, sizeof(lines), format, arguments);
	failure->facts = (hsalite_failure){ .status = status };
	failure->message[0] = failure->problem[0] = failure->remedy[0] = '\0';
	failure->kernel.text[0] = '\0';
	add_lines(failure, lines);
}

void failure_set(struct failure *failure, hsa_status_t status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	failure_set_list(failure, status, format, arguments);
	va_end(arguments);
}

void failure_add(struct failure *failure, const char *format, ...)
{
	char lines[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(lines, sizeof(lines), format, arguments);
	va_end(arguments);
	add_lines(failure, lines);
}

static void prepend(char text[MESSAGE_SIZE], const char prefix[MESSAGE_SIZE])
{
	char whole[MESSAGE_SIZE];

	memcpy(whole, prefix, sizeof(whole));
	append(whole, sizeof(whole), "", text);
	memcpy(text, whole, sizeof(whole));
}

void failure_set_for_memory(struct failure *failure, const char *what)
{
	const char *remedy = remedy_for_memory(UNKNOWN_SIZE, "");

	failure_set(failure, HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		    "cannot %s: the host is out of memory%s%s", what, remedy[0] ? "\n" : "",
		    remedy);
}

void failure_prefix(struct failure *failure, const char *format, ...)
{
	char prefix[MESSAGE_SIZE] = "";
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(prefix, sizeof(prefix), format, arguments);
	va_end(arguments);
	prepend(failure->message, prefix);
	prepend(failure->problem, prefix);
}

hsa_status_t fail_to_load(const char *file, const struct loader_error *error)
{
	static const hsa_status_t statuses[] = {
		[LOADER_INVALID_OBJECT] = HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
		[LOADER_INVALID_TARGET] = HSA_STATUS_ERROR_INVALID_ISA_NAME,
		[LOADER_WRONG_GPU] = HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
		[LOADER_DUPLICATE_SYMBOL] = HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
		[LOADER_UNDEFINED_SYMBOL] = HSA_STATUS_ERROR_VARIABLE_UNDEFINED,
		[LOADER_OUT_OF_MEMORY] = HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		[LOADER_UNREADABLE] = HSA_STATUS_ERROR_INVALID_FILE,
	};
	const char *remedy = loader_remedy(error);

	return fail(statuses[error->reason], "cannot load %s: %.*s%s%s", file,
		    (int)error->problem_length, error->message, remedy[0] ? "\n" : "", remedy);
}
