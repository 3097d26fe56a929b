/* Demangles C++ names, with libstdc++ if the machine has it, and matches parts of them. */
#include "tools/code/names.h"

#include <dlfcn.h>
#include <string.h>

#include "tools/command.h"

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
	return cxa_demangle ? cxa_demangle(name, NULL, NULL, NULL) : NULL;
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
