/* Walks a code object's DWARF once, and answers questions about addresses and names. */
#include "source/index.h"

#define MAX_DEPTH 256
#define MAX_CONTAINER_LENGTH 1024
#define MAX_STRAY_DISTANCE 1024 /* rows */

/* Attributes */

const char *die_name(Dwarf_Die die)
{
	const char *name = dwarf_diename(&die);

	return name ? name : "";
}

const char *die_linkage_name(Dwarf_Die die)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(&die, DW_AT_linkage_name, &attribute));
}

uint64_t die_number(Dwarf_Die die, unsigned attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(&die, attribute, &found), &number) ? otherwise
										       : number;
}

bool die_reference(Dwarf_Die die, unsigned attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(&die, attribute, &found), target);
}

long clang_version_of(Dwarf_Die die)
{
	static const char before_version[] = "clang version ";
	Dwarf_Attribute attribute;
	Dwarf_Die unit;
	const char *producer = dwarf_formstring(
		dwarf_attr(dwarf_diecu(&die, &unit, NULL, NULL), DW_AT_producer, &attribute));
	const char *version = producer ? strstr(producer, before_version) : NULL;

	return version ? strtol(version + strlen(before_version), NULL, 10) : 0;
}

/* Lines */

static hsalite_line line_in(hsalite_lines *lines, Dwarf_Die *unit, const char *path,
			    uint64_t number)
{
	if (!path)
		return (hsalite_line){ "", 0 };

	char *whole = map_find(&lines->paths, (uintptr_t)path);

	if (!whole) {
		Dwarf_Attribute attribute;
		const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));

		whole = path[0] == '/' || !folder ? pool_text(&lines->pool, "%s", path)
						  : pool_text(&lines->pool, "%s/%s", folder, path);
		map_add(&lines->pool, &lines->paths, (uintptr_t)path, whole);
	}
	return (hsalite_line){ whole, number <= INT32_MAX ? (uint32_t)number : 0 };
}

static hsalite_line line_from(hsalite_lines *lines, Dwarf_Die *unit, Dwarf_Line *row)
{
	Dwarf_Line *better = map_find(&lines->strays, (uintptr_t)row);
	int number = 0;

	row = better ? better : row;
	dwarf_lineno(row, &number);
	return line_in(lines, unit, dwarf_linesrc(row, NULL, NULL), (unsigned)number);
}

static bool next_unit(const hsalite_lines *lines, Dwarf_CU **cursor, Dwarf_Die *unit)
{
	return lines && dwarf_get_units(lines->dwarf, *cursor, cursor, NULL, NULL, unit, NULL) == 0;
}

/* Clang writes no .debug_aranges, without which dwarf_addrdie() finds nothing. */
hsalite_line line_of_row(hsalite_lines *lines, uint64_t address)
{
	Dwarf_Die unit;

	for (Dwarf_CU *cursor = NULL; next_unit(lines, &cursor, &unit);)
		if (unit.addr && dwarf_haspc(&unit, address) > 0)
			return line_from(lines, &unit, dwarf_getsrc_die(&unit, address));
	return (hsalite_line){ "", 0 };
}

hsalite_line line_of_call(hsalite_lines *lines, const struct scope *inlined)
{
	Dwarf_Die die = inlined->die, unit;
	Dwarf_Files *files;

	if (!dwarf_diecu(&die, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL))
		return (hsalite_line){ "", 0 };
	return line_in(lines, &unit,
		       dwarf_filesrc(files, die_number(die, DW_AT_call_file, SIZE_MAX), NULL, NULL),
		       die_number(die, DW_AT_call_line, 0));
}

bool is_toolchain_file(const char *path)
{
	static const char *const folders[] = { "/usr/include/", "/include/hip/", "/include/c++/",
					       "/lib/clang/",	"/hsalite/cc/",	 "/cc/include/" };

	for (size_t i = 0; i < COUNT_OF(folders); i++)
		if (strstr(path, folders[i]))
			return true;
	return false;
}

/* Scopes */

static struct scope *function_at(const hsalite_lines *lines, uint64_t address)
{
	size_t low = 0, high = lines ? lines->ranges.count : 0;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines->ranges.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < lines->ranges.items[low - 1].end
		       ? lines->ranges.items[low - 1].function
		       : NULL;
}

