/* The life of an executable: create, define and load, freeze, destroy. */
#include "runtime/code/executable.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/copy/blit.h"
#include "runtime/debug/hooks.h"
#include "runtime/hostcall/refusal.h"
#include "runtime/memory/memory.h"
#include "runtime/observe/timeline.h"

struct executable_list executables = TAILQ_HEAD_INITIALIZER(executables);
pthread_mutex_t executables_lock = PTHREAD_MUTEX_INITIALIZER;

static struct registry handles = REGISTRY_INIT;
static struct registry symbol_tables = REGISTRY_INIT;
static struct registry images = REGISTRY_INIT;

struct executable *executable_from_handle(hsa_executable_t handle)
{
	return registry_find(&handles, handle.handle);
}

bool executable_has(hsa_executable_t handle, const struct part *part)
{
	const struct executable *executable = executable_from_handle(handle);
	const struct part *found = executable ? executable->parts : NULL;

	while (found && found != part)
		found = found->next;
	return found;
}

static hsa_status_t check_not_freezing(const struct executable *executable)
{
	if (executable->is_freezing)
		return fail(HSA_STATUS_ERROR_FROZEN_EXECUTABLE,
			    "cannot change or destroy an executable that is being frozen. Let "
			    "hsa_executable_freeze return first");
	return HSA_STATUS_SUCCESS;
}

void *symbol_table_find(struct registry *tables, uint64_t symbol_handle)
{
	struct range *table = registry_find(tables, symbol_handle);

	return table && (symbol_handle - table->start) % sizeof(struct code_symbol) == 0 ? table
											 : NULL;
}

struct part *part_of_symbol(uint64_t symbol_handle)
{
	return symbol_table_find(&symbol_tables, symbol_handle);
}

struct part *part_of_image(uint64_t gpu_address)
{
	struct range *image = registry_find(&images, gpu_address);

	return image ? CONTAINER_OF(image, struct part, image) : NULL;
}

/* Any profile will do: every client asks for the full one, although a GPU has the base profile. */
hsa_status_t
hsa_executable_create_alt(hsa_profile_t profile,
			  hsa_default_float_rounding_mode_t default_float_rounding_mode,
			  const char *options, hsa_executable_t *handle)
{
	(void)options;
	REQUIRE_INIT();
	REQUIRE(profile <= HSA_PROFILE_FULL && handle != NULL);
	REQUIRE(default_float_rounding_mode <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR);

	struct executable *executable = calloc(1, sizeof(*executable));

	if (!executable || !registry_add(&handles, &executable->handle, executable, 1)) {
		free(executable);
		return fail_for_memory("create an executable");
	}
	executable->profile = profile;
	executable->rounding = default_float_rounding_mode;
	pthread_mutex_init(&executable->lock, NULL);
	pthread_mutex_lock(&executables_lock);
	TAILQ_INSERT_TAIL(&executables, executable, siblings);
	pthread_mutex_unlock(&executables_lock);
	*handle = executable_handle(executable);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t executable_state,
				   const char *options, hsa_executable_t *executable)
{
	REQUIRE_INIT();
	REQUIRE(executable_state <= HSA_EXECUTABLE_STATE_FROZEN);
	TRY(hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, options,
				      executable));
	if (executable_state == HSA_EXECUTABLE_STATE_FROZEN)
		return hsa_executable_freeze(*executable, options);
	return HSA_STATUS_SUCCESS;
}

static void destroy_part(struct part *part)
{
	if (part->is_on_gpu)
		debug_remove_code(part);
	registry_remove(&symbol_tables, &part->symbol_handles);
	registry_remove(&images, &part->image);
	if (part->object) {
		memory_free(part->base);
		bulk_free(part->host_image, part->object->image_size);
	}
	metadata_release(part->metadata);
	code_object_close(part->object);
	reader_release(part->reader);
	free((char *)part->variable.name);
	free(part);
}

static void destroy(struct executable *executable)
{
	pthread_mutex_lock(&executables_lock);
	TAILQ_REMOVE(&executables, executable, siblings);
	pthread_mutex_unlock(&executables_lock);
	registry_remove(&handles, &executable->handle);
	for (struct part *part; (part = executable->parts); destroy_part(part))
		executable->parts = part->next;
	free(executable);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle)
{
	struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE);
	TRY(check_not_freezing(executable));
	destroy(executable);
	return HSA_STATUS_SUCCESS;
}

void executables_destroy_all(void)
{
	for (struct executable *executable; (executable = registry_any(&handles));)
		destroy(executable);
}

const struct code_symbol *executable_find(const struct executable *executable,
					  const struct agent *agent, const char *name,
					  const struct part **found)
{
	for (const struct part *part = executable->parts; part; part = part->next) {
		const struct code_symbol *symbol = NULL;

		if (part->agent == agent && part->object)
			symbol = code_object_find(part->object, name);
		else if (part->agent == agent && !strcmp(part->variable.name, name))
			symbol = &part->variable;
		*found = part;
		if (symbol)
			return symbol;
	}
	return NULL;
}

