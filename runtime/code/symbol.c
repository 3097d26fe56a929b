/* Finds the symbols of an executable, and answers questions about them. */
#include "runtime/base/api.h"
#include "runtime/code/executable.h"

/* HSA's minimum. The true figure is in the metadata, and is seldom more. */
#define KERNARG_ALIGNMENT 16
/* Two attributes that ROCr has and its headers do not (core/inc/amd_hsa_loader.hpp). */
enum {
	KERNEL_OBJECT_SIZE = 100,
	KERNEL_OBJECT_ALIGNMENT = 101
};

static hsa_executable_symbol_t symbol_handle(const struct code_symbol *symbol)
{
	return (hsa_executable_symbol_t){ (uintptr_t)symbol };
}

static hsa_status_t find(hsa_executable_t handle, const struct agent *agent, const char *name,
			 hsa_executable_symbol_t *result)
{
	const struct executable *executable = executable_from_handle(handle);
	const struct part *part;

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE(name != NULL && result != NULL);

	const struct code_symbol *symbol = executable_find(executable, agent, name, &part);

	if (!symbol)
		return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
			    "the executable has no symbol %s for %s. A kernel's symbol is its name "
			    "followed by .kd, and belongs to a GPU",
			    escape(name).text, agent ? agent->label : "the whole program");
	*result = symbol_handle(symbol);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
					       const hsa_agent_t *agent,
					       hsa_executable_symbol_t *symbol)
{
	REQUIRE_HANDLE(!agent || agent_from_handle(*agent), AGENT);
	return find(executable, agent ? agent_from_handle(*agent) : NULL, symbol_name, symbol);
}

/* Modules went with HSAIL, so no symbol of a code object is in one. */
hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char *module_name,
				       const char *symbol_name, hsa_agent_t agent,
				       int32_t call_convention, hsa_executable_symbol_t *symbol)
{
	(void)call_convention;
	REQUIRE_HANDLE(executable_from_handle(executable), EXECUTABLE);
	if (module_name && module_name[0])
		return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
			    "the executable has no module %s. Pass NULL for the module",
			    escape(module_name).text);
	if (find(executable, NULL, symbol_name, symbol) == HSA_STATUS_SUCCESS)
		return HSA_STATUS_SUCCESS;
	return find(executable, agent_from_handle(agent), symbol_name, symbol);
}

typedef hsa_status_t symbol_callback(hsa_executable_t executable, hsa_executable_symbol_t symbol,
				     void *data);

static hsa_status_t iterate(hsa_executable_t handle, bool wants_all, symbol_callback *callback,
			    void *data)
{
	const struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE(callback != NULL);
	for (const struct part *part = executable->parts; part; part = part->next)
		for (size_t i = 0; (wants_all || !part->agent) && i < part->symbol_count; i++)
			VISIT(callback(handle, symbol_handle(&part->symbols[i]), data),
			      executable_has(handle, part));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable, symbol_callback *callback,
					    void *data)
{
	return iterate(executable, true, callback, data);
}

hsa_status_t hsa_executable_iterate_program_symbols(hsa_executable_t executable,
						    symbol_callback *callback, void *data)
{
	return iterate(executable, false, callback, data);
}

