/* Finds what a name means in a frame: from the innermost block out to all loaded code. */
#include "loader/cxx_names.h"
#include "source/value.h"

/* Locals */

static void add_variables(struct pool *pool, struct level *level, Dwarf_Die scope, int tag)
{
	struct map described = { 0 };
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	FOR_EACH_CHILD(child, &scope) {
		if (dwarf_tag(&child) != tag || !*die_name(child))
			continue;
		LIST_ADD(pool, level->variables, child);
		if (dwarf_formref_die(dwarf_attr(&child, DW_AT_abstract_origin, &attribute),
				      &origin))
			map_add(pool, &described, (uintptr_t)origin.addr, origin.addr);
	}
	/*
	 * A copy of a function leaves out its static variables, and those that it has no trace of.
	 */
	if (!dwarf_formref_die(dwarf_attr(&scope, DW_AT_abstract_origin, &attribute), &origin))
		return;
	FOR_EACH_CHILD(child, &origin)
		if (dwarf_tag(&child) == tag && *die_name(child) &&
		    !map_find(&described, (uintptr_t)child.addr))
			LIST_ADD(pool, level->variables, child);
}

const struct level *level_with_variables(struct context *context)
{
	struct level *level = &context->site->levels.items[context->level];
	const struct scope *owner = scope_owner(level->scope);

	if (level->has_variables || !owner)
		return level;

	struct pool *pool = &context->site->code->pool;

	level->variables.count = 0;
	add_variables(pool, level, owner->die, DW_TAG_formal_parameter);
	level->argument_count = level->variables.count;
	for (const struct scope *scope = level->scope; scope != owner->outer; scope = scope->outer)
		add_variables(pool, level, scope->die, DW_TAG_variable);
	level->has_variables = true;
	return level;
}

/* A local hides an argument, so the search begins after those. */
static const Dwarf_Die *find_local(struct context *context, const char *name)
{
	const struct level *level = context->site ? level_with_variables(context) : NULL;

	for (size_t i = 0; level && i < level->variables.count; i++) {
		const Dwarf_Die *variable =
			&level->variables
				 .items[(level->argument_count + i) % level->variables.count];

		if (!strcmp(die_name(*variable), name))
			return variable;
	}
	return NULL;
}

static bool find_in_frame(struct context *context, const char *name, struct value *value)
{
	const Dwarf_Die *local = find_local(context, name);

	if (local) {
		*value = variable_value(context, context->site->code, *local);
		return true;
	}

	const Dwarf_Die *this = find_local(context, "this");

	if (!this)
		return false;

	struct value pointer = variable_value(context, context->site->code, *this);
	uint64_t address;

	if (pointer.type->kind != HSALITE_TYPE_POINTER)
		return false;
	return find_member(context,
			   value_try_bits(context, pointer, &address)
				   ? dereference(context, pointer)
				   : (struct value){ .type = pointer.type->target },
			   name, value);
}

/* What the language has built in */

static struct value coordinates(struct context *context, size_t offset)
{
	hsalite_debug_item item = { .size = sizeof(item) };
	struct piece *axes = pool_take(context->pool, 3 * sizeof(*axes));

	if (!context->is_dry)
		require(hsalite_debug_work_item(context->source->session, context_wave(context)->id,
						context->lane, &item));
	for (size_t i = 0; i < 3; i++) {
		axes[i] = (struct piece){ .kind = PIECE_CONSTANT, .size = WORD_SIZE };
		memcpy(&axes[i].number, (char *)&item + offset + i * WORD_SIZE, WORD_SIZE);
	}
	context->is_per_lane |= offset == offsetof(hsalite_debug_item, local);
	return (struct value){ &type_dim3, axes, .piece_count = 3 };
}

static bool find_built_in(struct context *context, const char *name, struct value *value)
{
	if (!strcmp(name, "threadIdx"))
		*value = coordinates(context, offsetof(hsalite_debug_item, local));
	else if (!strcmp(name, "blockIdx"))
		*value = coordinates(context, offsetof(hsalite_debug_item, group));
	else if (!strcmp(name, "blockDim"))
		*value = coordinates(context, offsetof(hsalite_debug_item, group_size));
	else if (!strcmp(name, "gridDim"))
		*value = coordinates(context, offsetof(hsalite_debug_item, groups));
	else if (!strcmp(name, "warpSize"))
		*value = value_constant(context, type_integer(WORD_SIZE, true),
					context->is_dry ? 0 : context_wave(context)->lanes);
	else if (!strcmp(name, "true") || !strcmp(name, "false"))
		*value = value_constant(context, &type_bool, name[0] == 't');
	else if (!strcmp(name, "nullptr") || !strcmp(name, "NULL"))
		*value = value_constant(
			context, type_pointer(context->pool, &type_void, HSALITE_SPACE_GENERIC), 0);
	else
		return false;
	return true;
}

/* Globals */

struct match {
	const struct global *global;
	struct code *code;
	size_t rank;
	bool is_tied;
};

static bool is_type(Dwarf_Die die)
{
	return dwarf_tag(&die) != DW_TAG_variable && dwarf_tag(&die) != DW_TAG_enumerator;
}

/*
 * 0 if the qualifiers do not fit. The nearest namespace around the frame's function is best, and
 * then its own source file. A name that C++ would not find there comes last.
 */
