/* Finds a name in an executable, at a cost that hardly depends on how much it holds. */
#include "runtime/code/names.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/base/api.h"

static struct lock lock = LOCK_INIT(LOCK_NAMES); /* guards every executable's tree */

static int compare_places(const void *left, const void *right)
{
	const struct symbol_place *a = left, *b = right;

	if (a->agent != b->agent)
		return (uintptr_t)a->agent < (uintptr_t)b->agent ? -1 : 1;
	return strcmp(a->symbol->name, b->symbol->name);
}

static bool insert_place(struct names *names, struct symbol_place place)
{
	struct symbol_place *copy = malloc(sizeof(*copy));

	if (!copy)
		return false;
	*copy = place;
	if (tsearch(copy, &names->others, compare_places))
		return true;
	free(copy);
	return false;
}

static void delete_place(struct names *names, struct symbol_place place)
{
	struct symbol_place *copy = *(void **)tfind(&place, &names->others, compare_places);

	tdelete(&place, &names->others, compare_places);
	free(copy);
}

hsa_status_t names_add(struct names *names, struct symbol_place place)
{
	lock_acquire(&lock);
	bool is_added = insert_place(names, place);

	lock_release(&lock);
	return is_added ? HSA_STATUS_SUCCESS : fail_for_memory("define a variable");
}

hsa_status_t names_add_code(struct names *names, const struct loaded_code *code)
{
	const struct code_symbol *symbols = code->object->symbols;
	size_t count = code->object->symbol_count, added = 0;

	if (!names->first_code[code->agent->index]) {
		names->first_code[code->agent->index] = code;
		return HSA_STATUS_SUCCESS;
	}
	lock_acquire(&lock);
	while (added < count && insert_place(names, place_in_code(code, &symbols[added])))
		added++;
	for (size_t i = 0; added < count && i < added; i++)
		delete_place(names, place_in_code(code, &symbols[i]));
	lock_release(&lock);
	return added == count ? HSA_STATUS_SUCCESS : fail_for_memory("load a code object");
}

struct symbol_place names_find(const struct names *names, const struct agent *agent,
			       const char *name)
{
	const struct loaded_code *first =
		agent && agent->device ? names->first_code[agent->index] : NULL;
	const struct code_symbol *symbol = first ? code_object_find(first->object, name) : NULL;

	if (symbol)
		return place_in_code(first, symbol);

	struct symbol_place key = { &(struct code_symbol){ .name = name }, (struct agent *)agent,
				    0 };

	lock_acquire(&lock);
	struct symbol_place **node = tfind(&key, &names->others, compare_places);
	struct symbol_place found = node ? **node : (struct symbol_place){ 0 };

	lock_release(&lock);
	return found;
}

void names_clear(struct names *names)
{
	tdestroy(names->others, free);
	*names = (struct names){ 0 };
}
