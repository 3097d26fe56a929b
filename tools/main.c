/* The `hsalite` command: finds the subcommand and runs it. */
#include <string.h>

#include "tools/command.h"
#include "tools/streams.h"

static const struct command *const commands[] = {
	&run_command,  &exec_command,	&debug_command,	    &inspect_command,
	&info_command, &doctor_command, &bandwidth_command,
};

static void print_help(FILE *stream)
{
	fputs("usage: hsalite COMMAND [ARG]...\n"
	      "Runs kernels and ROCm programs on AMD GPUs, and examines both.\n\n",
	      stream);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n`hsalite COMMAND --help` explains one, and `hsalite --version` gives the version.\n"
	      "Without a GPU, put `hsalite-sim --` before the command.\n"
	      "HSALITE_LOG=1 tells what the runtime does, and HSALITE_TRACE=FILE saves a timeline.\n"
	      "\n"
	      "Example:\n"
	      "  hsalite-cc hello.hip -o hello.co\n"
	      "  hsalite run hello.co hello --grid 4 --block 4\n",
	      stream);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	quit(EXIT_USAGE, "there is no command \"%s\". `hsalite --help` lists them",
	     escape(name).text);
}

static int obey(char **words)
{
	if (!strcmp(words[0], "--version"))
		printf("hsalite %s\n", hsalite_version());
	else if (!strcmp(words[0], "help") && words[1])
		fputs(find_command(words[1])->help, stdout);
	else if (!strcmp(words[0], "help") || !strcmp(words[0], "--help") ||
		 !strcmp(words[0], "-h"))
		print_help(stdout);
	else
		return find_command(words[0])->main(words);
	return EXIT_DONE;
}

int main(int argc, char **argv)
{
	reserve_standard_descriptors();
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}

	int status = obey(argv + 1);

	finish_standard_output();
	return status;
}
