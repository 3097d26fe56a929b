/*
 * hsalite-sim: writes the machine's files, runs the program with the simulator preloaded, and ends
 * as the program did, unless some process of the run broke a rule.
 */
#include "command/command.h"
#include "counters/report/gather.h"
#include "machine/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARIES "../lib/hsalite"
#define CHOOSER "libhsalite-sim-chooser.so"
#define HOOKS "libhsalite-sim-hooks.so"

void quit(int status, const char *format, ...)
{
	va_list arguments;

	fputs("hsalite-sim: ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputs(".\n", stderr);
	exit(status);
}

static void require_library(const char *folder, const char *name)
{
	char path[PATH_MAX + NAME_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	if (access(path, R_OK) != 0)
		quit(EXIT_CANNOT_RUN, "cannot find %s: %s. Install bin and lib side by side", path,
		     strerror(errno));
}

static void find_libraries(struct machine *machine)
{
	char self[PATH_MAX], path[PATH_MAX + sizeof(LIBRARIES)];

	if (!realpath("/proc/self/exe", self))
		quit(EXIT_CANNOT_RUN, "cannot read /proc/self/exe: %s", strerror(errno));
	snprintf(path, sizeof(path), "%.*s/" LIBRARIES, (int)(strrchr(self, '/') - self), self);
	if (!realpath(path, machine->libraries))
		quit(EXIT_CANNOT_RUN, "cannot find %s: %s. Install bin and lib side by side", path,
		     strerror(errno));
	require_library(machine->libraries, "libhsalite-sim.so");
	require_library(machine->libraries, CHOOSER);
	if (machine->check)
		require_library(machine->libraries, HOOKS);
}

static void append_to_variable(const char *name, const char *item)
{
	const char *old = getenv(name);
	char *joined;

	if (!old || !old[0]) {
		setenv(name, item, 1);
	} else if (asprintf(&joined, "%s:%s", old, item) >= 0) {
		setenv(name, joined, 1);
		free(joined);
	}
}

static void preload(const char *folder, const char *name)
{
	char path[PATH_MAX + NAME_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	append_to_variable("LD_PRELOAD", path);
}

static void set_environment(const char *root, const struct machine *machine)
{
	const char *folder = machine->libraries;
	char alias[PATH_MAX];

	/*
	 * LD_PRELOAD cannot hold a path with a space or a colon, so a link in the tree stands in.
	 */
	snprintf(alias, sizeof(alias), "%s/libraries", root);
	if (strpbrk(folder, " :") && symlink(folder, alias) == 0)
		folder = alias;
	preload(folder, CHOOSER);
	/* A shared AddressSanitizer would otherwise refuse to be loaded after the simulator. */
	append_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
	setenv(MACHINE_VARIABLE, root, 1);
	if (!machine->check)
		return;
	/* Hooks see the sizes that the program asks for, and unmapped pages lie between its
	 * buffers. */
	preload(folder, HOOKS);
	setenv("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1", 1);
}

static _Noreturn void become_program(const char *path, char **words, const sigset_t *mask)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(path, words);
	quit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", path,
	     strerror(errno));
}

/* Passes on what other processes send. The terminal's signals reach the program by themselves. */
static int await(pid_t program, const sigset_t *signals)
{
	siginfo_t received;
	int status = 0;

	while (waitpid(program, &status, WNOHANG) == 0)
		if (sigwaitinfo(signals, &received) > 0 && received.si_signo != SIGCHLD &&
		    received.si_code != SI_KERNEL)
			kill(program, received.si_signo);
	return status;
}

static bool rule_was_broken(const char *root)
{
	static struct machine after;
	char path[PATH_MAX];
	bool broken;
	int fd;

	snprintf(path, sizeof(path), "%s" MACHINE_FILE, root);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	broken = read(fd, &after, sizeof(after)) == sizeof(after) && after.rule_was_broken;
	close(fd);
	return broken;
}

static int end_like(int status)
{
	const struct rlimit no_core = { 0, 0 };
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &no_core);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}

static void hold_signals(sigset_t *held, sigset_t *before)
{
	static const int numbers[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT,
				       SIGTERM, SIGALRM, SIGUSR1, SIGUSR2 };

	sigemptyset(held);
	for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++)
		sigaddset(held, numbers[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, held, before);
}

static const char *write_machine(const struct topology *topology, const struct machine *machine)
{
	const char *root = tree_create();

	if (root) {
		sysfs_write(topology, machine);
		tree_file(machine, sizeof(*machine), 0600, MACHINE_FILE);
		if (!tree_error())
			return root;
		tree_remove();
	}
	quit(EXIT_CANNOT_RUN,
	     "cannot write the machine's files: %s. Set TMPDIR to a writable place",
	     strerror(tree_error()));
}

int main(int argc, char **argv)
{
	static struct topology topology;
	static struct machine machine;
	char **words = options_parse(argc, argv, &topology, &machine);
	const char *path = program_find(words[0]), *root;
	sigset_t held, before;
	pid_t program;
	int status;

	find_libraries(&machine);
	hold_signals(&held, &before);
	root = write_machine(&topology, &machine);
	set_environment(root, &machine);
	program = fork();
	if (program == 0)
		become_program(path, words, &before);
	if (program < 0) {
		tree_remove();
		quit(EXIT_CANNOT_RUN, "cannot start a process for %s", path);
	}
	status = await(program, &held);
	if (machine.counters && !report_counters(root, machine.counters_page))
		status = W_EXITCODE(EXIT_RULE_BROKEN, 0);
	if (findings_conclude(root, options_json()) || rule_was_broken(root)) {
		/* The shell would have said so, had the status been the program's. */
		if (WIFSIGNALED(status))
			fprintf(stderr, "hsalite-sim: the program was ended by a signal: %s.\n",
				strsignal(WTERMSIG(status)));
		status = W_EXITCODE(EXIT_RULE_BROKEN, 0);
	}
	tree_remove();
	if (status && machine.cores.chaos)
		fprintf(stderr, "sim: this run failed under --chaos %" PRIu64 "\n",
			machine.cores.chaos_seed);
	return end_like(status);
}
