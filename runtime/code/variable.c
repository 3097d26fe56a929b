/* Keeps the variables of all executables, by handle. */
#include "runtime/code/variable.h"

#include <stdlib.h>

#include "runtime/base/api.h"

static struct registry handles = REGISTRY_INIT;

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
	if (!registry_add(&handles, &variable->handle, &variable->symbol, 1)) {
		variable_destroy(variable);
		return fail_for_memory("define a variable");
	}
	*result = variable;
	return HSA_STATUS_SUCCESS;
}

void variable_destroy(struct external_variable *variable)
{
	registry_remove(&handles, &variable->handle);
	free(variable);
}

const struct external_variable *variable_of_symbol(uint64_t symbol_handle)
{
	return registry_find(&handles, symbol_handle);
}
