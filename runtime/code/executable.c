/* The life of an executable: create, define and load, freeze, destroy. */
#include "runtime/code/executable.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/base/events.h"

struct executable_list executables = TAILQ_HEAD_INITIALIZER(executables);
struct lock executables_lock = LOCK_INIT(LOCK_EXECUTABLE_LIST);

static struct registry handles = REGISTRY_INIT;

struct executable *executable_from_handle(hsa_executable_t handle)
{
	return registry_find(&handles, handle.handle);
}

hsa_status_t executable_create(hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
			       struct executable **result)
{
	struct executable *executable = calloc(1, sizeof(*executable));

	if (!executable || !registry_add(&handles, &executable->handle, executable, 1)) {
		free(executable);
		return fail_for_memory("create an executable");
	}
	executable->profile = profile;
	executable->rounding = rounding;
	lock_init(&executable->lock, LOCK_EXECUTABLE);
	lock_acquire(&executables_lock);
	TAILQ_INSERT_TAIL(&executables, executable, siblings);
	lock_release(&executables_lock);
	*result = executable;
	return HSA_STATUS_SUCCESS;
}

/* Any profile will do: every client asks for the full one, although a GPU has the base profile. */
static hsa_status_t create_for_program(const char *caller, hsa_profile_t profile,
				       hsa_default_float_rounding_mode_t rounding, bool is_frozen,
				       hsa_executable_t *result)
{
	struct executable *executable;

	REQUIRE_FOR(caller, profile <= HSA_PROFILE_FULL, "profile", "be one of the two profiles");
	REQUIRE_FOR(caller, result, "executable", NOT_NULL);
	TRY(executable_create(profile, rounding, &executable));
	executable->is_frozen = is_frozen;
	*result = executable_handle(executable);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t
hsa_executable_create_alt(hsa_profile_t profile,
			  hsa_default_float_rounding_mode_t default_float_rounding_mode,
			  const char *options, hsa_executable_t *executable)
{
	(void)options;
	REQUIRE_INIT();
	REQUIRE(default_float_rounding_mode <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
		"default_float_rounding_mode", "be one of the three rounding modes");
	return create_for_program(__func__, profile, default_float_rounding_mode, false,
				  executable);
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t executable_state,
				   const char *options, hsa_executable_t *executable)
{
	(void)options;
	REQUIRE_INIT();
	REQUIRE(executable_state <= HSA_EXECUTABLE_STATE_FROZEN, "executable_state",
		"be one of the two states");
	return create_for_program(__func__, profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
				  executable_state == HSA_EXECUTABLE_STATE_FROZEN, executable);
}

/* The checks and the two additions are made with the executable's lock held. */

static hsa_status_t check_not_busy(const struct executable *executable)
{
	if (executable->is_busy)
		return fail(HSA_STATUS_ERROR_FROZEN_EXECUTABLE,
			    "cannot change or destroy an executable that is being frozen or "
			    "destroyed\nLet that call return first");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t check_can_change(const struct executable *executable)
{
	TRY(check_not_busy(executable));
	if (executable->is_frozen)
		return fail(HSA_STATUS_ERROR_FROZEN_EXECUTABLE,
			    "cannot change an executable that is frozen\nCreate another");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t check_name_is_new(const struct executable *executable,
				      const struct agent *agent, const char *name)
{
	if (names_find(&executable->names, agent, name).symbol)
		return fail(HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
			    "cannot define %s: the executable has that name already\nRename one of "
			    "the two, or use another executable",
			    escape(name).text);
	return HSA_STATUS_SUCCESS;
}

/* An undefined name is looked for among the GPU's symbols, then among the program's. */
static bool resolve_symbol(void *context, const char *name, uint64_t *address)
{
	const struct loaded_code *code = context;
	struct symbol_place place = names_find(&code->executable->names, code->agent, name);

	if (!place.symbol)
		place = names_find(&code->executable->names, NULL, name);
	if (place.symbol)
		*address = place.address;
	return place.symbol;
}

static hsa_status_t add_names_of_code(struct executable *executable, const struct loaded_code *code)
{
	bool is_empty = !executable->code && !executable->variables;

	for (size_t i = 0; !is_empty && i < code->object->symbol_count; i++)
		TRY(check_name_is_new(executable, code->agent, code->object->symbols[i].name));
	return names_add_code(&executable->names, code);
}

static hsa_status_t add_code(struct executable *executable, struct agent *gpu,
			     struct reader *reader, struct loaded_code **result)
{
	struct loaded_code *code;

	TRY(check_can_change(executable));
	TRY(code_load(executable, gpu, reader, resolve_symbol, &code));

	hsa_status_t status = add_names_of_code(executable, code);

	if (status != HSA_STATUS_SUCCESS) {
		code_destroy(code);
		return status;
	}
	*(executable->last_code ? &executable->last_code->next : &executable->code) = code;
	executable->last_code = *result = code;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_variable(struct executable *executable,
				 const struct external_variable *model)
{
	struct external_variable *variable;

	TRY(check_can_change(executable));
	TRY(check_name_is_new(executable, model->agent, model->symbol.name));
	TRY(variable_create(model, &variable));

	struct symbol_place place = { &variable->symbol, variable->agent,
				      (uintptr_t)variable->address };
	hsa_status_t status = names_add(&executable->names, place);

	if (status != HSA_STATUS_SUCCESS) {
		variable_destroy(variable);
		return status;
	}
	*(executable->last_variable ? &executable->last_variable->next : &executable->variables) =
		variable;
	executable->last_variable = variable;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t executable_load(struct executable *executable, struct agent *gpu,
			     struct reader *reader, struct loaded_code **code)
{
	if (!gpu || !gpu->device)
		return fail(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
			    "cannot load %s for %s: AMDGPU code is always loaded for one GPU\nPass "
			    "one to hsa_executable_load_agent_code_object",
			    reader->name.text, gpu ? gpu->label : "the whole program");
	lock_acquire(&executable->lock);
	hsa_status_t status = add_code(executable, gpu, reader, code);

	lock_release(&executable->lock);
	return status;
}

static hsa_status_t load_from_reader(const char *caller, hsa_executable_t executable_handle,
				     struct agent *agent, hsa_code_object_reader_t reader_handle,
				     hsa_loaded_code_object_t *loaded)
{
	struct executable *executable = executable_from_handle(executable_handle);
	struct reader *reader = reader_from_handle(reader_handle);
	struct loaded_code *code;

	REQUIRE_HANDLE_FOR(caller, executable, EXECUTABLE, "executable");
	REQUIRE_HANDLE_FOR(caller, reader, CODE_OBJECT_READER, "code_object_reader");
	TRY(executable_load(executable, agent, reader, &code));
	if (loaded)
		loaded->handle = (uintptr_t)code->base;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
						   hsa_code_object_reader_t code_object_reader,
						   const char *options,
						   hsa_loaded_code_object_t *loaded_code_object)
{
	(void)options;
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	return load_from_reader(__func__, executable, agent_from_handle(agent), code_object_reader,
				loaded_code_object);
}

hsa_status_t hsa_executable_load_program_code_object(hsa_executable_t executable,
						     hsa_code_object_reader_t code_object_reader,
						     const char *options,
						     hsa_loaded_code_object_t *loaded_code_object)
{
	(void)options;
	return load_from_reader(__func__, executable, NULL, code_object_reader, loaded_code_object);
}

static hsa_status_t define_variable(const char *caller, hsa_executable_t handle,
				    struct agent *agent, const char *name, void *address,
				    bool is_const)
{
	struct executable *executable = executable_from_handle(handle);
	struct external_variable model = { .executable = executable,
					   .agent = agent,
					   .address = address,
					   .symbol = { .name = name, .is_const = is_const } };

	REQUIRE_HANDLE_FOR(caller, executable, EXECUTABLE, "executable");
	REQUIRE_FOR(caller, name, "variable_name", NOT_NULL);
	lock_acquire(&executable->lock);
	hsa_status_t status = add_variable(executable, &model);

	lock_release(&executable->lock);
	return status;
}

hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable,
						   const char *variable_name, void *address)
{
	return define_variable(__func__, executable, NULL, variable_name, address, false);
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable,
							 hsa_agent_t agent,
							 const char *variable_name, void *address)
{
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	return define_variable(__func__, executable, agent_from_handle(agent), variable_name,
			       address, false);
}

hsa_status_t hsa_executable_readonly_variable_define(hsa_executable_t executable, hsa_agent_t agent,
						     const char *variable_name, void *address)
{
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT, "agent");
	return define_variable(__func__, executable, agent_from_handle(agent), variable_name,
			       address, true);
}

/* Subscribers may call the program, so a flag keeps the executable as it is, and not the lock. */
static hsa_status_t become_busy(struct executable *executable,
				hsa_status_t (*check)(const struct executable *executable))
{
	lock_acquire(&executable->lock);
	hsa_status_t status = check(executable);

	if (status == HSA_STATUS_SUCCESS)
		executable->is_busy = true;
	lock_release(&executable->lock);
	return status;
}

static void end_busy(struct executable *const *executable)
{
	(*executable)->is_busy = false;
}

hsa_status_t executable_freeze(struct executable *executable, enum freezer freezer)
{
	TRY(become_busy(executable, check_can_change));

	CLEANUP(end_busy) struct executable *const busy = executable;

	for (struct loaded_code *code = executable->code; code; code = code->next) {
		if (code->is_on_gpu)
			continue;
		if (freezer == FROZEN_BY_PROGRAM)
			TRY_ANNOUNCE(program_freezing, code);
		TRY(code_upload(code));
		ANNOUNCE(code_loaded, code);
	}
	executable->is_frozen = true;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char *options)
{
	struct executable *executable = executable_from_handle(handle);

	(void)options;
	REQUIRE_HANDLE(executable, EXECUTABLE, "executable");
	return executable_freeze(executable, FROZEN_BY_PROGRAM);
}

static hsa_status_t announce_unloading(struct executable *executable)
{
	TRY(become_busy(executable, check_not_busy));

	CLEANUP(end_busy) struct executable *const busy = executable;

	for (struct loaded_code *code = executable->code; code; code = code->next) {
		if (!code->is_on_gpu || code->is_unloading)
			continue;
		code->is_unloading = true;
		ANNOUNCE(code_unloading, code);
	}
	return HSA_STATUS_SUCCESS;
}

static void executable_free(struct executable *executable)
{
	lock_acquire(&executables_lock);
	TAILQ_REMOVE(&executables, executable, siblings);
	lock_release(&executables_lock);
	registry_remove(&handles, &executable->handle);
	names_clear(&executable->names);
	for (struct loaded_code *code; (code = executable->code); code_destroy(code))
		executable->code = code->next;
	for (struct external_variable *variable; (variable = executable->variables);
	     variable_destroy(variable))
		executable->variables = variable->next;
	free(executable);
}

hsa_status_t executable_destroy(struct executable *executable)
{
	TRY(announce_unloading(executable));
	executable_free(executable);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle)
{
	struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE, "executable");
	return executable_destroy(executable);
}

void executables_destroy_all(void)
{
	for (struct executable *executable; (executable = registry_any(&handles));)
		executable_free(executable);
}

hsa_status_t hsa_executable_get_info(hsa_executable_t handle, hsa_executable_info_t attribute,
				     void *value)
{
	const struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE, "executable");
	REQUIRE_POINTER(value);
	switch (attribute) {
	case HSA_EXECUTABLE_INFO_PROFILE:
		return ANSWER(value, uint32_t, executable->profile);
	case HSA_EXECUTABLE_INFO_STATE:
		return ANSWER(value, uint32_t,
			      executable->is_frozen ? HSA_EXECUTABLE_STATE_FROZEN
						    : HSA_EXECUTABLE_STATE_UNFROZEN);
	case HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE:
		return ANSWER(value, uint32_t, executable->rounding);
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

/* A load that leaves anything undefined or mismatched fails, so an executable is valid. */
static hsa_status_t validate_executable(const char *caller, hsa_executable_t executable,
					uint32_t *result)
{
	REQUIRE_HANDLE_FOR(caller, executable_from_handle(executable), EXECUTABLE, "executable");
	REQUIRE_FOR(caller, result, "result", NOT_NULL);
	return ANSWER(result, uint32_t, 0);
}

hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *result)
{
	return validate_executable(__func__, executable, result);
}

hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char *options,
					 uint32_t *result)
{
	(void)options;
	return validate_executable(__func__, executable, result);
}
