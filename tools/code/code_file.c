/* Opens the code objects in a file. */
#include "tools/code/code_file.h"

#include <stdlib.h>

#include "tools/code/names.h"
#include "tools/command.h"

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
	names_screen(file->objects, file->count);
}

void code_file_close(struct code_file *file)
{
	for (size_t i = 0; i < file->count; i++)
		code_object_close(file->objects[i]);
	free(file->objects);
	expansions_free(&file->expansions);
	close_view(file->bytes);
}
