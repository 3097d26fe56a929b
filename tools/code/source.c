/* Turns addresses into source lines and back, through libdw. */
#include "tools/code/source.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

#define MAX_SCOPE_DEPTH 256

const char source_advice[] = "For source lines, compile the kernel with -g";

/* A row of the line table at which a statement begins. */
struct statement {
	Dwarf_Addr address;
	const char *path;
	unsigned line;
	bool ends_prologue;
	Dwarf_Die unit;
};

struct source {
	void *image; /* our copy, since libelf writes to an image with compressed sections */
	Elf *elf;
	Dwarf *dwarf;
	struct statement *statements; /* unit by unit, in the order of addresses */
	size_t count;
};

static void add_statements(struct source *source, Dwarf_Die *unit)
{
	Dwarf_Lines *rows;
	size_t count;

	if (dwarf_getsrclines(unit, &rows, &count))
		return;
	source->statements =
		resize(source->statements, source->count + count, sizeof(*source->statements));
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		struct statement found = { .path = dwarf_linesrc(row, NULL, NULL), .unit = *unit };
		bool is_statement = false, is_end = false;
		int line = 0;

		dwarf_lineaddr(row, &found.address);
		dwarf_lineno(row, &line);
		dwarf_lineprologueend(row, &found.ends_prologue);
		dwarf_linebeginstatement(row, &is_statement);
		dwarf_lineendsequence(row, &is_end);
		found.line = (unsigned)line;
		if (is_statement && !is_end && line > 0 && found.path)
			source->statements[source->count++] = found;
	}
}

static bool next_unit(const struct source *source, Dwarf_CU **cursor, Dwarf_Die *unit)
{
	return source && source->dwarf &&
	       dwarf_get_units(source->dwarf, *cursor, cursor, NULL, NULL, unit, NULL) == 0;
}

struct source *source_open(const void *elf_image, size_t size)
{
	struct source *source = allocate(1, sizeof(*source));
	Dwarf_Die unit;

	elf_version(EV_CURRENT);
	source->image = memcpy(allocate(size, 1), elf_image, size);
	source->elf = elf_memory(source->image, size);
	source->dwarf = source->elf ? dwarf_begin_elf(source->elf, DWARF_C_READ, NULL) : NULL;
	for (Dwarf_CU *cursor = NULL; next_unit(source, &cursor, &unit);)
		add_statements(source, &unit);
	if (source->count)
		return source;
	source_close(source);
	return NULL;
}

void source_close(struct source *source)
{
	if (!source)
		return;
	dwarf_end(source->dwarf);
	elf_end(source->elf);
	free(source->statements);
	free(source->image);
	free(source);
}

/* Clang writes no .debug_aranges, without which dwarf_addrdie() finds nothing. */
static bool find_unit(const struct source *source, uint64_t address, Dwarf_Die *unit)
{
	for (Dwarf_CU *cursor = NULL; next_unit(source, &cursor, unit);)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

/* dwarf_getscopes() would do, but it does not look into namespaces. */
static bool find_innermost(Dwarf_Die *parent, uint64_t address, int depth, Dwarf_Die *innermost)
{
	Dwarf_Die child;

	if (depth > MAX_SCOPE_DEPTH)
		return false;
	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
		bool has_address = dwarf_haspc(&child, address) > 0;

		if (has_address)
			*innermost = child;
		else if (dwarf_tag(&child) != DW_TAG_namespace)
			continue;
		if (find_innermost(&child, address, depth + 1, innermost) || has_address)
			return true;
	}
	return false;
}

/* The blocks and functions around an address, from the inside out. The caller frees them. */
static int find_scopes(Dwarf_Die *unit, uint64_t address, Dwarf_Die **scopes)
{
	Dwarf_Die innermost;

	*scopes = NULL;
	if (!find_innermost(unit, address, 0, &innermost))
		return 0;
	return dwarf_getscopes_die(&innermost, scopes);
}

static bool set_line(struct source_line *line, Dwarf_Die *unit, const char *path, uint64_t number)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

	if (!path || !number)
		return false;
	if (path[0] == '/' || !directory)
		snprintf(line->path, sizeof(line->path), "%s", path);
	else
		snprintf(line->path, sizeof(line->path), "%s/%s", directory, path);
	line->number = (unsigned)number;
	return true;
}

static bool set_to_call_site(struct source_line *line, Dwarf_Die *unit, Dwarf_Die *scope)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, number;
	Dwarf_Files *files;

	return dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &attribute), &file) == 0 &&
	       dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &attribute), &number) == 0 &&
	       dwarf_getsrcfiles(unit, &files, NULL) == 0 &&
	       set_line(line, unit, dwarf_filesrc(files, file, NULL, NULL), number);
}

/* DWARF does not mark system headers, so they are known by where they are installed. */
static bool is_toolchain_file(const char *path)
{
	static const char *const folders[] = { "/usr/include/", "/include/hip/", "/include/c++/",
					       "/lib/clang/", "/hsalite/cc/" };

	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (strstr(path, folders[i]))
			return true;
	return false;
}

