/* Opens the code objects in a file, and finds a kernel among them. */
#include "tools/code/code_file.h"

#include <stdlib.h>
#include <string.h>

#include "loader/metadata.h"
#include "tools/code/names.h"
#include "tools/command.h"
#include "tools/inspect/inspect.h"

#define MAX_LISTED_KERNELS 40

void code_file_refuse(const struct code_file *file, const struct loader_error *error)
{
	quit(EXIT_FAILED, "cannot load %s: %s", escape(file->path).text, error->message);
}

/* Each entry is opened, so many that share their bytes would multiply the work. */
static void check_entries_apart(const struct code_file *file, const struct bundle_list *list)
{
	uint64_t room = file->bytes.size + file->expansions.total_size;

	for (size_t i = 0; i < list->count; room -= list->entries[i++].code.size)
		if (list->entries[i].code.size > room)
			quit(EXIT_FAILED,
			     "cannot load %s: the entries of its offload bundle overlap. Build or copy "
			     "it again",
			     escape(file->path).text);
}

/* All functions count, as the debugger demangles those too. */
static void check_names(const struct code_file *file)
{
	char **suspects = NULL;
	size_t total = 0, count;

	for (size_t i = 0; i < file->count; i++) {
		struct function *functions = list_functions(file->objects[i], &count);

		suspects = resize(suspects, total + count, sizeof(*suspects));
		for (size_t j = 0; j < count; j++)
			if (name_may_explode(functions[j].name))
				suspects[total++] = functions[j].name;
			else
				free(functions[j].name);
		free(functions);
	}
	if (total && !names_can_be_demangled(suspects, total))
		quit(EXIT_FAILED,
		     "cannot load %s: a C++ name in it would grow without end when demangled. Give "
		     "that function a plain name with extern \"C\"",
		     escape(file->path).text);
	while (total)
		free(suspects[--total]);
	free(suspects);
}

void code_file_open(struct code_file *file, const char *path, const struct target_id *gpu)
{
	const struct size_limit limit = {
		BUNDLE_MAX_FILE_SIZE,
		"which is the limit for a file of GPU code. Build it for fewer targets"
	};

	*file = (struct code_file){ path, .bytes = view_whole_file(path, limit) };

	struct span whole = { file->bytes.data, file->bytes.size };
	struct loader_error error;
	struct bundle_list list;

	if (!bundle_list_read(&list, whole, expand_bundle, &file->expansions, &error) ||
	    (gpu && !bundle_list_choose(&list, gpu, &error)))
		code_file_refuse(file, &error);
	check_entries_apart(file, &list);
	file->is_bundled = list.count;
	file->count = file->is_bundled ? list.count : 1;
	file->objects = allocate(file->count, sizeof(const struct code_object *));
	for (size_t i = 0; i < file->count; i++) {
		struct span code = file->is_bundled ? list.entries[i].code : whole;
		const struct code_object *object = code_object_open(code.bytes, code.size, &error);

		file->objects[i] = object;
		if (!object || (gpu && !target_runs_on(&object->target, gpu, &error)))
			code_file_refuse(file, &error);
	}
	free(list.entries);
	check_names(file);
}

void code_file_close(struct code_file *file)
{
	for (size_t i = 0; i < file->count; i++)
		code_object_close(file->objects[i]);
	free(file->objects);
	expansions_free(&file->expansions);
	close_view(file->bytes);
}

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

/* Several source files may hold the same instance of a template. That is no ambiguity. */
static const struct candidate *choose(const struct code_file *file, struct candidate *kernels,
				      const char *name)
{
	const struct candidate *found = NULL;

	for (const struct candidate *kernel = kernels; kernel->symbol; kernel++)
		if (!strcmp(kernel->name, name) || !strcmp(kernel->symbol->name, name))
			return kernel;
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

const struct code_symbol *code_file_find_kernel(const struct code_file *file, const char *name,
						const struct code_object **object)
{
	struct candidate *kernels = list_kernels(file);
	struct candidate found = *choose(file, kernels, name);

	for (struct candidate *kernel = kernels; kernel->symbol; kernel++) {
		free(kernel->name);
		free(kernel->demangled);
	}
	free(kernels);
	*object = found.object;
	return found.symbol;
}
