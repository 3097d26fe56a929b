/*
 * hsalite debug: starts a program with the debugger's module (tools/debugger) preloaded. For a
 * kernel from a file, that program is `hsalite run`. For a core file, the module never lets it
 * begin.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/commands/exec.h"
#include "tools/debugger/launch.h"
#include "tools/gpus.h"
#include "tools/request.h"

static const char help[] =
	"usage: hsalite debug [-x SCRIPT]... FILE KERNEL [OPTION]... [ARG]...\n"
	"       hsalite debug [-x SCRIPT]... -- PROGRAM [ARG]...\n"
	"       hsalite debug [-x SCRIPT]... --core FILE\n"
	"Debugs a kernel from a file, or the kernels of an existing ROCm program. The first form\n"
	"takes what `hsalite run` takes, except --timeout. Build with -g to have source lines, and\n"
	"with -O0 -g to have every variable.\n"
	"\n"
	"  -x SCRIPT      obey the commands in that file first\n"
	"  --core FILE    look at a core file, as HSALITE_CORE=FILE writes one; this needs no GPU\n"
	"\n"
	"Commands are like gdb's, and come from the terminal or from standard input. `help` at the\n"
	"prompt lists them. Ctrl-C stops the kernels and shows where each wave is.\n"
	"\n"
	"The exit status is the program's, but never 0 after a memory fault. After `quit` or at the\n"
	"end of the input it is 0, or 1 if a script's command was refused.\n"
	"\n"
	"Example:\n"
	"  hsalite-cc -O0 -g hello.hip -o hello.co\n"
	"  hsalite debug hello.co hello --grid 4 --block 4\n"
	"  (hsalite) break hello if threadIdx.x == 2\n"
	"  (hsalite) run\n"
	"  (hsalite) backtrace\n";

static int debug_file(char **words)
{
	size_t count = 0;

	while (words[count])
		count++;

	/* The copy is made first, because parsing reorders the words. */
	char **run = allocate(count + 2, sizeof(*run));

	run[0] = find_own_path(); /* /proc/self/exe itself would name the process "exe" */
	run[1] = (char[]){ "run" };
	memcpy(run + 2, words + 1, (count - 1) * sizeof(*run));

	struct request request = request_parse(&debug_command, words);

	if (request.timeout_ns != HSALITE_FOREVER)
		quit(EXIT_USAGE, "debug takes no --timeout. Ctrl-C stops a kernel that hangs");
	request_free(&request);
	setenv(ONE_FILE_VARIABLE, "1", 1);

	int status = exec_with_debugger(run);

	free(run[0]);
	free(run);
	return status;
}

static int debug_core(const char *path, char **words)
{
	char *program[] = { find_own_path(), (char[]){ "--version" }, NULL };

	if (words[1])
		quit(EXIT_USAGE,
		     "a core file holds its code, so debug takes no \"%s\" with it. See `hsalite debug --help`",
		     escape(words[1]).text);
	setenv(CORE_FILE_VARIABLE, path, 1);
	setenv(ONE_FILE_VARIABLE, "1", 1);

	int status = exec_with_debugger(program);

	free(program[0]);
	return status;
}

/* A program that replaces itself has the scripts read anew, perhaps in another folder. */
static void add_script(const char *path)
{
	char *folder = *path == '/' ? NULL : get_current_dir_name();
	char *whole = new_text("%s%s%s", folder ?: "", folder ? "/" : "", path);
	char *paths = new_text("%s\n%s", whole, getenv(SCRIPTS_VARIABLE) ?: "");

	if (!*path || strchr(whole, '\n'))
		quit(EXIT_USAGE, "-x takes a path without a line break, not \"%s\"",
		     escape(*path ? whole : path).text);
	setenv(SCRIPTS_VARIABLE, paths, 1);
	free(paths);
	free(whole);
	free(folder);
}

/* Takes them out of the words, whose other options are those of `hsalite run`. */
static const char *take_own_options(char **words)
{
	const char *core = NULL;
	char **kept = ++words;

	for (; *words && strcmp(*words, "--") != 0; words++) {
		bool is_script = !strcmp(*words, "-x"), is_core = !strcmp(*words, "--core");

		if ((is_script || is_core) && !words[1])
			quit(EXIT_USAGE, "%s needs a value. See `hsalite debug --help`", *words);
		if (is_script)
			add_script(*++words);
		else if (is_core)
			core = *++words;
		else if (!strncmp(*words, "--core=", strlen("--core=")))
			core = *words + strlen("--core=");
		else
			*kept++ = *words;
	}
	while ((*kept++ = *words))
		words++;
	return core;
}

static int debug(char **words)
{
	unsetenv(CORE_FILE_VARIABLE);
	unsetenv(SCRIPTS_VARIABLE);

	const char *core = take_own_options(words);

	if (core)
		return debug_core(core, words);
	bypass_buffer_cache(); /* here, because the module starts the runtime before any main() */
	if (!words[1] || strcmp(words[1], "--") != 0)
		return debug_file(words);
	if (!words[2])
		quit(EXIT_USAGE, "debug needs a program after --. See `hsalite debug --help`");
	unsetenv(ONE_FILE_VARIABLE);
	return exec_with_debugger(words + 2);
}

const struct command debug_command = { "debug",
				       "step through a kernel, from a file or in a program", help,
				       debug, false };
