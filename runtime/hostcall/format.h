/*
 * Turns the format and the arguments of a kernel's printf into text. Nothing that the kernel sent
 * is trusted. There is no shared state: a buffer belongs to its caller, who guards it.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_FORMAT_H
#define HSALITE_RUNTIME_HOSTCALL_FORMAT_H

#include "runtime/base/failure.h"

/* The most that one printf may send, and the most text that it may produce. */
#define MAX_TEXT_LENGTH ((size_t)16 << 20)

/* Starts as all zeros; free(data) at the end. */
struct text_buffer {
	char *data; /* has no terminator, and may hold NULs */
	size_t length;
	size_t capacity;
};

hsa_status_t text_append(struct text_buffer *text, const void *bytes, size_t size);

/* These two replace the text. After a failure it ends at the conversion that failed. */

/* The arguments need not be aligned. A NULL format travels ahead of them, as a string does. */
hsa_status_t format_hip(struct text_buffer *text, const char *format, const void *arguments,
			size_t size);

/* In OpenCL each argument has its own size, and may be a vector. */
hsa_status_t format_opencl(struct text_buffer *text, const char *format, const void *arguments,
			   const uint32_t *sizes, size_t count);

#endif