static size_t rank_of(const struct context *context, const struct global *global,
		      const char *qualifiers, size_t length)
{
	const struct level *level =
		context->site ? &context->site->levels.items[context->level] : NULL;
	bool is_absolute = length >= 2 && !strncmp(qualifiers, "::", 2);
	size_t skipped = is_absolute ? 2 : 0, container_length = strlen(global->container);

	if (length - skipped > container_length)
		return 0;

	size_t outer = container_length - (length - skipped);

	if (strncmp(global->container + outer, qualifiers + skipped, length - skipped) != 0 ||
	    (outer && (is_absolute || global->container[outer - 1] != ':')))
		return 0;

	bool is_visible =
		!outer || (level && !strncmp(level->frame.function, global->container, outer));
	bool is_in_unit = level && level->scope && level->scope->die.cu == global->die.cu;

	return 1 + is_in_unit + (is_visible ? 2 * (outer + 1) : 0);
}

static void match_in(const struct context *context, struct code *code, const char *name,
		     bool wants_type, struct match *match)
{
	const char *colon = strrchr(name, ':'), *last = colon ? colon + 1 : name;
	size_t count;
	const struct global *globals = globals_named(code->lines, last, &count);

	for (size_t i = 0; i < count; i++) {
		size_t rank = is_type(globals[i].die) == wants_type
				      ? rank_of(context, &globals[i], name, (size_t)(last - name))
				      : 0;

		if (rank > match->rank)
			*match = (struct match){ &globals[i], code, rank, false };
		else if (rank && rank == match->rank)
			match->is_tied |=
				strcmp(globals[i].container, match->global->container) != 0;
	}
}

static struct match find_global(struct context *context, const char *name, bool wants_type)
{
	struct match match = { 0 };

	if (context->site && context->site->code)
		match_in(context, context->site->code, name, wants_type, &match);
	for (struct code *code = match.global ? NULL : all_codes(context->source);
	     code && !match.global; code = code->next)
		match_in(context, code, name, wants_type, &match);
	if (match.global && match.is_tied)
		refuse("several namespaces have \"%s\". Name one, as in %s%s", escape(name).text,
		       escape(match.global->container).text, escape(match.global->name).text);
	return match;
}

static struct value global_value(struct context *context, struct match match)
{
	Dwarf_Die die = match.global->die;
	struct value value = variable_value(context, match.code, die);

	if (dwarf_tag(&die) == DW_TAG_enumerator)
		value.type = type_from(context->pool, match.global->parent);
	return value;
}

/* Symbols, for code without debug information */

static const struct type *type_by_size(struct pool *pool, uint64_t size)
{
	uint64_t unit = size % WORD_SIZE ? 1 : WORD_SIZE;
	bool is_number = size == 1 || size == 2 || size == 4 || size == 8;
	struct type *type = type_copy(
		pool, is_number ? type_integer(size, true)
				: type_array(pool, type_integer(unit, true), size / unit));

	type->is_raw = true;
	return type;
}

static const struct code_function *function_named(const struct code *code, const char *name)
{
	const struct code_function *exact = function_index_find(code->symbols, name);
	struct cxx_name decoded;

	for (size_t i = 0; !exact && i < code->symbols->count; i++) {
		const struct code_function *function = &code->symbols->all[i];

		if (cxx_name_decode(function->name, strlen(function->name), &decoded) &&
		    name_fits(name, decoded.text))
			return function;
	}
	return exact;
}

static bool find_symbol(struct context *context, const char *name, struct value *value)
{
	for (const struct code *code = all_codes(context->source); code; code = code->next) {
		if (!code->symbols)
			continue;

		uint64_t base = code->loaded.load_delta + code->object->link_address;
		const struct code_symbol *variable = code_object_find(code->object, name);
		const struct code_function *function = variable ? NULL : function_named(code, name);

		if (variable)
			*value = value_in_memory(context,
						 type_by_size(context->pool, variable->size),
						 HSALITE_SPACE_GLOBAL, base + variable->offset);
		else if (function)
			*value = value_constant(
				context,
				type_pointer(context->pool, &type_void, HSALITE_SPACE_GENERIC),
				base + function->offset);
		if (variable || function)
			return true;
	}
	return false;
}

struct value name_value(struct context *context, const char *name)
{
	struct value value;

	if (find_in_frame(context, name, &value) || find_built_in(context, name, &value))
		return value;

	struct match match = find_global(context, name, false);

	if (match.global)
		return global_value(context, match);
	if (find_symbol(context, name, &value))
		return value;
	if (!context->site)
		refuse("no loaded code has a function or a __device__ variable \"%s\". Other "
		       "variables need a stopped wave",
		       escape(name).text);

	const struct level *level = &context->site->levels.items[context->level];

	if (!level->scope)
		refuse("no loaded code has a function or a __device__ variable \"%s\". For other "
		       "variables, compile the kernel with -g, and choose a frame with a line",
		       escape(name).text);
	refuse("there is no variable \"%s\" at this place in %s. Check the name, or choose another "
	       "frame",
	       escape(name).text, escape(level->frame.function).text);
}

const struct type *name_type(struct context *context, const char *name)
{
	if (find_local(context, name))
		return NULL;

	struct match match = find_global(context, name, true);

	return match.global ? type_from(context->pool, match.global->die) : NULL;
}
