/*
 * hsalite debug: starts a program with the debugger's module (tools/debugger) preloaded. For a
 * kernel from a file, that program is `hsalite run`.
 */
#include <stdlib.h>
#include <string.h>

#include "tools/commands/exec.h"
#include "tools/debugger/launch.h"
#include "tools/gpus.h"
#include "tools/request.h"

static const char help[] =
	"usage: hsalite debug FILE KERNEL [OPTION]... [ARG]...\n"
	"       hsalite debug -- PROGRAM [ARG]...\n"
	"Debugs a kernel from a file, or the kernels of an existing ROCm program. The first form\n"
	"takes what `hsalite run` takes, except --timeout. Build with -g to have source lines.\n"
	"\n"
	"Commands are like gdb's, and come from the terminal or from standard input. `help` at the\n"
	"prompt lists them. Ctrl-C stops the kernels and shows where each wave is.\n"
	"\n"
	"The exit status is the program's, but never 0 after a memory fault. After `quit` or at the\n"
	"end of the input it is 0, or 1 if a script's command was refused.\n"
	"\n"
	"Example:\n"
	"  hsalite-cc -g hello.hip -o hello.co\n"
	"  hsalite debug hello.co hello --grid 4 --block 4\n"
	"  (hsalite) break hello\n"
	"  (hsalite) run\n"
	"  (hsalite) print $v0\n";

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

static int debug(char **words)
{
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
