/*
 * How this library fails. A refusal may come from deep inside a parser or a walk over DWARF, so it
 * jumps back to the call's beginning. Code in between therefore owns no memory: all of it belongs
 * to a handle. The state is per thread.
 */
#ifndef HSALITE_SOURCE_FAILURE_H
#define HSALITE_SOURCE_FAILURE_H

#include <hsalite/source.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "loader/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

/* Runs the work, and gives the status of its refusal, if any. Attempts may be nested. */
hsa_status_t attempt(void (*work)(void *data), void *data);

PRINTF_LIKE(2) _Noreturn void refuse_as(hsa_status_t status, const char *format, ...);
#define refuse(...) refuse_as(HSA_STATUS_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

/* Passes on a failure of libhsalite. */
void require(hsa_status_t status);

#define REQUIRE_POINTER(pointer, name) \
	((pointer) ? (void)0           \
		   : refuse("the argument `%s` is NULL. It must point to something", name))

/* Writes as much of a struct that begins with its size as the program has. */
void answer_sized(void *theirs, const void *ours, size_t size, const char *name);

#endif
