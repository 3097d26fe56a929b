/*
 * How the loader reports a failure, and how text from a file is made safe to print.
 *
 * A loader function that can fail returns false or NULL and fills the caller's struct loader_error.
 * A caller that needs no message may pass NULL. Nothing here has state: any thread may call it.
 */
#ifndef HSALITE_LOADER_ERROR_H
#define HSALITE_LOADER_ERROR_H

#include <stdbool.h>
#include <stddef.h>

/* Beside each reason is the HSA_STATUS_ERROR_ value that stands for it. */
enum loader_reason {
	LOADER_INVALID_OBJECT,	 /* INVALID_CODE_OBJECT: damaged, too large or something else */
	LOADER_INVALID_TARGET,	 /* INVALID_ISA_NAME: no such processor, or no such feature on it */
	LOADER_WRONG_GPU,	 /* INCOMPATIBLE_ARGUMENTS */
	LOADER_DUPLICATE_SYMBOL, /* VARIABLE_ALREADY_DEFINED */
	LOADER_UNDEFINED_SYMBOL, /* VARIABLE_UNDEFINED */
	LOADER_OUT_OF_MEMORY,	 /* OUT_OF_RESOURCES */
	LOADER_UNREADABLE,	 /* INVALID_FILE */
};

struct loader_error {
	enum loader_reason reason;
	/* One printable line without a final full stop, to follow "cannot load FILE: ". */
	char message[768];
	size_t problem_length; /* the rest is a full stop, a space, and what to do */
};

/* The end of the message that says what to do, or "". */
const char *loader_remedy(const struct loader_error *error);

/* A line break in the format parts the problem from what to do. */
__attribute__((format(printf, 3, 4), cold)) void
loader_set_error(struct loader_error *error, enum loader_reason reason, const char *format, ...);

/* Text that is safe in a terminal or a log. */
struct escaped {
	char text[256];
};

/*
 * Turns every byte outside printable ASCII into \xNN and doubles backslashes. A result that does
 * not fit is cut and ends in "...". It is returned by value so that it can be an argument:
 *
 *	printf("no kernel %s\n", escape(name).text);
 */
struct escaped escape(const char *text);
struct escaped escape_bytes(const char *bytes, size_t length);

#endif
