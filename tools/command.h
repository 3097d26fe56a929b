/*
 * What a subcommand of `hsalite` is, and how it reads its options and gives up.
 *
 * The command does one job on one thread and ends, so a failure ends the process on the spot.
 */
#ifndef HSALITE_TOOLS_COMMAND_H
#define HSALITE_TOOLS_COMMAND_H

#include <hsalite/runtime.h>
#include <stdio.h>
#include <time.h>

#include "loader/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

enum {
	EXIT_DONE,
	EXIT_FAILED,
	EXIT_USAGE,
};

struct command {
	const char *name;
	const char *summary; /* its line in `hsalite --help` */
	const char *help;
	int (*main)(char **words); /* the command line from the subcommand's name on */
	bool takes_program; /* options end at the first operand; the rest is that program's */
};

extern const struct command bandwidth_command, debug_command, doctor_command, exec_command,
	info_command, inspect_command, run_command;

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* messages.c. A message goes to standard error, after "hsalite: ". */

PRINTF_LIKE(1) void tell(const char *format, ...);
PRINTF_LIKE(2) _Noreturn void quit(int status, const char *format, ...);

/* Quits with the library's message unless the call has succeeded. */
void check(hsa_status_t status);

/* Why the library's last call has failed. The texts last until its next failure. */
hsalite_failure library_failure(void);

/* A new string: what the errno of a write means, and what to do about it. */
char *explain_write_error(int error);

/* What an allocation that has failed ran into, and what to do about it. */
const char *explain_memory_limit(void);

/* These quit when memory runs out. allocate() gives zeros. */
void *allocate(size_t count, size_t size);
void *resize(void *memory, size_t count, size_t size);
PRINTF_LIKE(1) char *new_text(const char *format, ...);

/* Like escape(), for text of any length. */
void print_escaped(FILE *stream, const char *text);

/* options.c */

struct option_target {
	const char *name;   /* without "--"; NULL ends a list */
	const char **value; /* either this, for an option that takes a value, */
	bool *flag;	    /* or this */
};

/*
 * Sets the options that are among the words, and answers --help. Leaves the operands at the start
 * of the words, with a NULL after them, and returns how many there are.
 */
size_t parse_options(const struct command *command, char **words,
		     const struct option_target *targets);

/* For a subcommand that has only options. */
void parse_options_only(const struct command *command, char **words,
			const struct option_target *targets);

/* Reads a decimal or 0x number, and moves past it. A leading 0 does not make it octal. */
bool read_number(const char **text, uint64_t *number);

/* These quit on wrong usage, naming `what`. A size may end in K, M or G. */
uint64_t parse_number(const char *what, const char *text, uint64_t least, uint64_t most);
uint64_t parse_size(const char *what, const char *text, uint64_t least, uint64_t most);
uint64_t parse_seconds_to_ns(const char *what, const char *text);

#endif