hsa_status_t hsa_executable_iterate_agent_symbols(
	hsa_executable_t handle, hsa_agent_t agent,
	hsa_status_t (*callback)(hsa_executable_t executable, hsa_agent_t agent,
				 hsa_executable_symbol_t symbol, void *data),
	void *data)
{
	const struct executable *executable = executable_from_handle(handle);
	const struct agent *owner = agent_from_handle(agent);

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE_HANDLE(owner, AGENT);
	REQUIRE(callback != NULL);
	for (const struct part *part = executable->parts; part; part = part->next)
		for (size_t i = 0; part->agent == owner && i < part->symbol_count; i++)
			VISIT(callback(handle, agent, symbol_handle(&part->symbols[i]), data),
			      executable_has(handle, part));
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t kernel_get_info(const struct code_symbol *kernel, unsigned attribute,
				    void *value)
{
	switch (attribute) {
	case HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
		return ANSWER(value, uint32_t, kernel->kernarg_size);
	case HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
		return ANSWER(value, uint32_t, KERNARG_ALIGNMENT);
	case HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
		return ANSWER(value, uint32_t, kernel->group_segment_size);
	case HSA_CODE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
		return ANSWER(value, uint32_t, kernel->private_segment_size);
	case HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
		return ANSWER(value, bool, kernel->uses_dynamic_stack);
	case HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE:
		return ANSWER(value, uint32_t, kernel->wavefront_size);
	case KERNEL_OBJECT_SIZE:
		return ANSWER(value, uint32_t, (uint32_t)kernel->size);
	case KERNEL_OBJECT_ALIGNMENT:
		return ANSWER(value, uint32_t, KERNEL_DESCRIPTOR_ALIGNMENT);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

static hsa_status_t variable_get_info(const struct code_symbol *variable, unsigned attribute,
				      void *value)
{
	switch (attribute) {
	case HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION:
		return ANSWER(value, uint32_t, HSA_VARIABLE_ALLOCATION_AGENT);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_SEGMENT:
		return ANSWER(value, uint32_t,
			      variable->is_const ? HSA_VARIABLE_SEGMENT_READONLY
						 : HSA_VARIABLE_SEGMENT_GLOBAL);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_ALIGNMENT:
		return ANSWER(value, uint32_t, variable->alignment);
	case HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE:
		return ANSWER(value, uint32_t, (uint32_t)min(variable->size, UINT32_MAX));
	case HSA_CODE_SYMBOL_INFO_VARIABLE_IS_CONST:
		return ANSWER(value, bool, variable->is_const);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

hsa_status_t symbol_get_info(const struct code_symbol *symbol, unsigned attribute, void *value)
{
	bool is_kernel = symbol->kind == CODE_SYMBOL_KERNEL;

	switch (attribute) {
	case HSA_CODE_SYMBOL_INFO_TYPE:
		return ANSWER(value, uint32_t,
			      is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
	case HSA_CODE_SYMBOL_INFO_NAME_LENGTH:
		return ANSWER(value, uint32_t, symbol->name_length);
	case HSA_CODE_SYMBOL_INFO_NAME: /* without a terminator */
		return answer_bytes(value, symbol->name, symbol->name_length);
	case HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH:
	case HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION:
		return ANSWER(value, uint32_t, 0);
	case HSA_CODE_SYMBOL_INFO_MODULE_NAME:
		return HSA_STATUS_SUCCESS;
	case HSA_CODE_SYMBOL_INFO_LINKAGE:
		return ANSWER(value, uint32_t,
			      symbol->is_weak ? HSA_SYMBOL_LINKAGE_MODULE
					      : HSA_SYMBOL_LINKAGE_PROGRAM);
	case HSA_CODE_SYMBOL_INFO_IS_DEFINITION:
		return ANSWER(value, bool, true);
	default:
		return is_kernel ? kernel_get_info(symbol, attribute, value)
				 : variable_get_info(symbol, attribute, value);
	}
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
					    hsa_executable_symbol_info_t attribute, void *value)
{
	const struct code_symbol *symbol = (const struct code_symbol *)handle.handle;
	const struct part *part = part_of_symbol(handle.handle);

	REQUIRE_HANDLE(part, EXECUTABLE_SYMBOL);
	REQUIRE(value != NULL);
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT ||
	    attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
		return ANSWER(value, uint64_t, (uintptr_t)part->base + symbol->offset);
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_AGENT)
		return ANSWER(value, uint64_t, agent_handle(part->agent).handle);
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION && !part->agent)
		return ANSWER(value, uint32_t, HSA_VARIABLE_ALLOCATION_PROGRAM);
	return symbol_get_info(symbol, attribute, value);
}
