/* Runs a program, without a shell, and captures what it prints. */
#ifndef TESTS_SUPPORT_COMMAND_H
#define TESTS_SUPPORT_COMMAND_H

#include "support/test.h"

struct command_result {
	int status; /* the exit status, or 128 plus the signal that ended it */
	char *out;
	char *err;
};

/* argv ends with null. The program is looked up in PATH, and its standard input is empty. */
struct command_result run_command(const char *const argv[]);
void command_result_free(struct command_result *result);

#define RUN_COMMAND(...) run_command((const char *const[]){ __VA_ARGS__, NULL })

/* Both show the whole text when they fail. */
void assert_exit_status(const struct command_result *result, int status);
void assert_contains(const char *text, const char *part);

#endif
