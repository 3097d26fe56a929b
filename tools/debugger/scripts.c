/* Commands that nobody types: those of files, and those that a breakpoint carries. They nest. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "tools/debugger/debugger.h"

#define MAX_SCRIPTS 32
#define MAX_SCRIPT_SIZE (1 << 20)

static struct script {
	char *name; /* of the file; NULL for a breakpoint's commands */
	char *text, *rest;
	unsigned line;
} scripts[MAX_SCRIPTS];
static size_t script_count;

static void keep_scripts(size_t count)
{
	while (script_count > count) {
		script_count--;
		free(scripts[script_count].name);
		free(scripts[script_count].text);
	}
}

static const char *read_script(int file, char *text)
{
	size_t size = 0;
	ssize_t count;

	while ((count = read(file, text + size, MAX_SCRIPT_SIZE + 1 - size)) != 0) {
		if (count < 0 && errno != EINTR)
			return strerror(errno);
		size += count > 0 ? (size_t)count : 0;
		if (size > MAX_SCRIPT_SIZE)
			return "it has more than 1 MiB";
	}
	return strlen(text) < size ? "it is not text in UTF-8" : NULL;
}

const char *script_push_file(const char *path)
{
	if (script_count == MAX_SCRIPTS)
		return "32 files are being read already, as when one names itself";

	/* Opening a pipe that has no writer would wait for ever. */
	int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (file < 0)
		return strerror(errno);
	fcntl(file, F_SETFL, 0);

	char *text = allocate(MAX_SCRIPT_SIZE + 1, 1);
	const char *error = read_script(file, text);

	close(file);
	if (error)
		free(text);
	else
		scripts[script_count++] = (struct script){ new_text("%s", path), text, text, 0 };
	return error;
}

void script_push_commands(const char *commands)
{
	scripts_end_commands();
	if (script_count == MAX_SCRIPTS) {
		tell("leaving out the breakpoint's commands, since %d files are being read already",
		     MAX_SCRIPTS);
		return;
	}

	char *text = new_text("%s", commands);

	scripts[script_count++] = (struct script){ NULL, text, text, 0 };
}

void scripts_end_commands(void)
{
	for (size_t i = 0; i < script_count; i++)
		if (!scripts[i].name)
			keep_scripts(i);
}

void scripts_abandon(void)
{
	keep_scripts(0);
}

enum origin line_origin(void)
{
	if (!script_count)
		return FROM_INPUT;
	return scripts[script_count - 1].name ? FROM_FILE : FROM_BREAKPOINT;
}

char *script_take_line(void)
{
	struct script *script = &scripts[script_count - 1];

	if (!script->rest) {
		keep_scripts(script_count - 1);
		return NULL;
	}
	script->line++;
	return new_text("%s", strsep(&script->rest, "\n"));
}

void tell_at_script_line(const char *message)
{
	if (line_origin() == FROM_FILE)
		tell("%s:%u: %s", escape(basename(scripts[script_count - 1].name)).text,
		     scripts[script_count - 1].line, message);
	else
		tell("%s", message);
}

void command_source(const char *text)
{
	char path[PATH_MAX];

	copy_name(path, text, strlen(text), "source");
	if (!strncmp(path, "~/", strlen("~/")) && getenv("HOME")) {
		char *whole = new_text("%s%s", getenv("HOME"), path + 1);

		snprintf(path, sizeof(path), "%s", whole);
		free(whole);
	}

	const char *error = script_push_file(path);

	if (error)
		refuse(CANNOT_READ_SCRIPT, escape(path).text, error);
}
