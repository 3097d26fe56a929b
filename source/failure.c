/* Keeps each thread's last failure, and the way back from a refusal. */
#include "source/failure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

static _Thread_local struct {
	jmp_buf *way_back;
	hsa_status_t status;
	char message[1024];
} failure;

const char *hsalite_source_error(void)
{
	return failure.message;
}

hsa_status_t attempt(void (*work)(void *data), void *data)
{
	jmp_buf way_back, *outer = failure.way_back;

	if (setjmp(way_back)) {
		failure.way_back = outer;
		return failure.status;
	}
	failure.way_back = &way_back;
	work(data);
	failure.way_back = outer;
	return HSA_STATUS_SUCCESS;
}

void refuse_as(hsa_status_t status, const char *format, ...)
{
	char message[sizeof(failure.message)]; /* an argument may be the last message */
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	memcpy(failure.message, message, sizeof(message));
	failure.status = status;
	longjmp(*failure.way_back, 1);
}

void require(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS)
		refuse_as(status, "%s", hsalite_last_error());
}

void answer_sized(void *theirs, const void *ours, size_t size, const char *name)
{
	uint32_t their_size;

	REQUIRE_POINTER(theirs, name);
	memcpy(&their_size, theirs, sizeof(their_size));
	if (their_size <= sizeof(their_size))
		refuse("`%s` has a size of %u. Set its first member to the size of the struct",
		       name, their_size);
	their_size = their_size < size ? their_size : (uint32_t)size;
	memcpy(theirs, ours, their_size);
	memcpy(theirs, &their_size, sizeof(their_size));
}
