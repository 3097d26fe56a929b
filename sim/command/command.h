/* The parts of the hsalite-sim command, which has one thread. */
#ifndef SIM_COMMAND_COMMAND_H
#define SIM_COMMAND_COMMAND_H

#include "machine/topology.h"

#include <stdio.h>

/* Exit statuses beside EXIT_RULE_BROKEN. The last two are the shell's. */
enum {
	EXIT_USAGE = 2,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

/* Prints a line after the command's name, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void quit(int status, const char *format, ...);

/* Builds the machine that the options describe and returns the program's words, or quits. */
char **options_parse(int argc, char **argv, struct topology *topology, struct machine *machine);

/* Where --json wants the findings, once the options are parsed. NULL without it. */
FILE *options_json(void);

/* Prints the counts of the run's findings, and their JSON. Returns whether one fails the run. */
bool findings_conclude(const char *root, FILE *json);

/* Finds a program as the shell would. Quits if there is none, or if it would not be simulated. */
const char *program_find(const char *name);

#endif