const struct scope *scope_at(const hsalite_lines *lines, uint64_t address)
{
	struct scope *found = function_at(lines, address);

	for (struct scope *inner = found ? found->first_inner : NULL; inner;) {
		bool is_inside = inner->entry <= address && dwarf_haspc(&inner->die, address) > 0;

		found = is_inside ? inner : found;
		inner = is_inside ? inner->first_inner : inner->next;
	}
	return found;
}

const struct scope *scope_owner(const struct scope *scope)
{
	while (scope && scope->tag == DW_TAG_lexical_block)
		scope = scope->outer;
	return scope;
}

const struct scope *scope_function(const struct scope *scope)
{
	while (scope && scope->outer)
		scope = scope->outer;
	return scope;
}

/* Clang describes the calls only of such a function. */
bool scope_is_optimised(const struct scope *function)
{
	Dwarf_Die die = function->die;

	return dwarf_hasattr(&die, DW_AT_call_all_calls) ||
	       dwarf_hasattr(&die, DW_AT_GNU_all_call_sites);
}

/* Names */

const struct global *globals_named(const hsalite_lines *lines, const char *name, size_t *count)
{
	size_t low = 0, high = lines ? lines->globals.count : 0, end = high;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(lines->globals.items[middle].name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (*count = 0; low + *count < end; ++*count)
		if (strcmp(lines->globals.items[low + *count].name, name) != 0)
			break;
	return *count ? &lines->globals.items[low] : NULL;
}

/* The walk */

struct surroundings {
	Dwarf_Die parent, function;
	struct scope *scope;
	const char *container;
	int depth;
};

/* Returns NULL if it has no code. The linker gives code that it has dropped the address 0. */
static struct scope *add_scope(hsalite_lines *lines, Dwarf_Die *die, int tag, struct scope *outer)
{
	struct scope *scope = NULL;
	Dwarf_Addr base, start, end;

	if (tag != DW_TAG_subprogram && !outer)
		return NULL;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (!start || start >= end)
			continue;
		if (!scope) {
			scope = pool_take(&lines->pool, sizeof(*scope));
			*scope = (struct scope){ .die = *die, .tag = tag, .entry = start };
		}
		scope->prologue_end = scope->entry = start < scope->entry ? start : scope->entry;
		if (tag == DW_TAG_subprogram)
			LIST_ADD(&lines->pool, lines->ranges,
				 (struct function_range){ start, end, scope });
	}
	if (!scope || tag == DW_TAG_subprogram)
		return scope;
	scope->outer = outer;
	scope->next = outer->first_inner;
	outer->first_inner = scope;
	if (tag == DW_TAG_inlined_subroutine)
		LIST_ADD(&lines->pool, lines->statements,
			 (struct statement){ scope->entry, line_of_call(lines, scope), outer });
	return scope;
}

static void add_global(hsalite_lines *lines, Dwarf_Die *die, const struct surroundings *around)
{
	const char *name = die_name(*die);

	if (*name && !dwarf_hasattr(die, DW_AT_declaration))
		LIST_ADD(&lines->pool, lines->globals,
			 (struct global){ name, around->container, *die, around->parent });
}

static const char *container_within(hsalite_lines *lines, Dwarf_Die *die, const char *outer)
{
	const char *name = die_name(*die);

	if (!*name || strlen(outer) + strnlen(name, MAX_CONTAINER_LENGTH) >= MAX_CONTAINER_LENGTH)
		return outer;
	return pool_text(&lines->pool, "%s%s::", outer, name);
}

