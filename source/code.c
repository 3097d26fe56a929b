/* Follows a session's code objects, and describes the addresses in them. */
#include "source/code.h"

#include "loader/cxx_names.h"

static void code_close(struct code *code)
{
	hsalite_lines_close(code->lines);
	function_index_destroy(code->symbols);
	code_object_close(code->object);
	pool_free(&code->pool);
	free(code);
}

static struct code *code_open(struct code *code)
{
	if (!code || code->is_open)
		return code;
	code->is_open = true;
	code->object = code_object_open(code->loaded.file, code->loaded.file_size, NULL);
	if (!code->object)
		return code;
	code->symbols = function_index_create(code->object);
	code->opcodes = move_opcodes_of(code->object->target.processor->name);
	hsalite_lines_open(code->loaded.file, code->loaded.file_size, &code->lines);
	return code;
}

static struct code *code_known(const hsalite_source *source, uint64_t id)
{
	struct code *code = source->codes;

	while (code && code->loaded.id != id)
		code = code->next;
	return code;
}

static void codes_update(hsalite_source *source)
{
	hsalite_debug_code loaded = { .size = sizeof(loaded) };

	for (struct code *code = source->codes; code; code = code->next)
		code->is_listed = false;
	for (uint32_t i = 0;
	     hsalite_debug_code_at(source->session, i, &loaded) == HSA_STATUS_SUCCESS; i++) {
		struct code *code = code_known(source, loaded.id);

		if (!code) {
			code = allocate(sizeof(*code));
			*code = (struct code){ .next = source->codes, .loaded = loaded };
			source->codes = code;
		}
		code->is_listed = true;
	}
	for (struct code **link = &source->codes; *link;) {
		struct code *code = *link;

		if (code->is_listed) {
			link = &code->next;
			continue;
		}
		*link = code->next;
		code_close(code);
	}
}

struct code *all_codes(hsalite_source *source)
{
	codes_update(source);
	for (struct code *code = source->codes; code; code = code->next)
		code_open(code);
	return source->codes;
}

static struct code *code_find(hsalite_source *source, uint64_t id)
{
	if (!code_known(source, id))
		codes_update(source);
	return code_open(code_known(source, id));
}

struct move code_move_at(const struct code *code, uint64_t address)
{
	uint32_t words[MAX_INSTRUCTION_WORDS] = { 0 };

	if (!code->opcodes)
		return (struct move){ .kind = MOVE_NONE };
	for (size_t i = 0; i < code->object->segment_count; i++) {
		const struct code_segment *segment = &code->object->segments[i];
		uint64_t at = address - code->loaded.load_delta - code->object->link_address -
			      segment->offset;

		if (segment->is_executable && at < segment->file_size)
			memcpy(words, segment->bytes + at,
			       segment->file_size - at < sizeof(words) ? segment->file_size - at
								       : sizeof(words));
	}
	return move_decode(code->opcodes, words);
}

/* Functions and sites */

static const char *name_from(struct pool *pool, const char *linker_name, const char *otherwise)
{
	struct cxx_name name;

	if (linker_name && cxx_name_decode(linker_name, strlen(linker_name), &name))
		return pool_text(pool, "%s", name.text);
	return otherwise;
}

static struct function *function_at(struct code *code, uint64_t address)
{
	if (!code->symbols)
		return NULL;

	uint64_t base = code->loaded.load_delta + code->object->link_address;
	const struct code_function *symbol = function_index_at(code->symbols, address - base);
	struct function *function = symbol ? map_find(&code->functions, symbol->offset) : NULL;

	if (!symbol || function)
		return function;
	function = pool_take(&code->pool, sizeof(*function));
	function->entry = base + symbol->offset;
	function->size = symbol->size;
	function->name = name_from(&code->pool, symbol->name, symbol->name);
	for (size_t i = 0; i < code->object->symbol_count; i++)
		if (code->object->symbols[i].kind == CODE_SYMBOL_KERNEL &&
		    code->object->symbols[i].entry_offset == symbol->offset)
			function->kernel = &code->object->symbols[i];
	map_add(&code->pool, &code->functions, symbol->offset, function);
	return function;
}

static void add_level(struct pool *pool, struct site *site, const struct scope *scope,
		      hsalite_line line)
{
	const struct scope *owner = scope_owner(scope);
	struct level level = { .scope = scope };

	level.frame = (hsalite_frame){
		.entry = site->function ? site->function->entry : 0,
		.function = site->function ? site->function->name : "",
		.line = line.number ? line : (hsalite_line){ "", 0 },
		.is_toolchain = !*line.path || is_toolchain_file(line.path),
	};
	if (owner) {
		Dwarf_Die die = owner->die;

		level.frame.function = name_from(pool, die_linkage_name(die), die_name(die));
		level.frame.inlined_copy = owner->outer ? dwarf_dieoffset(&die) : 0;
	}
	LIST_ADD(pool, site->levels, level);
}

struct site *site_at(hsalite_source *source, struct pool *pool, uint64_t address)
{
	hsalite_debug_place place = { .size = sizeof(place) };
	bool is_code = hsalite_debug_locate(source->session, address, &place) == HSA_STATUS_SUCCESS;
	struct code *code = is_code ? code_find(source, place.code) : NULL;
	struct site *site = code ? map_find(&code->sites, address) : NULL;

	if (site)
		return site;
	pool = code ? &code->pool : pool;
	site = pool_take(pool, sizeof(*site));
	*site = (struct site){ .address = address, .code = code };
	if (!code) {
		add_level(pool, site, NULL, (hsalite_line){ "", 0 });
		return site;
	}

	const struct scope *scope = scope_at(code->lines, place.in_file);

	site->function = function_at(code, address);
	add_level(pool, site, scope, line_of_row(code->lines, place.in_file));
	for (scope = scope_owner(scope); scope && scope->outer; scope = scope_owner(scope->outer))
		add_level(pool, site, scope->outer, line_of_call(code->lines, scope));
	map_add(pool, &code->sites, address, site);
	return site;
}

/* The handle */

struct opening {
	hsalite_debug *session;
	hsalite_source **source;
};

static void open_source(void *data)
{
	const struct opening *opening = data;

	REQUIRE_POINTER(opening->source, "source");
	*opening->source = NULL;
	REQUIRE_POINTER(opening->session, "session");

	hsalite_source *source = allocate(sizeof(*source));

	source->session = opening->session;
	source->plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	if (!source->plain_locale) {
		free(source);
		refuse_as(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
			  "cannot make the C locale. Free some host memory");
	}
	*opening->source = source;
}

hsa_status_t hsalite_source_open(hsalite_debug *session, hsalite_source **source)
{
	return attempt(open_source, &(struct opening){ session, source });
}

void hsalite_source_close(hsalite_source *source)
{
	if (!source)
		return;
	while (source->codes) {
		struct code *code = source->codes;

		source->codes = code->next;
		code_close(code);
	}
	pool_free(&source->backtrace);
	pool_free(&source->call);
	pool_free(&source->lane);
	freelocale(source->plain_locale);
	free(source);
}

struct lines_query {
	hsalite_source *source;
	uint64_t id;
	const struct code *code;
};

static void find_lines(void *data)
{
	struct lines_query *query = data;

	REQUIRE_POINTER(query->source, "source");
	codes_update(query->source);
	query->code = code_open(code_known(query->source, query->id));
}

hsalite_lines *hsalite_source_lines(hsalite_source *source, uint64_t code)
{
	struct lines_query query = { source, code, NULL };

	attempt(find_lines, &query);
	return query.code ? query.code->lines : NULL;
}
