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

/* Looks among the program's symbols first, if the agent is optional. */
static hsa_status_t find_symbol(const char *caller, hsa_executable_t handle,
				const struct agent *agent, bool is_agent_optional, const char *name,
				hsa_executable_symbol_t *result)
{
	const struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE_FOR(caller, executable, EXECUTABLE, "executable");
	REQUIRE_FOR(caller, name, "symbol_name", NOT_NULL);
	REQUIRE_FOR(caller, result, "symbol", NOT_NULL);

	const struct code_symbol *symbol =
		is_agent_optional ? names_find(&executable->names, NULL, name).symbol : NULL;

	if (!symbol)
		symbol = names_find(&executable->names, agent, name).symbol;
	if (!symbol)
		return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
			    "the executable has no symbol %s for %s\nA kernel's symbol is its name "
			    "followed by .kd, and belongs to a GPU",
			    escape(name).text, agent ? agent->label : "the whole program");
	*result = symbol_handle(symbol);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
					       const hsa_agent_t *agent,
					       hsa_executable_symbol_t *symbol)
{
	REQUIRE_HANDLE(!agent || agent_from_handle(*agent), AGENT, "agent");
	return find_symbol(__func__, executable, agent ? agent_from_handle(*agent) : NULL, false,
			   symbol_name, symbol);
}

/* Modules went with HSAIL, so no symbol of a code object is in one. */
hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char *module_name,
				       const char *symbol_name, hsa_agent_t agent,
				       int32_t call_convention, hsa_executable_symbol_t *symbol)
{
	(void)call_convention;
	REQUIRE_HANDLE(executable_from_handle(executable), EXECUTABLE, "executable");
	if (module_name && module_name[0])
		return fail(HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
			    "the executable has no module %s\nPass NULL for the module",
			    escape(module_name).text);
	return find_symbol(__func__, executable, agent_from_handle(agent), true, symbol_name,
			   symbol);
}

typedef hsa_status_t symbol_callback(hsa_executable_t executable, hsa_executable_symbol_t symbol,
				     void *data);

struct symbol_iteration {
	hsa_executable_t executable;
	bool wants_all;
	const struct agent *agent; /* otherwise: whose symbols, or NULL for the program's */
	symbol_callback *callback;
	void *data;
};

/* The callback may destroy the executable, and another may then get its handle. */
static hsa_status_t iterate_symbols(const char *caller, const struct symbol_iteration *iteration)
{
	const struct executable *executable = executable_from_handle(iteration->executable);

	REQUIRE_HANDLE_FOR(caller, executable, EXECUTABLE, "executable");
	REQUIRE_FOR(caller, iteration->callback, "callback", NOT_NULL);
	for (const struct external_variable *each = executable->variables; each;
	     each = each->next) {
		hsa_executable_symbol_t symbol = symbol_handle(&each->symbol);

		if (iteration->wants_all || each->agent == iteration->agent)
			VISIT(iteration->callback(iteration->executable, symbol, iteration->data),
			      variable_of_symbol(symbol.handle) && each->executable == executable);
	}
	for (const struct loaded_code *code = executable->code; code; code = code->next) {
		bool is_wanted = iteration->wants_all || code->agent == iteration->agent;

		for (size_t i = 0; is_wanted && i < code->object->symbol_count; i++) {
			hsa_executable_symbol_t symbol = symbol_handle(&code->object->symbols[i]);

			VISIT(iteration->callback(iteration->executable, symbol, iteration->data),
			      code_of_symbol(symbol.handle) == code &&
				      code->executable == executable);
		}
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable, symbol_callback *callback,
					    void *data)
{
	return iterate_symbols(
		__func__, &(struct symbol_iteration){ executable, true, NULL, callback, data });
}

hsa_status_t hsa_executable_iterate_program_symbols(hsa_executable_t executable,
						    symbol_callback *callback, void *data)
{
	return iterate_symbols(
		__func__, &(struct symbol_iteration){ executable, false, NULL, callback, data });
}

struct agent_callback {
	hsa_status_t (*function)(hsa_executable_t executable, hsa_agent_t agent,
				 hsa_executable_symbol_t symbol, void *data);
	hsa_agent_t agent;
	void *data;
};

static hsa_status_t call_with_agent(hsa_executable_t executable, hsa_executable_symbol_t symbol,
				    void *data)
{
	const struct agent_callback *callback = data;

	return callback->function(executable, callback->agent, symbol, callback->data);
}

hsa_status_t hsa_executable_iterate_agent_symbols(
	hsa_executable_t executable, hsa_agent_t agent,
	hsa_status_t (*callback)(hsa_executable_t executable, hsa_agent_t agent,
				 hsa_executable_symbol_t symbol, void *data),
	void *data)
{
	struct symbol_iteration iteration = { executable, false, agent_from_handle(agent),
					      call_with_agent,
					      &(struct agent_callback){ callback, agent, data } };

	REQUIRE_HANDLE(executable_from_handle(executable), EXECUTABLE, "executable");
	REQUIRE_HANDLE(iteration.agent, AGENT, "agent");
	REQUIRE_POINTER(callback);
	return iterate_symbols(__func__, &iteration);
}

/* HIP 5 and 6 ask a kernel whether it is constant, so such a mix-up is nothing to warn of. */
static hsa_status_t refuse_for_kind(const char *caller, unsigned attribute)
{
	if (attribute < HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION ||
	    attribute > HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK)
		return refuse_attribute(caller, attribute);
	return refuse_attribute_of_others(caller, attribute);
}

static hsa_status_t kernel_get_info(const char *caller, const struct code_symbol *kernel,
				    unsigned attribute, void *value)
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
		return refuse_for_kind(caller, attribute);
	}
}

static hsa_status_t variable_get_info(const char *caller, const struct code_symbol *variable,
				      unsigned attribute, void *value)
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
		return refuse_for_kind(caller, attribute);
	}
}

hsa_status_t symbol_get_info(const char *caller, const struct code_symbol *symbol,
			     unsigned attribute, void *value)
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
		return is_kernel ? kernel_get_info(caller, symbol, attribute, value)
				 : variable_get_info(caller, symbol, attribute, value);
	}
}

static struct symbol_place place_of_symbol(hsa_executable_symbol_t handle)
{
	const struct code_symbol *symbol = (const struct code_symbol *)handle.handle;
	const struct loaded_code *code = code_of_symbol(handle.handle);

	if (code)
		return place_in_code(code, symbol);

	const struct external_variable *variable = variable_of_symbol(handle.handle);

	if (variable)
		return (struct symbol_place){ symbol, variable->agent,
					      (uintptr_t)variable->address };
	return (struct symbol_place){ 0 };
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
					    hsa_executable_symbol_info_t attribute, void *value)
{
	struct symbol_place place = place_of_symbol(handle);

	REQUIRE_HANDLE(place.symbol, EXECUTABLE_SYMBOL, "executable_symbol");
	REQUIRE_POINTER(value);
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT ||
	    attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS)
		return ANSWER(value, uint64_t, place.address);
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_AGENT)
		return ANSWER(value, uint64_t, agent_handle(place.agent).handle);
	if (attribute == HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION && !place.agent)
		return ANSWER(value, uint32_t, HSA_VARIABLE_ALLOCATION_PROGRAM);
	return symbol_get_info(__func__, place.symbol, attribute, value);
}
