/* HSA 1.0's code objects, which came before readers. GCC's and LLVM 19's OpenMP still use them. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/agent/isa.h"
#include "runtime/base/api.h"
#include "runtime/code/executable.h"

struct legacy_object {
	struct range handle;
	struct range symbol_handles;
	struct reader *reader;
	const struct code_object *object;
};

static struct registry objects = REGISTRY_INIT;
static struct registry symbol_tables = REGISTRY_INIT;

static void legacy_destroy(struct legacy_object *legacy)
{
	registry_remove(&objects, &legacy->handle);
	registry_remove(&symbol_tables, &legacy->symbol_handles);
	code_object_close(legacy->object);
	reader_release(legacy->reader);
	free(legacy);
}

static hsa_status_t open_object(struct legacy_object *legacy, const void *bytes, size_t size)
{
	struct loader_error error;

	TRY(reader_from_memory(bytes, size, &legacy->reader));

	const struct code_object *object = code_object_open(legacy->reader->bytes, size, &error);

	if (!object)
		return fail_to_load(legacy->reader->name.text, &error);
	legacy->object = object;
	if (!registry_add(&objects, &legacy->handle, legacy, 1) ||
	    (object->symbol_count &&
	     !registry_add(&symbol_tables, &legacy->symbol_handles, object->symbols,
			   object->symbol_count * sizeof(*object->symbols))))
		return fail_for_memory("read a code object");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_deserialize(void *serialized_code_object,
					 size_t serialized_code_object_size, const char *options,
					 hsa_code_object_t *code_object)
{
	(void)options;
	REQUIRE_INIT();
	REQUIRE_POINTER(serialized_code_object);
	REQUIRE(serialized_code_object_size > 0, "serialized_code_object_size", NOT_ZERO);
	REQUIRE_POINTER(code_object);

	struct legacy_object *legacy = calloc(1, sizeof(*legacy));

	if (!legacy)
		return fail_for_memory("read a code object");

	hsa_status_t status =
		open_object(legacy, serialized_code_object, serialized_code_object_size);

	if (status == HSA_STATUS_SUCCESS)
		code_object->handle = (uintptr_t)legacy;
	else
		legacy_destroy(legacy);
	return status;
}

hsa_status_t hsa_code_object_serialize(
	hsa_code_object_t code_object,
	hsa_status_t (*alloc_callback)(size_t size, hsa_callback_data_t data, void **address),
	hsa_callback_data_t callback_data, const char *options, void **serialized_code_object,
	size_t *serialized_code_object_size)
{
	const struct legacy_object *legacy = registry_find(&objects, code_object.handle);

	(void)options;
	REQUIRE_HANDLE(legacy, CODE_OBJECT, "code_object");
	REQUIRE_POINTER(alloc_callback);
	REQUIRE_POINTER(serialized_code_object);
	REQUIRE_POINTER(serialized_code_object_size);

	size_t size = *serialized_code_object_size = legacy->reader->size;

	TRY(alloc_callback(size, callback_data, serialized_code_object));
	/* The callback may have destroyed it. */
	REQUIRE_HANDLE(registry_find(&objects, code_object.handle) && legacy->reader->size == size,
		       CODE_OBJECT, "code_object");
	return answer_bytes(*serialized_code_object, legacy->reader->bytes, size);
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object)
{
	struct legacy_object *legacy = registry_find(&objects, code_object.handle);

	REQUIRE_HANDLE(legacy, CODE_OBJECT, "code_object");
	legacy_destroy(legacy);
	return HSA_STATUS_SUCCESS;
}

void code_objects_destroy_all(void)
{
	for (struct legacy_object *legacy; (legacy = registry_any(&objects));)
		legacy_destroy(legacy);
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t handle, hsa_agent_t agent,
					     hsa_code_object_t code_object, const char *options)
{
	const struct legacy_object *legacy = registry_find(&objects, code_object.handle);
	struct executable *executable = executable_from_handle(handle);
	struct loaded_code *code;

	(void)options;
	REQUIRE_HANDLE(executable, EXECUTABLE, "executable");
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	REQUIRE_HANDLE(legacy, CODE_OBJECT, "code_object");
	return executable_load(executable, agent_from_handle(agent), legacy->reader, &code);
}

