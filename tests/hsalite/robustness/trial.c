/* Runs a trial in a child process, under an alarm. */
#include "hsalite/robustness/trial.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HANG_SECONDS (3 * PATIENCE_SECONDS)

void trial_extend(void)
{
	alarm(HANG_SECONDS);
}

bool trial_passes(void (*trial)(const void *argument), const void *argument)
{
	int status;

	fflush(stdout);
	pid_t child = fork();

	CHECK(child >= 0);
	if (child == 0) {
		setenv("CMOCKA_TEST_ABORT", "1", 1);
		trial_extend();
		trial(argument);
		exit(EXIT_SUCCESS);
	}
	CHECK(waitpid(child, &status, 0) == child);
	if (WIFSIGNALED(status))
		fprintf(stderr, "the trial %s\n",
			WTERMSIG(status) == SIGALRM ? "hangs" : strsignal(WTERMSIG(status)));
	return status == 0;
}

void trial_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_exit(EXIT_FAILURE);
}

void check_success(hsa_status_t status, const char *call)
{
	if (status != HSA_STATUS_SUCCESS)
		trial_fail("%s gave %#x: %s", call, status, hsalite_last_error());
}

bool is_chosen(const char *name, char **argv)
{
	for (char **wanted = argv + 1; *wanted; wanted++)
		if (strstr(name, *wanted))
			return true;
	return !argv[1];
}

bool is_running(void)
{
	uint64_t now;

	return hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now) == HSA_STATUS_SUCCESS;
}

void tally_trial(struct tally *tally, const char *name, void (*trial)(const void *argument),
		 const void *argument)
{
	if (!is_chosen(name, tally->argv))
		return;
	if (trial_passes(trial, argument)) {
		tally->passed++;
	} else {
		fprintf(stderr, "FAILED: %s\n", name);
		tally->failed++;
	}
}

int tally_status(const struct tally *tally)
{
	printf("%u trials passed, %u failed\n", tally->passed, tally->failed);
	return tally->passed && !tally->failed ? EXIT_SUCCESS : EXIT_FAILURE;
}

void require_simulator(void)
{
	const char *preload = getenv("LD_PRELOAD");

	if (!getenv("HSALITE_SIM_ROOT") || !preload || !strstr(preload, "libhsalite-sim"))
		trial_fail("this test would fault or reset a real GPU. Run it under hsalite-sim");
}
