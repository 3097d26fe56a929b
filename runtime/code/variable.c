/* Keeps the variables of all executables, by handle and by name. */
#include "runtime/code/variable.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/base/api.h"

static struct registry handles = REGISTRY_INIT;
static struct lock lock = LOCK_INIT(LOCK_VARIABLES);
static void *by_name;

static int compare_names(const void *left, const void *right)
{
	const struct external_variable *a = left, *b = right;

	if (a->executable != b->executable)
		return (uintptr_t)a->executable < (uintptr_t)b->executable ? -1 : 1;
	if (a->agent != b->agent)
		return (uintptr_t)a->agent < (uintptr_t)b->agent ? -1 : 1;
	return strcmp(a->symbol.name, b->symbol.name);
}

hsa_status_t variable_create(const struct external_variable *model,
			     struct external_variable **result)
{
	size_t name_size = strlen(model->symbol.name) + 1;
	struct external_variable *variable = malloc(sizeof(*variable) + name_size);

	if (!variable)
		return fail_for_memory("define a variable");
	*variable = *model;
	variable->symbol.name = memcpy(variable + 1, model->symbol.name, name_size);
	variable->symbol.name_length = (uint32_t)name_size - 1;
	lock_acquire(&lock);
	bool is_listed = tsearch(variable, &by_name, compare_names);

	lock_release(&lock);
	if (!is_listed || !registry_add(&handles, &variable->handle, &variable->symbol, 1)) {
		variable_destroy(variable);
		return fail_for_memory("define a variable");
	}
	*result = variable;
	return HSA_STATUS_SUCCESS;
}

void variable_destroy(struct external_variable *variable)
{
	registry_remove(&handles, &variable->handle);
	lock_acquire(&lock);
	tdelete(variable, &by_name, compare_names);
	lock_release(&lock);
	free(variable);
}

const struct external_variable *variable_of_symbol(uint64_t symbol_handle)
{
	return registry_find(&handles, symbol_handle);
}

const struct external_variable *variable_find(const struct executable *executable,
					      const struct agent *agent, const char *name)
{
	struct external_variable key = { .executable = executable,
					 .agent = (struct agent *)agent,
					 .symbol.name = name };

	lock_acquire(&lock);
	struct external_variable **node = tfind(&key, &by_name, compare_names);
	const struct external_variable *found = node ? *node : NULL;

	lock_release(&lock);
	return found;
}
