/*
 * A file of GPU code as users have it: a code object, an offload bundle, compressed or not, or a
 * HIP program or library. A failure ends the command with a message. For the main thread.
 */
#ifndef HSALITE_TOOLS_CODE_CODE_FILE_H
#define HSALITE_TOOLS_CODE_CODE_FILE_H

#include "loader/code_object.h"
#include "tools/code/decompress.h"
#include "tools/files.h"

struct code_file {
	const char *path;
	bool is_bundled;
	const struct code_object **objects;
	size_t count;

	struct bytes bytes;
	struct expansions expansions;
};

/* Opens the code objects that suit a GPU best, one per bundle; for NULL, all that there are. */
void code_file_open(struct code_file *file, const char *path, const struct target_id *gpu);
void code_file_close(struct code_file *file);

_Noreturn void code_file_refuse(const struct code_file *file, const struct loader_error *error);

struct found_kernel {
	const struct code_object *object;
	const struct code_symbol *symbol;
	bool is_numbered;
};

/*
 * Finds a kernel by its linker's name, with or without ".kd", or by its C++ name. "@N" after that
 * picks one of several with the same linker's name. Without it they are refused if the caller needs
 * one, and otherwise it gets the first.
 */
struct found_kernel code_file_find_kernel(const struct code_file *file, const char *word,
					  bool needs_one);

#endif