static hsa_status_t check_unfrozen(const struct executable *executable)
{
	if (executable->is_frozen)
		return fail(HSA_STATUS_ERROR_FROZEN_EXECUTABLE,
			    "cannot change an executable that is frozen. Create another");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t append(struct executable *executable, struct part *part)
{
	struct part *_Atomic *link = &executable->parts;
	const struct part *other;

	for (size_t i = 0; i < part->symbol_count; i++)
		if (executable_find(executable, part->agent, part->symbols[i].name, &other))
			return fail(
				HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED,
				"cannot define %s: the executable has that name already. Rename "
				"one of the two, or use another executable",
				escape(part->symbols[i].name).text);
	if (part->symbol_count &&
	    !registry_add(&symbol_tables, &part->symbol_handles, part->symbols,
			  part->symbol_count * sizeof(*part->symbols)))
		return fail_for_memory("add to an executable");
	while (*link)
		link = &(*link)->next;
	*link = part;
	return HSA_STATUS_SUCCESS;
}

/* An undefined name is looked for among the GPU's symbols, then among the program's. */
static bool resolve(void *context, const char *name, uint64_t *address)
{
	const struct part *loading = context, *part;
	const struct code_symbol *symbol =
		executable_find(loading->executable, loading->agent, name, &part);

	if (!symbol)
		symbol = executable_find(loading->executable, NULL, name, &part);
	if (symbol)
		*address = (uintptr_t)part->base + symbol->offset;
	return symbol;
}

static void observe(const struct part *part, const char *step, uint64_t start)
{
	struct activity load = { .kind = "load", .name = part->reader->name };

	snprintf(load.detail, sizeof(load.detail), "%s %zu bytes with %zu symbols for %s, at %p",
		 step, (size_t)part->object->image_size, part->symbol_count, part->agent->label,
		 (void *)part->base);
	timeline_add(&load, start);
}

static hsa_status_t place_image(struct part *part)
{
	uint64_t start = timeline_now();
	const struct pool *pool = &part->agent->pools[POOL_VRAM];
	const char *name = part->reader->name.text;
	struct loader_error error;

	part->object = code_object_open(part->reader->bytes, part->reader->size, &error);
	if (!part->object || !target_runs_on(&part->object->target, &part->agent->target, &error))
		return fail_to_load(name, &error);
	part->symbols = part->object->symbols;
	part->symbol_count = part->object->symbol_count;

	/*
	 * An allocation like the program's own, since copies to and from its variables must know
	 * it. It is aligned to its size, up to the largest alignment that the loader allows.
	 */
	size_t size = max(part->object->image_size, part->object->image_alignment);

	if (memory_allocate(pool, size, 0, 0, (void **)&part->base) != HSA_STATUS_SUCCESS)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot load %s: %s", name,
			    hsalite_last_error());
	part->host_image = bulk_allocate(part->object->image_size);
	if (!part->host_image ||
	    !registry_add(&images, &part->image, part->base, part->object->image_size))
		return fail_for_memory("load a code object");

	struct code_placement placement = { part->host_image, (uintptr_t)part->base, resolve,
					    part };

	if (!code_object_lay_out(part->object, &placement, &error))
		return fail_to_load(name, &error);
	if (is_observed())
		observe(part, "relocated", start);
	return HSA_STATUS_SUCCESS;
}

/* Takes the part, which is a code object if it has a reader. */
static hsa_status_t add_part(struct executable *executable, struct part *part)
{
	part->executable = executable;
	pthread_mutex_lock(&executable->lock);
	hsa_status_t status = check_unfrozen(executable);

	if (status == HSA_STATUS_SUCCESS && part->reader)
		status = place_image(part);
	if (status == HSA_STATUS_SUCCESS)
		status = append(executable, part);
	pthread_mutex_unlock(&executable->lock);
	if (status != HSA_STATUS_SUCCESS)
		destroy_part(part);
	return status;
}

hsa_status_t executable_load(struct executable *executable, struct agent *gpu,
			     struct reader *reader, struct part **result)
{
	if (!gpu || !gpu->device)
		return fail(
			HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
			"cannot load %s for %s: AMDGPU code is always loaded for one GPU. Pass one to "
			"hsa_executable_load_agent_code_object",
			reader->name.text, gpu ? gpu->label : "the whole program");

	TRY(check_not_freezing(executable));

	struct part *part = calloc(1, sizeof(*part));

