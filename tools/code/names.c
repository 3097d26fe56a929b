/* Demangles C++ names, with libstdc++ if the machine has it. */
#include "tools/code/names.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/command.h"
#include "tools/inspect/inspect.h"

#define HARMLESS_REFERENCES 12
#define MOST_DEMANGLED_BYTES (1 << 20)
#define MOST_MICROSECONDS_PER_NAME 200000 /* of CPU time, in which tens of megabytes come out */
#define MOST_FAILED_TRIALS 10		  /* after which the untried names stay mangled too */

char *linker_name(const struct code_symbol *kernel)
{
	return new_text("%.*s", (int)(kernel->name_length - strlen(".kd")), kernel->name);
}

/* The names that stay mangled, sorted. */
static char **costly_names;
static size_t costly_count;

static int compare_texts(const void *first, const void *second)
{
	return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool is_costly(const char *name)
{
	return costly_count &&
	       bsearch(&name, costly_names, costly_count, sizeof(*costly_names), compare_texts);
}

char *demangle(const char *name)
{
	static char *(*cxa_demangle)(const char *name, char *buffer, size_t *size, int *status);
	static bool has_looked;

	if (strncmp(name, "_Z", 2) != 0 || is_costly(name))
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
static bool may_explode(const char *name)
{
	size_t references = 0;

	for (const char *at = name; (at = strchr(at, '_')); at++)
		references++;
	return references > HARMLESS_REFERENCES && !strncmp(name, "_Z", 2);
}

/*
 * Returns how many of the names, from the first on, were demangled in time. The demangler has no
 * limit of its own and cannot be stopped, but a child process can.
 */
static size_t try_names(char *const *names, size_t count)
{
	const struct itimerval limit = { .it_value.tv_usec = MOST_MICROSECONDS_PER_NAME };
	volatile size_t *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (shared == MAP_FAILED)
		return 0;
	free(demangle("_Z")); /* loads the library, which a child of several threads must not */

	pid_t child = fork();

	if (child == 0) {
		sigset_t none;

		sigemptyset(&none);
		sigprocmask(SIG_SETMASK, &none, NULL);
		signal(SIGVTALRM, SIG_DFL);
		for (size_t i = 0; i < count; *shared = ++i) {
			setitimer(ITIMER_VIRTUAL, &limit, NULL);
			free(demangle(names[i]));
		}
		_exit(EXIT_DONE);
	}
	while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
		continue;

	size_t passed = *shared;

	munmap((void *)shared, sizeof(*shared));
	return passed;
}

/* All functions count, as the debugger demangles those too. The caller frees names and array. */
static char **list_suspects(const struct code_object *const *objects, size_t object_count,
			    size_t *total)
{
	char **suspects = NULL;
	size_t count;

	*total = 0;
	for (size_t i = 0; i < object_count; i++) {
		struct function *functions = list_functions(objects[i], &count);

		suspects = resize(suspects, *total + count, sizeof(*suspects));
		for (size_t j = 0; j < count; j++)
			if (may_explode(functions[j].name))
				suspects[(*total)++] = functions[j].name;
			else
				free(functions[j].name);
		free(functions);
	}
	return suspects;
}

void names_screen(const struct code_object *const *objects, size_t object_count)
{
	size_t total, failed = 0;
	char **suspects = list_suspects(objects, object_count, &total);

	/* The names that fail gather at the start of the array. */
	for (size_t at = 0; at < total;) {
		size_t passed =
			failed < MOST_FAILED_TRIALS ? try_names(suspects + at, total - at) : 0;

		for (; passed > 0; passed--)
			free(suspects[at++]);
		if (at < total)
			suspects[failed++] = suspects[at++];
	}
	if (failed) {
		costly_names = resize(costly_names, costly_count + failed, sizeof(*costly_names));
		memcpy(costly_names + costly_count, suspects, failed * sizeof(*suspects));
		costly_count += failed;
		qsort(costly_names, costly_count, sizeof(*costly_names), compare_texts);
	}
	free(suspects);
}
