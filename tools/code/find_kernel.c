/* Finds the kernel that a user means among those of a file. */
#include <ctype.h>
#include <hsalite/source.h>
#include <stdlib.h>
#include <string.h>

#include "loader/metadata.h"
#include "tools/code/code_file.h"
#include "tools/code/names.h"
#include "tools/command.h"

#define MAX_LISTED_KERNELS 40

struct candidate {
	const struct code_object *object;
	const struct code_symbol *symbol;
	char *name, *demangled;
};

/* With room for one more, which has no symbol and ends the list. */
static struct candidate *list_kernels(const struct code_file *file)
{
	size_t most = 1, count = 0;

	for (size_t i = 0; i < file->count; i++)
		most += file->objects[i]->symbol_count;

	struct candidate *kernels = allocate(most, sizeof(*kernels));

	for (size_t i = 0; i < file->count; i++)
		for (size_t j = 0; j < file->objects[i]->symbol_count; j++) {
			const struct code_symbol *symbol = &file->objects[i]->symbols[j];

			if (symbol->kind != CODE_SYMBOL_KERNEL)
				continue;

			char *name = linker_name(symbol);

			kernels[count++] = (struct candidate){ file->objects[i], symbol, name,
							       demangle(name) };
		}
	return kernels;
}

static bool is_meant(const struct candidate *kernel, const char *name)
{
	return kernel->demangled && name_fits(name, kernel->demangled);
}

static int compare_names(const void *first, const void *second)
{
	return strcmp(((const struct candidate *)first)->name,
		      ((const struct candidate *)second)->name);
}

/* Lists those that the name could mean, or for NULL all. A file for several GPUs has each once. */
_Noreturn static void quit_with_list(struct candidate *kernels, const char *name)
{
	size_t total = 0, count = 0;

	while (kernels[total].symbol)
		total++;
	qsort(kernels, total, sizeof(*kernels), compare_names);
	for (const struct candidate *kernel = kernels; kernel < kernels + total; kernel++) {
		bool is_repeated = kernel > kernels && compare_names(kernel - 1, kernel) == 0;

		if (is_repeated || (name && !is_meant(kernel, name)) ||
		    count++ >= MAX_LISTED_KERNELS)
			continue;
		fputs("  ", stderr);
		print_escaped(stderr, kernel->name);
		fputs(kernel->demangled ? ", which is " : "", stderr);
		print_escaped(stderr, kernel->demangled ? kernel->demangled : "");
		fputc('\n', stderr);
	}
	if (count > MAX_LISTED_KERNELS)
		fprintf(stderr, "  and %zu more, which `hsalite inspect` shows\n",
			count - MAX_LISTED_KERNELS);
	exit(EXIT_FAILED);
}

/* clang hides a C kernel unless it is told not to. Only the metadata then knows of it. */
static bool is_hidden_in(const struct code_object *object, const char *name)
{
	const struct metadata *metadata = metadata_parse(object, NULL);
	bool is_hidden = false;

	for (size_t i = 0; metadata && i < metadata->kernel_count; i++)
		is_hidden |= !strcmp(metadata->kernels[i].name, name);
	metadata_release(metadata);
	return is_hidden;
}

_Noreturn static void quit_without_kernel(const struct code_file *file, struct candidate *kernels,
					  const char *name)
{
	if (is_hidden_in(file->objects[0], name))
		quit(EXIT_FAILED,
		     "%s has a kernel %s but does not export it. Build its source with hsalite-cc, or with "
		     "-fvisibility=protected",
		     escape(file->path).text, escape(name).text);
	tell("%s has no kernel named %s. %s", escape(file->path).text, escape(name).text,
	     kernels->symbol ? "Its kernels:" : "It has no kernels at all");
	quit_with_list(kernels, NULL);
}

static const struct candidate *find_exact(const struct candidate *kernels, const char *name)
{
	for (const struct candidate *kernel = kernels; kernel->symbol; kernel++)
		if (!strcmp(kernel->name, name) || !strcmp(kernel->symbol->name, name))
			return kernel;
	return NULL;
}

