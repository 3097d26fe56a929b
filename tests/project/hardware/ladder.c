/*
 * Climbs the steps of steps.c, and stops at the first that fails or takes too long. This process
 * never opens the GPU, so it can say what happened to a step that is stuck in the driver.
 */
#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "project/hardware/steps.h"

#define DEFAULT_SECONDS 60
#define MOST_SECONDS 86400
#define EXIT_USAGE 2

struct climb {
	const char *program;
	size_t first_step;
	long seconds;
	struct kernel_files files;
};

static _Noreturn void show_usage(FILE *stream, int status)
{
	fprintf(stream,
		"Usage: hardware-ladder [--from STEP] [--seconds N] BUFFERED.co HOSTCALL.co\n\n"
		"Takes these steps on the first GPU, and gives each N seconds (%d):\n\n",
		DEFAULT_SECONDS);
	for (size_t i = 0; i < step_count; i++)
		fprintf(stream, "  %-16s %s\n", steps[i].name, steps[i].description);
	fputs("\nExample: scripts/test --hardware, which builds the two files and runs this\n",
	      stream);
	exit(status);
}

static size_t step_named(const char *name)
{
	for (size_t i = 0; i < step_count; i++)
		if (strcmp(steps[i].name, name) == 0)
			return i;
	show_usage(stderr, EXIT_USAGE);
}

static long seconds_in(const char *text)
{
	char *end;
	long seconds = strtol(text, &end, 10);

	if (*end || seconds < 1 || seconds > MOST_SECONDS)
		show_usage(stderr, EXIT_USAGE);
	return seconds;
}

static struct climb parse_arguments(int argc, char **argv)
{
	static const struct option options[] = {
		{ "from", required_argument, NULL, 'f' },
		{ "seconds", required_argument, NULL, 's' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct climb climb = { .program = argv[0], .seconds = DEFAULT_SECONDS };

	for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
		if (option == 'f')
			climb.first_step = step_named(optarg);
		else if (option == 's')
			climb.seconds = seconds_in(optarg);
		else if (option == 'h')
			show_usage(stdout, EXIT_SUCCESS);
		else
			show_usage(stderr, EXIT_USAGE);
	}
	if (argc - optind != 2)
		show_usage(stderr, EXIT_USAGE);
	climb.files = (struct kernel_files){ argv[optind], argv[optind + 1] };
	return climb;
}

static void interrupt_the_wait(int number)
{
	(void)number;
}

static bool passes(const struct climb *climb, const struct step *step)
{
	pid_t child = fork();
	int status;

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		take_step(step, &climb->files);
		exit(EXIT_SUCCESS);
	}
	if (child < 0) {
		printf("    Cannot start a process: %s.\n", strerror(errno));
		return false;
	}
	alarm(climb->seconds);
	if (waitpid(child, &status, 0) < 0) {
		/* No second wait: a process that is stuck in the driver does not die. */
		kill(child, SIGKILL);
		printf("    It did not end within %ld s.\n", climb->seconds);
		return false;
	}
	alarm(0);
	if (WIFSIGNALED(status))
		printf("    It was ended by a signal: %s.\n", strsignal(WTERMSIG(status)));
	return status == 0;
}

static void advise(const struct climb *climb, const struct step *step)
{
	printf("\nThe step \"%s\" failed, so nothing more runs on this GPU. To see why:\n"
	       "  HSALITE_LOG=1 '%s' --from %s '%s' '%s'\n"
	       "      narrates what the runtime does in this step.\n"
	       "  hsalite doctor --report DIR\n"
	       "      checks the machine, and saves what a bug report needs in DIR.\n"
	       "  sudo dmesg | grep -iE 'amdgpu|kfd'\n"
	       "      shows what the driver saw, and whether it reset the GPU.\n",
	       step->name, climb->program, step->name, climb->files.buffered,
	       climb->files.hostcall);
}

int main(int argc, char **argv)
{
	struct climb climb = parse_arguments(argc, argv);

	/* Each line must be out before its step begins, in case that takes the machine down. */
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGCHLD, SIG_DFL);
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_the_wait }, NULL);
	for (size_t i = climb.first_step; i < step_count; i++) {
		printf("Step %zu of %zu, %s: %s\n", i + 1, step_count, steps[i].name,
		       steps[i].description);
		if (!passes(&climb, &steps[i])) {
			advise(&climb, &steps[i]);
			return EXIT_FAILURE;
		}
	}
	puts("Every step passed.");
	return EXIT_SUCCESS;
}