hsa_status_t hsa_code_object_get_info(hsa_code_object_t code_object,
				      hsa_code_object_info_t attribute, void *value)
{
	const struct legacy_object *legacy = registry_find(&objects, code_object.handle);
	char version[64] = "";

	REQUIRE_HANDLE(legacy, CODE_OBJECT, "code_object");
	REQUIRE_POINTER(value);
	switch (attribute) {
	case HSA_CODE_OBJECT_INFO_VERSION:
		snprintf(version, sizeof(version), "%u.0", legacy->object->version);
		return answer_bytes(value, version, sizeof(version));
	case HSA_CODE_OBJECT_INFO_TYPE:
		return ANSWER(value, uint32_t, HSA_CODE_OBJECT_TYPE_PROGRAM);
	case HSA_CODE_OBJECT_INFO_ISA:
		return isa_of_target(&legacy->object->target, value);
	case HSA_CODE_OBJECT_INFO_MACHINE_MODEL:
		return ANSWER(value, uint32_t, HSA_MACHINE_MODEL_LARGE);
	case HSA_CODE_OBJECT_INFO_PROFILE:
		return ANSWER(value, uint32_t, HSA_PROFILE_BASE);
	case HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
		return ANSWER(value, uint32_t, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

static hsa_status_t find_code_symbol(const char *caller, hsa_code_object_t code_object,
				     const char *module_name, const char *symbol_name,
				     hsa_code_symbol_t *symbol)
{
	const struct legacy_object *legacy = registry_find(&objects, code_object.handle);

	REQUIRE_HANDLE_FOR(caller, legacy, CODE_OBJECT, "code_object");
	REQUIRE_FOR(caller, symbol_name, "symbol_name", NOT_NULL);
	REQUIRE_FOR(caller, symbol, "symbol", NOT_NULL);

	const struct code_symbol *found = code_object_find(legacy->object, symbol_name);

	if (!found || (module_name && module_name[0]))
		return fail(
			HSA_STATUS_ERROR_INVALID_SYMBOL_NAME,
			"the code object has no symbol %s\nA kernel's symbol is its name followed by "
			".kd, and is in no module",
			escape(symbol_name).text);
	symbol->handle = (uintptr_t)found;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_get_symbol_from_name(hsa_code_object_t code_object,
						  const char *module_name, const char *symbol_name,
						  hsa_code_symbol_t *symbol)
{
	return find_code_symbol(__func__, code_object, module_name, symbol_name, symbol);
}

hsa_status_t hsa_code_object_get_symbol(hsa_code_object_t code_object, const char *symbol_name,
					hsa_code_symbol_t *symbol)
{
	return find_code_symbol(__func__, code_object, NULL, symbol_name, symbol);
}

hsa_status_t hsa_code_object_iterate_symbols(hsa_code_object_t code_object,
					     hsa_status_t (*callback)(hsa_code_object_t code_object,
								      hsa_code_symbol_t symbol,
								      void *data),
					     void *data)
{
	const struct legacy_object *legacy = registry_find(&objects, code_object.handle);

	REQUIRE_HANDLE(legacy, CODE_OBJECT, "code_object");
	REQUIRE_POINTER(callback);
	for (size_t i = 0; i < legacy->object->symbol_count; i++)
		VISIT(callback(code_object,
			       (hsa_code_symbol_t){ (uintptr_t)&legacy->object->symbols[i] }, data),
		      registry_find(&objects, code_object.handle));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_symbol_get_info(hsa_code_symbol_t code_symbol,
				      hsa_code_symbol_info_t attribute, void *value)
{
	REQUIRE_HANDLE(symbol_table_find(&symbol_tables, code_symbol.handle), CODE_SYMBOL,
		       "code_symbol");
	REQUIRE_POINTER(value);
	return symbol_get_info(__func__, (const struct code_symbol *)code_symbol.handle, attribute,
			       value);
}
