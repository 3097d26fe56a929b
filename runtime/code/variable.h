/* Variables that the program defines for an executable's code. Any thread may call anything. */
#ifndef HSALITE_RUNTIME_CODE_VARIABLE_H
#define HSALITE_RUNTIME_CODE_VARIABLE_H

#include "loader/code_object.h"
#include "runtime/agent/agent.h"
#include "runtime/base/registry.h"

struct external_variable {
	struct range handle; /* of the symbol */
	struct external_variable *_Atomic next;
	const struct executable *executable;
	struct agent *agent; /* NULL if all agents share it */
	void *address;
	struct code_symbol symbol;
};

/* Copies the model and its name. */
hsa_status_t variable_create(const struct external_variable *model,
			     struct external_variable **variable);
void variable_destroy(struct external_variable *variable);

/* Returns NULL if there is none. */
const struct external_variable *variable_of_symbol(uint64_t symbol_handle);

#endif
