/*
 * Trials: functions that run in a process of their own, so that a crash or a hang is a result like
 * any other, and each begins with a runtime that has never been started.
 *
 * In a trial, a failed check on any thread ends the process. That includes cmocka's.
 */
#ifndef TESTS_STRESS_TRIAL_H
#define TESTS_STRESS_TRIAL_H

#include <hsalite/runtime.h>

#include "support/gpu.h"

/* Returns whether it passed, and otherwise says how it ended. Call it before any hsa_init. */
bool trial_passes(void (*trial)(const void *argument), const void *argument);

/* Gives a trial that is making progress its full time again. */
void trial_extend(void);

__attribute__((format(printf, 1, 2), noreturn)) void trial_fail(const char *format, ...);

#define CHECK(condition) \
	((condition) ? (void)0 : trial_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))

void check_success(hsa_status_t status, const char *call);
#define MUST(call) check_success(call, #call)

/* Ends the program unless hsalite-sim runs it. For those that fault, hang or reset a GPU. */
void require_simulator(void);

/* Whether the runtime takes calls. */
bool is_running(void);

/* Whether the command line asks for a name: it has no arguments, or one that the name contains. */
bool is_chosen(const char *name, char **argv);

struct tally {
	char **argv;
	unsigned passed, failed;
};

/* Runs the trial if it is chosen, and names it if it fails. */
void tally_trial(struct tally *tally, const char *name, void (*trial)(const void *argument),
		 const void *argument);

/* Prints the counts, and gives the program's exit status. No trial at all is a failure. */
int tally_status(const struct tally *tally);

#endif