bool source_line_at(const struct source *source, uint64_t address, struct source_line *line)
{
	Dwarf_Die unit, *scopes;
	int number = 0;

	if (!find_unit(source, address, &unit))
		return false;

	Dwarf_Line *row = dwarf_getsrc_die(&unit, address);
	bool is_found = row && dwarf_lineno(row, &number) == 0 &&
			set_line(line, &unit, dwarf_linesrc(row, NULL, NULL), (unsigned)number);
	int count = find_scopes(&unit, address, &scopes);

	for (int i = 0; i < count && (!is_found || is_toolchain_file(line->path)); i++)
		is_found |= set_to_call_site(line, &unit, &scopes[i]);
	free(scopes);
	return is_found;
}

/* Names the function, or the inlined copy of one, that a statement belongs to. */
static Dwarf_Off function_of(struct statement *statement)
{
	Dwarf_Die *scopes;
	Dwarf_Off function = 0;
	int count = find_scopes(&statement->unit, statement->address, &scopes);

	for (int i = 0; i < count && !function; i++)
		if (dwarf_tag(&scopes[i]) != DW_TAG_lexical_block)
			function = dwarf_dieoffset(&scopes[i]);
	free(scopes);
	return function;
}

static bool is_in_file(struct statement *statement, const char *file)
{
	struct source_line line;

	if (!set_line(&line, &statement->unit, statement->path, statement->line) ||
	    strlen(file) > strlen(line.path))
		return false;

	const char *tail = line.path + strlen(line.path) - strlen(file);

	return !strcmp(tail, file) && (tail == line.path || tail[-1] == '/');
}

static unsigned first_line_from(const struct source *source, const char *file, unsigned wanted)
{
	unsigned best = 0;

	for (size_t i = 0; source && i < source->count; i++) {
		struct statement *statement = &source->statements[i];

		if (statement->line >= wanted && (!best || statement->line < best) &&
		    is_in_file(statement, file))
			best = statement->line;
	}
	return best;
}

size_t source_find_line(const struct source *source, const char *file, unsigned *number,
			uint64_t **addresses)
{
	Dwarf_Off *functions = NULL;
	size_t count = 0;

	*addresses = NULL;
	*number = first_line_from(source, file, *number);
	for (size_t i = 0; *number && i < source->count; i++) {
		struct statement *statement = &source->statements[i];
		size_t seen = 0;

		if (statement->line != *number || !is_in_file(statement, file))
			continue;

		Dwarf_Off function = function_of(statement);

		while (seen < count && functions[seen] != function)
			seen++;
		if (seen < count)
			continue;
		functions = resize(functions, count + 1, sizeof(*functions));
		*addresses = resize(*addresses, count + 1, sizeof(**addresses));
		functions[count] = function;
		(*addresses)[count++] = statement->address;
	}
	free(functions);
	return count;
}

/* The function whose code is at an address, whatever has been inlined there. */
static bool find_function(const struct source *source, uint64_t address, Dwarf_Die *function)
{
	Dwarf_Die unit, *scopes = NULL;
	int count = find_unit(source, address, &unit) ? find_scopes(&unit, address, &scopes) : 0;
	int at = 0;

	while (at < count && dwarf_tag(&scopes[at]) != DW_TAG_subprogram)
		at++;
	if (at < count)
		*function = scopes[at];
	free(scopes);
	return at < count;
}

uint64_t source_skip_prologue(const struct source *source, uint64_t entry)
{
	Dwarf_Die function;

	if (!find_function(source, entry, &function))
		return entry;
	for (size_t i = 0; i < source->count; i++) {
		const struct statement *statement = &source->statements[i];

		if (statement->ends_prologue && dwarf_haspc(&function, statement->address) > 0)
			return statement->address;
	}
	return entry;
}

/* Without typedefs and qualifiers. */
static bool find_type(Dwarf_Die *holder, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(holder, DW_AT_type, &attribute), type) &&
	       dwarf_peel_type(type, type) == 0;
}

static struct number_type number_type_in(Dwarf_Die *type)
{
	struct number_type number = { NUMBER_SIGNED, (size_t)dwarf_bytesize(type) };
	Dwarf_Attribute attribute;
	Dwarf_Word encoding;

	if (dwarf_tag(type) == DW_TAG_enumeration_type)
		return number;
	if (dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding) != 0 ||
	    encoding == DW_ATE_complex_float)
		number.kind = NUMBER_UNKNOWN;
	else if (encoding == DW_ATE_float)
		number.kind = NUMBER_FLOAT;
	else if (encoding == DW_ATE_unsigned)
		number.kind = NUMBER_UNSIGNED;
	return number;
}

static struct parameter_type type_of_parameter(Dwarf_Die *parameter)
{
	struct parameter_type found = { 0 };
	Dwarf_Die type, element;

	if (!find_type(parameter, &type))
		return found;
	if (dwarf_tag(&type) != DW_TAG_pointer_type)
		found.value = number_type_in(&type);
	else if (find_type(&type, &element))
		found.element = number_type_in(&element);
	return found;
}

bool source_parameters(const struct source *source, uint64_t entry, struct parameter_type *types,
		       size_t count)
{
	Dwarf_Die function, child;
	size_t found = 0;

	if (!find_function(source, entry, &function))
		return false;
	for (int end = dwarf_child(&function, &child); !end; end = dwarf_siblingof(&child, &child))
		if (dwarf_tag(&child) == DW_TAG_formal_parameter && found++ < count)
			types[found - 1] = type_of_parameter(&child);
	if (found != count)
		memset(types, 0, count * sizeof(*types));
	return found == count;
}
