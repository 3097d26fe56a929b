/*
 * The functions of a code object, exported or local, by address and by name. Only debuggers and
 * reports ask, so the index is not made with the object. It never changes, and any thread may use
 * it until the object is closed.
 */
#ifndef HSALITE_LOADER_FUNCTIONS_H
#define HSALITE_LOADER_FUNCTIONS_H

#include "loader/code_object.h"

struct code_function {
	const char *name;      /* not escaped; it points into the object's bytes */
	uint64_t offset, size; /* as the file has them, unchecked */
};

struct function_index {
	struct code_function *all; /* in the file's order */
	size_t count;
	const struct code_function **by_name, **by_offset; /* each without those that others hide */
	size_t name_count, offset_count;
};

/* Returns NULL if the host is out of memory. */
struct function_index *function_index_create(const struct code_object *object);
/* Takes NULL too. */
void function_index_destroy(struct function_index *index);

/* These return NULL if there is none. Of two with one name or one range, they give the first. */
const struct code_function *function_index_find(const struct function_index *index,
						const char *name);
const struct code_function *function_index_at(const struct function_index *index, uint64_t offset);

#endif
