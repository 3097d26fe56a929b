/*
 * hsalite exec: runs a program that was built for AMD's runtime on ours.
 *
 * Our libhsa-runtime64.so.1 is preloaded, which beats any RPATH: the dynamic linker looks no
 * further for a SONAME that it has loaded. Its folder also goes first on the library path, for a
 * program that opens "libhsa-runtime64.so", which is no SONAME.
 */
#include "tools/commands/exec.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kfd/topology.h"
#include "tools/command.h"
#include "tools/debugger/launch.h"
#include "tools/exec/watch.h"
#include "tools/files.h"

/* In LD_PRELOAD or LD_LIBRARY_PATH these part paths or start a variable, and cannot be quoted. */
#define SPECIAL_TO_LINKER " :;$"

/* As in a shell. */
enum {
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_FIRST_SIGNAL = 128,
};

static const char help[] =
	"usage: hsalite exec [--strict] [--] PROGRAM [ARG]...\n"
	"Runs an existing ROCm program, and its children, on hsalite in place of AMD's runtime.\n"
	"\n"
	"  --strict    for the case below: fail the load of such a kernel, and then fail the command\n"
	"\n"
	"On a GPU without PCIe atomics, HIP skips a kernel that needs them (printf, assert, malloc) in\n"
	"silence. So a process that uses one ends with status 1, unless HSALITE_STRICT=0 is set.\n"
	"\n"
	"The exit status is the program's, but 1 under --strict if a load was refused and the program\n"
	"exited with 0, 2 for wrong usage, 126 if it cannot be run and 127 if it was not found.\n"
	"\n"
	"Example:\n"
	"  hsalite exec -- rocminfo\n";

struct launch {
	char **program;
	bool is_strict, is_debugged;
};

static void check_installed(const char *folder, const char *name)
{
	char *library = new_text("%s/%s", folder, name);

	if (access(library, R_OK) != 0)
		quit(EXIT_FAILED, "cannot read %s: %s. Install hsalite again", escape(library).text,
		     strerror(errno));
	free(library);
}

char *find_own_path(void)
{
	char *program = realpath("/proc/self/exe", NULL);

	if (!program)
		quit(EXIT_FAILED, "cannot find hsalite's own files without /proc: %s. Mount it",
		     strerror(errno));
	return program;
}

/* The installed tree can be moved, so the way to the library starts at this program. */
static char *find_runtime_folder(void)
{
	char *program = find_own_path();
	char *folder = new_text("%s/lib/hsalite", dirname(dirname(program)));

	check_installed(folder, RUNTIME_SONAME);
	check_installed(folder, WATCH_MODULE);
	free(program);
	return folder;
}

static void add_to_variable(const char *name, const char *item, bool goes_first)
{
	const char *old = getenv(name);
	char *value = old && *old
			      ? new_text("%s:%s", goes_first ? item : old, goes_first ? old : item)
			      : new_text("%s", item);

	setenv(name, value, 1);
	free(value);
}

static void redirect_to_runtime(const char *folder)
{
	const char *preloaded = getenv("LD_PRELOAD");
	char *library = new_text("%s/" RUNTIME_SONAME, folder);
	char *watch = new_text("%s/" WATCH_MODULE, folder);

	/* A sanitizer or a profiler has to stay in front of us. Another runtime must not. */
	add_to_variable("LD_PRELOAD", library, preloaded && strstr(preloaded, RUNTIME_NAME));
	add_to_variable("LD_PRELOAD", watch, false);
	add_to_variable("LD_LIBRARY_PATH", folder, true);
	free(watch);
	free(library);
}

static bool lacks_atomics_anywhere(void)
{
	struct kfd_link link;

	if (kfd_topology_read())
		return false;
	for (size_t i = 0; i < kfd_node_count(); i++)
		if (kfd_node_at(i)->gpu_id && kfd_read_host_link(kfd_node_at(i), &link) == 0 &&
		    !link.has_atomics_64)
			return true;
	return false;
}

/* Only where it is needed, since it stands between a program and each of its launches. */
static void preload_guard(const char *folder)
{
	char *module = new_text("%s/" GUARD_MODULE, folder);

	check_installed(folder, GUARD_MODULE);
	add_to_variable("LD_PRELOAD", module, false);
	free(module);
}

/* For the process that is about to become the program. */
static void preload_debugger(const char *folder)
{
	char *module = new_text("%s/" DEBUGGER_MODULE, folder);
	char *process = new_text("%d", (int)getpid());

	check_installed(folder, DEBUGGER_MODULE);
	add_to_variable("LD_PRELOAD", module, false);
	setenv(DEBUGGED_PROCESS_VARIABLE, process, 1);
	free(process);
	free(module);
}

/* Finds the program as execvp() will. */
static bool stat_program(const char *name, struct stat *file)
{
	if (strchr(name, '/'))
		return stat(name, file) == 0;

	char *list = new_text("%s", getenv("PATH") ?: "/bin:/usr/bin"), *rest = list;
	bool is_found = false;

	for (const char *folder; !is_found && (folder = strsep(&rest, ":"));) {
		char *path = new_text("%s/%s", *folder ? folder : ".", name);

		is_found =
			access(path, X_OK) == 0 && stat(path, file) == 0 && S_ISREG(file->st_mode);
		free(path);
	}
	free(list);
	return is_found;
}