/* Gives the first of the kernels with the linker's name that is meant. */
static const struct candidate *choose_name(const struct code_file *file, struct candidate *kernels,
					   const char *name)
{
	const struct candidate *found = find_exact(kernels, name);

	if (found)
		return found;
	for (const struct candidate *kernel = kernels; kernel->symbol; kernel++) {
		if (!is_meant(kernel, name) || (found && !strcmp(found->name, kernel->name)))
			continue;
		if (found) {
			tell("%s has more than one kernel named %s. Give one of these names in full:",
			     escape(file->path).text, escape(name).text);
			quit_with_list(kernels, name);
		}
		found = kernel;
	}
	if (!found)
		quit_without_kernel(file, kernels, name);
	return found;
}

/* Returns NULL after the last. */
static const struct candidate *next_namesake(const struct candidate *kernel)
{
	for (const struct candidate *next = kernel + 1; next->symbol; next++)
		if (!strcmp(next->name, kernel->name))
			return next;
	return NULL;
}

static void print_origin(const struct candidate *kernel)
{
	const struct code_object *object = kernel->object;
	hsalite_lines *lines;

	hsalite_lines_open(object->bytes, object->size, &lines);

	hsalite_line line =
		hsalite_lines_at(lines, object->link_address + kernel->symbol->entry_offset);

	fprintf(stderr, " for %s", target_name(&object->target).text);
	if (line.number) {
		fputs(", from ", stderr);
		print_escaped(stderr, line.path);
		fprintf(stderr, ":%u", line.number);
	}
	hsalite_lines_close(lines);
}

_Noreturn static void quit_with_namesakes(const struct code_file *file,
					  const struct candidate *first, const char *name)
{
	size_t number = 0;

	tell("cannot tell which kernel %s of %s is meant. Choose one by its number, which counts in "
	     "the order of linking:",
	     escape(name).text, escape(file->path).text);
	for (const struct candidate *kernel = first; kernel; kernel = next_namesake(kernel)) {
		fprintf(stderr, "  %s@%zu", escape(name).text, ++number);
		print_origin(kernel);
		fputc('\n', stderr);
	}
	exit(EXIT_FAILED);
}

/*
 * Source files may hold the same instance of a template, and the host's linker takes the first. Or
 * each may have a kernel of its own. The symbols look alike, but the mangling marks a static name
 * with an L, an unnamed namespace with _GLOBAL__N, and an unnamed type with $_.
 */
static bool may_differ_between_sources(const char *name)
{
	for (const char *at = name; (at = strchr(at, 'L')); at++)
		if (isdigit((unsigned char)at[1]))
			return true;
	return strncmp(name, "_Z", 2) != 0 || strstr(name, "_GLOBAL__N") || strstr(name, "$_");
}

/* Cuts "@N" off the name and returns N; or 0 if there is none. */
static uint64_t take_number(const struct candidate *kernels, char *name)
{
	char *mark = strrchr(name, '@');
	const char *digits = mark ? mark + 1 : "";
	uint64_t number;

	if (find_exact(kernels, name) || !mark || !read_number(&digits, &number) || *digits ||
	    !number)
		return 0;
	*mark = '\0';
	return number;
}

struct found_kernel code_file_find_kernel(const struct code_file *file, const char *word,
					  bool needs_one)
{
	struct candidate *kernels = list_kernels(file);
	char *name = new_text("%s", word);
	uint64_t number = take_number(kernels, name);
	const struct candidate *first = choose_name(file, kernels, name), *chosen = first;

	for (uint64_t i = 1; chosen && i < number; i++)
		chosen = next_namesake(chosen);
	if (!chosen || (needs_one && !number && next_namesake(first) &&
			may_differ_between_sources(first->name)))
		quit_with_namesakes(file, first, name);

	struct found_kernel found = { chosen->object, chosen->symbol, number != 0 };

	for (struct candidate *kernel = kernels; kernel->symbol; kernel++) {
		free(kernel->name);
		free(kernel->demangled);
	}
	free(kernels);
	free(name);
	return found;
}