static void walk_children(hsalite_lines *lines, const struct surroundings *around)
{
	FOR_EACH_CHILD(child, &around->parent) {
		struct surroundings inside = *around;
		int tag = dwarf_tag(&child);

		inside.parent = child;
		switch (tag) {
		case DW_TAG_subprogram:
			inside.function = child;
			__attribute__((fallthrough));
		case DW_TAG_inlined_subroutine:
		case DW_TAG_lexical_block:
			inside.scope = add_scope(lines, &child, tag, around->scope);
			if (!inside.scope && tag == DW_TAG_lexical_block)
				inside.scope = around->scope;
			break;
		case DW_TAG_variable:
			if (!around->function.addr)
				add_global(lines, &child, around);
			if (is_unplaced_shared(child))
				LIST_ADD(&lines->pool, lines->shared,
					 (struct shared_variable){ child, around->function });
			continue;
		case DW_TAG_enumerator:
		case DW_TAG_typedef:
			add_global(lines, &child, around);
			continue;
		case DW_TAG_structure_type:
		case DW_TAG_class_type:
		case DW_TAG_union_type:
		case DW_TAG_enumeration_type:
			add_global(lines, &child, around);
			__attribute__((fallthrough));
		case DW_TAG_namespace:
			inside.container = container_within(lines, &child, around->container);
			break;
		default:
			continue;
		}
		if (++inside.depth < MAX_DEPTH)
			walk_children(lines, &inside);
	}
}

struct position {
	const char *path;
	int line, column;
	Dwarf_Addr address;
};

static struct position position_at(Dwarf_Lines *rows, size_t index)
{
	Dwarf_Line *row = dwarf_onesrcline(rows, index);
	struct position position = { .path = dwarf_linesrc(row, NULL, NULL) };

	dwarf_lineno(row, &position.line);
	dwarf_linecol(row, &position.column);
	dwarf_lineaddr(row, &position.address);
	return position;
}

/*
 * Even at -O0, clang 22 gives the address of a __shared__ array at its first use in a block the
 * position of its last use. A breakpoint on that later line would stop too early.
 */
static bool is_stray_row(const hsalite_lines *lines, Dwarf_Lines *rows, size_t index, size_t count)
{
	if (index == 0 || index + 1 >= count)
		return false;

	struct position before = position_at(rows, index - 1), row = position_at(rows, index);
	const struct scope *function = function_at(lines, row.address);

	if (!before.line || row.line <= before.line || row.path != before.path ||
	    before.line != position_at(rows, index + 1).line || !function ||
	    scope_is_optimised(function))
		return false;
	for (size_t i = index + 2; i < count && i - index < MAX_STRAY_DISTANCE; i++) {
		struct position later = position_at(rows, i);

		if (later.path == row.path && later.line == row.line && later.column == row.column)
			return function_at(lines, later.address) == function;
	}
	return false;
}

static void add_rows(hsalite_lines *lines, Dwarf_Die *unit)
{
	Dwarf_Lines *rows;
	size_t count;

	if (dwarf_getsrclines(unit, &rows, &count))
		return;
	/* Backwards, so that a function's first end of a prologue is the one that stays. */
	for (size_t i = count; i--;) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);

		if (is_stray_row(lines, rows, i, count))
			map_add(&lines->pool, &lines->strays, (uintptr_t)row,
				dwarf_onesrcline(rows, i - 1));

		struct statement found = { .line = line_from(lines, unit, row) };
		bool is_statement = false, is_end = false, ends_prologue = false;

		dwarf_lineaddr(row, &found.address);
		dwarf_lineprologueend(row, &ends_prologue);
		dwarf_linebeginstatement(row, &is_statement);
		dwarf_lineendsequence(row, &is_end);
		if (is_end)
			continue;
		if (is_statement && found.line.number)
			LIST_ADD(&lines->pool, lines->statements, found);

		struct scope *function = ends_prologue ? function_at(lines, found.address) : NULL;

		if (function && !scope_is_optimised(function))
			function->prologue_end = found.address;
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct function_range *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

static int compare_globals(const void *left, const void *right)
{
	const struct global *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : (a->die.addr > b->die.addr) - (a->die.addr < b->die.addr);
}

void index_build(hsalite_lines *lines)
{
	Dwarf_Die unit;

	for (Dwarf_CU *cursor = NULL; next_unit(lines, &cursor, &unit);)
		if (unit.addr)
			walk_children(lines,
				      &(struct surroundings){ .parent = unit, .container = "" });
	if (lines->ranges.count)
		qsort(lines->ranges.items, lines->ranges.count, sizeof(struct function_range),
		      compare_ranges);
	if (lines->globals.count)
		qsort(lines->globals.items, lines->globals.count, sizeof(struct global),
		      compare_globals);
	for (Dwarf_CU *cursor = NULL; next_unit(lines, &cursor, &unit);)
		if (unit.addr)
			add_rows(lines, &unit);
}