	if (!part)
		return fail_for_memory("load a code object");
	part->agent = gpu;
	part->reader = reader;
	reader->references++;
	TRY(add_part(executable, part));
	*result = part;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t load_from_reader(hsa_executable_t executable_handle, struct agent *agent,
				     hsa_code_object_reader_t reader_handle,
				     hsa_loaded_code_object_t *loaded)
{
	struct executable *executable = executable_from_handle(executable_handle);
	struct reader *reader = reader_from_handle(reader_handle);
	struct part *part;

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE_HANDLE(reader, CODE_OBJECT_READER);
	TRY(executable_load(executable, agent, reader, &part));
	if (loaded)
		loaded->handle = (uintptr_t)part->base;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
						   hsa_code_object_reader_t code_object_reader,
						   const char *options,
						   hsa_loaded_code_object_t *loaded_code_object)
{
	(void)options;
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT);
	return load_from_reader(executable, agent_from_handle(agent), code_object_reader,
				loaded_code_object);
}

hsa_status_t hsa_executable_load_program_code_object(hsa_executable_t executable,
						     hsa_code_object_reader_t code_object_reader,
						     const char *options,
						     hsa_loaded_code_object_t *loaded_code_object)
{
	(void)options;
	return load_from_reader(executable, NULL, code_object_reader, loaded_code_object);
}

static hsa_status_t define(hsa_executable_t handle, struct agent *agent, const char *name,
			   void *address, bool is_const)
{
	struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE(name != NULL);
	TRY(check_not_freezing(executable));

	struct part *part = calloc(1, sizeof(*part));
	char *copy = strdup(name);

	if (!part || !copy) {
		free(part);
		free(copy);
		return fail_for_memory("define a variable");
	}
	part->agent = agent;
	part->base = address;
	part->variable = (struct code_symbol){ .name = copy,
					       .name_length = (uint32_t)strlen(name),
					       .is_const = is_const };
	part->symbols = &part->variable;
	part->symbol_count = 1;
	return add_part(executable, part);
}

hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable,
						   const char *variable_name, void *address)
{
	return define(executable, NULL, variable_name, address, false);
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable,
							 hsa_agent_t agent,
							 const char *variable_name, void *address)
{
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT);
	return define(executable, agent_from_handle(agent), variable_name, address, false);
}

hsa_status_t hsa_executable_readonly_variable_define(hsa_executable_t executable, hsa_agent_t agent,
						     const char *variable_name, void *address)
{
	REQUIRE_HANDLE(agent_from_handle(agent), AGENT);
	return define(executable, agent_from_handle(agent), variable_name, address, true);
}

/*
 * A large image is copied from where it lies, which saves staging it. One that is mostly zeros is
 * not, since locking would give each of its untouched pages memory.
 */
static hsa_status_t copy_image(const struct part *part)
{
	size_t size = part->object->image_size;
	hsa_agent_t gpu = agent_handle(part->agent);
	void *source;

	if (size < BULK_SIZE || size / 2 > part->object->size ||
	    hsa_amd_memory_lock(part->host_image, size, &gpu, 1, &source) != HSA_STATUS_SUCCESS)
		return blit_write(part->agent, part->base, part->host_image, size);

	hsa_status_t status = blit_copy(part->agent, part->base, source, size);

	hsa_amd_memory_unlock(part->host_image);
	return status;
}

/* A copy kernel works on any BAR, and its writes are in order with the flush that follows. */
static hsa_status_t upload(struct part *part)
{
	uint64_t start = timeline_now();

	TRY(copy_image(part));
	TRY(blit_flush_code(part->agent));
	if (is_observed())
		observe(part, "uploaded", start);
	part->link.l_addr = (uintptr_t)part->base - part->object->link_address;
	part->link.l_name = part->reader->uri;
	debug_add_code(part);
	part->is_on_gpu = true;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t freeze(struct executable *executable)
{
	TRY(check_unfrozen(executable));
	for (struct part *part = executable->parts; part; part = part->next) {
		if (!part->object || part->is_on_gpu)
			continue;
		if (!executable->is_launchers)
			TRY(atomics_check_object(part));
		TRY(upload(part));
	}
	executable->is_frozen = true;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t handle, const char *options)
{
	struct executable *executable = executable_from_handle(handle);

	(void)options;
	REQUIRE_HANDLE(executable, EXECUTABLE);
	TRY(check_not_freezing(executable));
	pthread_mutex_lock(&executable->lock);
	executable->is_freezing = true;

	hsa_status_t status = freeze(executable);

	executable->is_freezing = false;
	pthread_mutex_unlock(&executable->lock);
	return status;
}

hsa_status_t hsa_executable_get_info(hsa_executable_t handle, hsa_executable_info_t attribute,
				     void *value)
{
	const struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE(value != NULL);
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
hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *result)
{
	REQUIRE_HANDLE(executable_from_handle(executable), EXECUTABLE);
	REQUIRE(result != NULL);
	return ANSWER(result, uint32_t, 0);
}

hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char *options,
					 uint32_t *result)
{
	(void)options;
	return hsa_executable_validate(executable, result);
}
