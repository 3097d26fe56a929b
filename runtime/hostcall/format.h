/*
 * Turns the format and the arguments of a kernel's printf into text. Nothing that the kernel sent
 * is trusted. There is no shared state: a buffer belongs to its caller, who guards it.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_FORMAT_H
#define HSALITE_RUNTIME_HOSTCALL_FORMAT_H

#include <stddef.h>
#include <stdint.h>

/* The largest width, and the largest precision of a number. C asks for at least 4095. */
#define FORMAT_MAX_FIELD 65536
/* The most text that one printf may produce. */
#define FORMAT_MAX_OUTPUT (16 << 20)

/* Starts as all zeros. Set length to 0 to reuse it, and free(data) at the end. */
struct text_buffer {
	char *data; /* has no terminator, and may hold NULs */
	size_t length;
	size_t capacity;
};

enum format_error {
	FORMAT_NO_MEMORY = -1,
	FORMAT_UNTERMINATED_STRING = -2,
	FORMAT_MISSING_ARGUMENT = -3,
	FORMAT_BAD_CONVERSION = -4,
	FORMAT_BAD_CHARACTER = -5,
	FORMAT_FIELD_TOO_LARGE = -6,
	FORMAT_OUTPUT_TOO_LARGE = -7,
};

/*
 * Appends the text of one hostcall printf message. `words` is what follows the control word: the
 * format with its NUL, padded to 8 bytes, then the arguments. Returns the number of characters, or
 * a format_error; the text up to the conversion that failed is then in the buffer.
 */
int format_hostcall_message(struct text_buffer *text, const uint64_t *words, size_t count);

/* The same for a format that travels apart from its arguments, which need not be aligned. */
int format_arguments(struct text_buffer *text, const char *format, const void *arguments,
		     size_t size);

/* The same for OpenCL, where each argument has its own size and may be a vector. */
int format_opencl_arguments(struct text_buffer *text, const char *format, const void *arguments,
			    const uint32_t *sizes, size_t count);

/* What is wrong with the printf call, and what to do, as a clause for a message. */
const char *format_error_text(enum format_error error);

#endif
