/* Messages on standard error, giving up, and memory that is either there or ends the command. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "tools/command.h"

/* So many bytes fit a struct escaped even if each of them has to be escaped. */
#define ESCAPE_STEP 32

__attribute__((format(printf, 1, 0))) static void tell_list(const char *format, va_list arguments)
{
	fflush(stdout);
	fputs("hsalite: ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
}

void tell(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tell_list(format, arguments);
	va_end(arguments);
}

void quit(int status, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tell_list(format, arguments);
	va_end(arguments);
	exit(status);
}

void check(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		quit(EXIT_FAILED, "%s", hsalite_last_error());
}

hsalite_failure library_failure(void)
{
	hsalite_failure failure = { .size = sizeof(failure) };

	check(hsalite_last_failure(&failure));
	return failure;
}

static const char *write_advice(int error)
{
	switch (error) {
	case ENOENT:
	case EISDIR:
	case ENOTDIR:
		return ". Check the path";
	case EACCES:
	case EPERM:
	case EROFS:
		return ". Choose a file that you may write";
	case ENOSPC:
		return ". Free some room, or write to another disk";
	case EDQUOT:
		return ". Free some of your quota, or write to another disk";
	case EFBIG:
		return ". Check `ulimit -f`, and the largest file that the disk can hold";
	case EMFILE:
		return ". Raise `ulimit -n`";
	case EBADF:
		return ". Open that descriptor for writing, if only to /dev/null";
	case EPIPE:
		return ". Send it to a file, or to a program that reads it all";
	default:
		return "";
	}
}

char *explain_write_error(int error)
{
	if (error == ETIMEDOUT)
		return new_text(
			"its reader has stalled beyond --timeout. Raise that, or send it to a file");
	return new_text("%s%s", strerror(error), write_advice(error));
}

static bool is_limited(int resource)
{
	struct rlimit limit;

	return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

const char *explain_memory_limit(void)
{
	if (is_limited(RLIMIT_AS))
		return "`ulimit -v` limits this process. Raise that";
	if (is_limited(RLIMIT_DATA))
		return "`ulimit -d` limits this process. Raise that";
	return "the host has too little. Free some, or use smaller files";
}

static void *need(void *memory)
{
	if (!memory)
		quit(EXIT_FAILED, "out of memory: %s", explain_memory_limit());
	return memory;
}

void *allocate(size_t count, size_t size)
{
	return need(calloc(count ? count : 1, size));
}

void *resize(void *memory, size_t count, size_t size)
{
	return need(reallocarray(memory, count ? count : 1, size));
}

char *new_text(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);

	va_end(arguments);
	return need(length < 0 ? NULL : text);
}

void print_escaped(FILE *stream, const char *text)
{
	for (size_t length; (length = strnlen(text, ESCAPE_STEP)); text += length)
		fputs(escape_bytes(text, length).text, stream);
}
