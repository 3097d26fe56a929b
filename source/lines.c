/*
 * The calls that need only a file: from addresses to lines and back, and a function's parameters.
 */
#include "source/index.h"
#include "source/types.h"

struct opening {
	const void *file;
	size_t size;
	hsalite_lines **lines;
};

static void open_lines(void *data)
{
	static const char section[] = "debug_line";
	const struct opening *opening = data;

	REQUIRE_POINTER(opening->lines, "lines");
	*opening->lines = NULL;
	REQUIRE_POINTER(opening->file, "file");

	hsalite_lines *lines = *opening->lines = allocate(sizeof(*lines));

	/* Most of a library's code has no lines, and is not worth a copy. */
	if (memmem(opening->file, opening->size, section, strlen(section))) {
		elf_version(EV_CURRENT);
		lines->image = memcpy(allocate(opening->size), opening->file, opening->size);
		lines->elf = elf_memory(lines->image, opening->size);
		lines->dwarf = lines->elf ? dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL) : NULL;
	}
	if (lines->dwarf)
		index_build(lines);
	if (!lines->statements.count)
		refuse_as(HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
			  "the code has no source lines. Compile the kernel with -g");
}

hsa_status_t hsalite_lines_open(const void *file, size_t size, hsalite_lines **lines)
{
	hsa_status_t status = attempt(open_lines, &(struct opening){ file, size, lines });

	if (status != HSA_STATUS_SUCCESS && lines) {
		hsalite_lines_close(*lines);
		*lines = NULL;
	}
	return status;
}

void hsalite_lines_close(hsalite_lines *lines)
{
	if (!lines)
		return;
	dwarf_end(lines->dwarf);
	elf_end(lines->elf);
	pool_free(&lines->pool);
	pool_free(&lines->search);
	free(lines->image);
	free(lines);
}

struct line_query {
	hsalite_lines *lines;
	uint64_t address;
	hsalite_line line;
};

static void find_users_line(void *data)
{
	struct line_query *query = data;
	hsalite_line line = line_of_row(query->lines, query->address);

	for (const struct scope *scope = scope_owner(scope_at(query->lines, query->address));
	     scope && scope->outer && (!line.number || is_toolchain_file(line.path));
	     scope = scope_owner(scope->outer)) {
		hsalite_line call = line_of_call(query->lines, scope);

		line = call.number ? call : line;
	}
	if (line.number)
		query->line = line;
}

hsalite_line hsalite_lines_at(hsalite_lines *lines, uint64_t address)
{
	struct line_query query = { lines, address, { "", 0 } };

	attempt(find_users_line, &query);
	return query.line;
}

uint64_t hsalite_lines_skip_prologue(hsalite_lines *lines, uint64_t entry)
{
	const struct scope *function = scope_function(scope_at(lines, entry));

	return function ? function->prologue_end : entry;
}

/* From a line to addresses */

struct search {
	hsalite_lines *lines;
	const char *file;
	uint32_t *number;
	const uint64_t **addresses;
	size_t *count;
};

static bool path_ends_in(const char *path, const char *file)
{
	if (strlen(file) > strlen(path))
		return false;

	const char *tail = path + strlen(path) - strlen(file);

	return !strcmp(tail, file) && (tail == path || tail[-1] == '/');
}

static uint32_t first_line_from(const hsalite_lines *lines, const char *file, uint32_t wanted)
{
	uint32_t best = 0;

	for (size_t i = 0; lines && i < lines->statements.count; i++) {
		hsalite_line line = lines->statements.items[i].line;

		if (line.number && line.number >= wanted && (!best || line.number < best) &&
		    path_ends_in(line.path, file))
			best = line.number;
	}
	return best;
}

static int compare_addresses(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/* Calls within calls on one line begin at one address. */
static size_t sort_without_repeats(uint64_t *addresses, size_t count)
{
	size_t kept = 0;

	qsort(addresses, count, sizeof(*addresses), compare_addresses);
	for (size_t i = 0; i < count; i++)
		if (!kept || addresses[i] != addresses[kept - 1])
			addresses[kept++] = addresses[i];
	return kept;
}

static void search_line(void *data)
{
	const struct search *search = data;
	hsalite_lines *lines = search->lines;
	struct map owners = { 0 };
	size_t count = 0;

	REQUIRE_POINTER(search->file, "file");
	REQUIRE_POINTER(search->number, "number");
	REQUIRE_POINTER(search->addresses, "addresses");
	REQUIRE_POINTER(search->count, "count");
	*search->addresses = NULL;
	*search->count = 0;
	*search->number = first_line_from(lines, search->file, *search->number);
	if (!*search->number)
		return;
	pool_reset(&lines->search);

	uint64_t *addresses = pool_take(&lines->search, lines->statements.count * sizeof(uint64_t));

	for (size_t i = 0; i < lines->statements.count; i++) {
		const struct statement *statement = &lines->statements.items[i];
		uint64_t address = statement->address;

		if (statement->line.number != *search->number ||
		    !path_ends_in(statement->line.path, search->file))
			continue;

		const struct scope *owner = scope_owner(
			statement->caller ? statement->caller : scope_at(lines, address));
		uint64_t *first = map_find(&owners, (uintptr_t)owner);

		/* The arguments are not in their places before. */
		if (owner && !owner->outer && address == owner->entry)
			address = owner->prologue_end;
		if (!first) {
			first = &addresses[count++];
			*first = address;
			map_add(&lines->search, &owners, (uintptr_t)owner, first);
		}
		*first = address < *first ? address : *first;
	}
	*search->addresses = addresses;
	*search->count = sort_without_repeats(addresses, count);
}

hsa_status_t hsalite_lines_find(hsalite_lines *lines, const char *file, uint32_t *number,
				const uint64_t **addresses, size_t *count)
{
	return attempt(search_line, &(struct search){ lines, file, number, addresses, count });
}

/* Parameters */

struct parameter_query {
	hsalite_lines *lines;
	uint64_t entry;
	uint32_t index;
	hsalite_parameter *parameter;
	struct pool pool;
};

static void describe_parameter(void *data)
{
	struct parameter_query *query = data;
	const struct scope *function = scope_function(scope_at(query->lines, query->entry));
	uint32_t count = 0;

	if (!function)
		refuse_as(HSA_STATUS_ERROR_INVALID_INDEX,
			  "no function is described at %#" PRIx64 ". Compile the kernel with -g",
			  query->entry);
	FOR_EACH_CHILD(child, &function->die) {
		if (dwarf_tag(&child) != DW_TAG_formal_parameter || count++ != query->index)
			continue;

		const struct type *type = type_of(&query->pool, child);
		const struct type *pointed =
			type->kind == HSALITE_TYPE_POINTER ? type->target : &type_void;
		hsalite_parameter found = { .kind = type->kind,
					    .pointed_kind = pointed->kind,
					    .bytes = type->size,
					    .pointed_bytes = pointed->size };

		answer_sized(query->parameter, &found, sizeof(found), "parameter");
		return;
	}
	refuse_as(HSA_STATUS_ERROR_INVALID_INDEX,
		  "there is no parameter of index %u: the function has %u", query->index, count);
}

hsa_status_t hsalite_lines_parameter_at(hsalite_lines *lines, uint64_t entry, uint32_t index,
					hsalite_parameter *parameter)
{
	struct parameter_query query = { lines, entry, index, parameter, { 0 } };
	hsa_status_t status = attempt(describe_parameter, &query);

	pool_free(&query.pool);
	return status;
}
