/* Demangles C++ names, with libstdc++ if the machine has it, and matches parts of them. */
#include "tools/code/names.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/command.h"

#define HARMLESS_REFERENCES 12
#define MOST_DEMANGLED_BYTES (1 << 20)
#define MOST_MICROSECONDS_PER_NAME 200000 /* of CPU time, in which tens of megabytes come out */

char *linker_name(const struct code_symbol *kernel)
{
	return new_text("%.*s", (int)(kernel->name_length - strlen(".kd")), kernel->name);
}

char *demangle(const char *name)
{
	static char *(*cxa_demangle)(const char *name, char *buffer, size_t *size, int *status);
	static bool has_looked;

	if (strncmp(name, "_Z", 2) != 0)
		return NULL;
	if (!has_looked) {
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

		cxa_demangle = library ? dlsym(library, "__cxa_demangle") : NULL;
		has_looked = true;
	}

	char *demangled = cxa_demangle ? cxa_demangle(name, NULL, NULL, NULL) : NULL;

	if (demangled && strlen(demangled) > MOST_DEMANGLED_BYTES) {
		free(demangled);
		return NULL;
	}
	return demangled;
}

/* A reference to an earlier part of the name ends in "_", and can double the whole. */
bool name_may_explode(const char *name)
{
	size_t references = 0;

	for (const char *at = name; (at = strchr(at, '_')); at++)
		references++;
	return references > HARMLESS_REFERENCES && !strncmp(name, "_Z", 2);
}

/* The demangler cannot be stopped, but a child process can. */
bool names_can_be_demangled(char *const *names, size_t count)
{
	const struct itimerval limit = { .it_value.tv_usec = MOST_MICROSECONDS_PER_NAME };
	int status = 0;

	free(demangle("_Z"));	  /* loads the library, which a child of several threads must not */
	signal(SIGCHLD, SIG_DFL); /* were it ignored, the status would be thrown away */

	pid_t child = fork();

	if (child == 0) {
		for (size_t i = 0; i < count; i++) {
			setitimer(ITIMER_VIRTUAL, &limit, NULL);
			free(demangle(names[i]));
		}
		_exit(EXIT_DONE);
	}
	while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
		continue;
	return status == 0;
}

static bool is_bracket(char c, const char *brackets)
{
	return c && strchr(brackets, c);
}

/* Whether the text goes on like the name, up to a point at which a name may end. */
static bool fits_at(const char *name, const char *text)
{
	for (;; name++, text++) {
		name += strspn(name, " ");
		text += strspn(text, " ");
		if (!*name)
			break;
		if (*name != *text)
			return false;
	}
	return !*text || is_bracket(*text, "<(");
}

bool name_fits(const char *name, const char *demangled)
{
	int depth = 0;

	for (const char *at = demangled; *name && *at; at++) {
		bool starts_word = at == demangled || at[-1] == ' ' || at[-1] == ':';

		if (depth == 0 && starts_word && fits_at(name, at))
			return true;
		depth += is_bracket(*at, "<(") - is_bracket(*at, ">)");
	}
	return false;
}