/* The dynamic linker preloads nothing into such a program, so no module can warn from there. */
static void warn_of_privileges(const char *name)
{
	struct stat file;

	if (stat_program(name, &file) && ((file.st_mode & S_ISUID && file.st_uid != getuid()) ||
					  (file.st_mode & S_ISGID && file.st_gid != getgid())))
		tell("%s is set-user-ID or set-group-ID, so it and its children will use AMD's runtime. "
		     "Put `hsalite exec` after it",
		     escape(name).text);
}

_Noreturn static void become(const struct launch *launch, const char *folder)
{
	char **program = launch->program;

	warn_of_privileges(program[0]);
	redirect_to_runtime(folder);
	if (lacks_atomics_anywhere())
		preload_guard(folder);
	if (launch->is_debugged)
		preload_debugger(folder);
	execvp(program[0], program);
	quit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s",
	     escape(program[0]).text, strerror(errno));
}

/* Returns the program's wait status. */
static int run_as_child(const struct launch *launch, const char *folder)
{
	static const int awaited[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT,
				       SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };
	sigset_t signals, original;
	siginfo_t received;
	int status = 0;

	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(awaited); i++)
		sigaddset(&signals, awaited[i]);
	signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be thrown away */
	sigprocmask(SIG_BLOCK, &signals, &original);

	pid_t child = fork();

	if (child < 0) {
		tell("cannot start %s: %s", escape(launch->program[0]).text, strerror(errno));
		return W_EXITCODE(EXIT_CANNOT_RUN, 0);
	}
	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
		sigprocmask(SIG_SETMASK, &original, NULL);
		become(launch, folder);
	}
	/* What the kernel sends for a key such as Ctrl-C has reached the child already. */
	while (waitpid(child, &status, WNOHANG) == 0)
		if (sigwaitinfo(&signals, &received) > 0 && received.si_signo != SIGCHLD &&
		    (received.si_code != SI_KERNEL || received.si_signo == SIGHUP))
			kill(child, received.si_signo);
	return status;
}

/* Dies of the same signal as the program did, so that a shell sees what it would have seen. */
static int end_like(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	return EXIT_FIRST_SIGNAL + WTERMSIG(status);
}

static char *make_temporary_folder(void)
{
	const char *parent = getenv("TMPDIR");

	if (!parent || parent[0] != '/' || strpbrk(parent, SPECIAL_TO_LINKER))
		parent = P_tmpdir;

	char *folder = new_text("%s/hsalite-exec.XXXXXX", parent);

	if (!mkdtemp(folder))
		quit(EXIT_FAILED, "cannot make a folder in %s: %s. Set TMPDIR to a writable one",
		     escape(parent).text, strerror(errno));
	return folder;
}

/* Stays until the program ends, to read the refusals and to remove the temporary files. */
static int supervise(const struct launch *launch, const char *runtime_folder)
{
	char *temporary = make_temporary_folder();
	char *alias = new_text("%s/runtime", temporary);
	char *refusals = new_text("%s/refusals", temporary);
	bool needs_alias = strpbrk(runtime_folder, SPECIAL_TO_LINKER);
	struct stat file;

	if (needs_alias && symlink(runtime_folder, alias) != 0)
		quit(EXIT_FAILED, "cannot make the link %s: %s. Set TMPDIR to another folder",
		     escape(alias).text, strerror(errno));
	if (launch->is_strict) {
		write_whole_file(refusals, "", 0);
		setenv("HSALITE_STRICT", refusals, 1);
	}

	int status = run_as_child(launch, needs_alias ? alias : runtime_folder);

	if (stat(refusals, &file) == 0 && file.st_size > 0) {
		tell("%s has failed under --strict: it tried to load a kernel that needs PCIe atomics "
		     "on a GPU that has none. `hsalite doctor` finds the port that blocks them",
		     escape(launch->program[0]).text);
		if (status == 0)
			status = W_EXITCODE(EXIT_FAILED, 0);
	}
	unlink(refusals);
	unlink(alias);
	rmdir(temporary);
	free(refusals);
	free(alias);
	free(temporary);
	return end_like(status);
}

static int start(const struct launch *launch)
{
	char *folder = find_runtime_folder();

	if (!launch->is_strict && !strpbrk(folder, SPECIAL_TO_LINKER))
		become(launch, folder);

	int status = supervise(launch, folder);

	free(folder);
	return status;
}

int exec_with_debugger(char **program)
{
	return start(&(struct launch){ .program = program, .is_debugged = true });
}

static int execute(char **words)
{
	bool is_strict = false;
	const struct option_target options[] = { { "strict", .flag = &is_strict }, { 0 } };

	if (!parse_options(&exec_command, words, options))
		quit(EXIT_USAGE, "exec needs a program to run. See `hsalite exec --help`");
	return start(&(struct launch){ .program = words, .is_strict = is_strict });
}

const struct command exec_command = { "exec", "run an existing ROCm program on hsalite", help,
				      execute, true };
