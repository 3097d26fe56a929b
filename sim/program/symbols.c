/* Symbols come from libelf, lines from libdw, and readable names from the C++ library. */
#include "program/symbols.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEEPEST_SCOPE 200
#define LONGEST_MANGLED_NAME 1024 /* the demangler takes stack in proportion */

/* From the Itanium C++ ABI. Its header is for C++ alone. */
char *demangle(const char *name, char *buffer, size_t *length,
	       int *status) __asm__("__cxa_demangle");

struct function {
	uint64_t start, size;
	const char *symbol;
	const char *name; /* NULL until it is wanted */
};

struct symbols {
	Elf *elf;
	Dwarf *dwarf;
	struct function *functions; /* by start */
	size_t function_count;
	/* Addresses come function by function, and a library's unit has thousands to go through. */
	Dwarf_Die last_subprogram;
};

static int compare_functions(const void *first, const void *second)
{
	const struct function *a = first, *b = second;

	return (a->start > b->start) - (a->start < b->start);
}

static void add_functions(struct symbols *symbols, Elf_Scn *table, size_t names)
{
	Elf_Data *data = elf_getdata(table, NULL);
	const size_t most = data ? data->d_size / sizeof(Elf64_Sym) : 0;
	struct function *all =
		reallocarray(symbols->functions, symbols->function_count + most + 1, sizeof(*all));
	GElf_Sym symbol;

	if (!all)
		return;
	symbols->functions = all;
	for (size_t i = 0; i < most && gelf_getsym(data, (int)i, &symbol); i++) {
		const char *name = elf_strptr(symbols->elf, names, symbol.st_name);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
		    name)
			all[symbols->function_count++] =
				(struct function){ symbol.st_value, symbol.st_size, name, NULL };
	}
}

static struct symbols *symbols_open(void *bytes, size_t size)
{
	struct symbols *symbols = calloc(1, sizeof(*symbols));
	GElf_Shdr header;

	if (!symbols)
		return NULL;
	elf_version(EV_CURRENT);
	symbols->elf = elf_memory(bytes, size);
	if (elf_kind(symbols->elf) != ELF_K_ELF) {
		elf_end(symbols->elf);
		free(symbols);
		return NULL;
	}
	for (Elf_Scn *section = NULL; (section = elf_nextscn(symbols->elf, section));)
		if (gelf_getshdr(section, &header) &&
		    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
			add_functions(symbols, section, header.sh_link);
	if (symbols->function_count)
		qsort(symbols->functions, symbols->function_count, sizeof(struct function),
		      compare_functions);
	symbols->dwarf = dwarf_begin_elf(symbols->elf, DWARF_C_READ, NULL);
	return symbols;
}

static bool symbols_hold(struct symbols *symbols, uint64_t address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(symbols->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
			return true;
	return false;
}

/* A kernel in assembly often has a symbol without a size, which then reaches to the next. */
static struct function *find_function(const struct symbols *symbols, uint64_t address)
{
	size_t low = 0, high = symbols->function_count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (symbols->functions[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	struct function *function = low ? &symbols->functions[low - 1] : NULL;

	return function && (!function->size || address - function->start < function->size)
		       ? function
		       : NULL;
}

/* Without the prefix, a C function named f would come out as "float". */
static const char *readable_name(const char *symbol)
{
	const bool is_mangled = !strncmp(symbol, "_Z", 2) && strlen(symbol) <= LONGEST_MANGLED_NAME;
	const char *name = is_mangled ? demangle(symbol, NULL, NULL, NULL) : NULL;

	return name ? name : symbol;
}

/* Nothing in DWARF marks a system header, so these are the folders that toolchains install. */
static bool is_users_file(const char *path)
{
	static const char *const marks[] = { "/usr/include/", "/include/hip/", "/include/c++/",
					     "/lib/clang/",   "/hsalite/cc/",  "/tools/cc/",
					     "/device-libs/" };

	for (size_t i = 0; i < sizeof(marks) / sizeof(*marks); i++)
		if (strstr(path, marks[i]))
			return false;
	return true;
}

struct line {
	const char *file;
	Dwarf_Word number;
};

/* Called from the outermost line inwards, so the innermost of the user's lines remains. */
static void consider_line(struct line *best, struct line line)
{
	if (line.file && line.number && (!best->file || is_users_file(line.file)))
		*best = line;
}

static struct line call_of(Dwarf_Die *scope, Dwarf_Files *files)
{
	struct line line = { 0 };
	Dwarf_Attribute value;
	Dwarf_Word index;

	if (files && !dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &value), &index) &&
	    !dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &value), &line.number))
		line.file = dwarf_filesrc(files, index, NULL, NULL);
	return line;
}

/* The child of a scope that has the address, perhaps within namespaces. */
static bool find_scope(Dwarf_Die *scope, uint64_t address, unsigned depth, Dwarf_Die *found)
{
	Dwarf_Die child;

	if (depth == DEEPEST_SCOPE || dwarf_child(scope, &child))
		return false;
	do {
		if (dwarf_haspc(&child, address) == 1) {
			*found = child;
			return true;
		}
		if (dwarf_tag(&child) == DW_TAG_namespace &&
		    find_scope(&child, address, depth + 1, found))
			return true;
	} while (!dwarf_siblingof(&child, &child));
	return false;
}

/* Descends through the inlined calls around an address. */
static void follow_calls(struct symbols *symbols, Dwarf_Die *unit, uint64_t address,
			 struct line *best)
{
	Dwarf_Die *subprogram = &symbols->last_subprogram;
	Dwarf_Files *files = NULL;

	if ((!subprogram->addr || subprogram->cu != unit->cu ||
	     dwarf_haspc(subprogram, address) != 1) &&
	    !find_scope(unit, address, 0, subprogram))
		return;
	Dwarf_Die scope = *subprogram;

	dwarf_getsrcfiles(unit, &files, NULL);
	for (unsigned depth = 0; find_scope(&scope, address, depth, &scope); depth++)
		consider_line(best, call_of(&scope, files));
}

static struct line line_in_table(Dwarf_Die *unit, uint64_t address)
{
	Dwarf_Line *row = dwarf_getsrc_die(unit, address);
	int number = 0;

	if (!row || dwarf_lineno(row, &number) || number <= 0)
		return (struct line){ 0 };
	return (struct line){ dwarf_linesrc(row, NULL, NULL), number };
}

/* Code that was merged from several lines has none, and takes that of the code before it. */
static struct line find_line(struct symbols *symbols, Dwarf_Die *unit, uint64_t address,
			     uint64_t offset_in_function)
{
	struct line best = { 0 };

	follow_calls(symbols, unit, address, &best);
	consider_line(&best, line_in_table(unit, address));
	for (uint64_t back = 4; !best.file && back <= offset_in_function; back += 4)
		if (line_in_table(unit, address - back).file)
			return find_line(symbols, unit, address - back, 0);
	return best;
}

static void describe_line(struct symbols *symbols, Dwarf_Die *unit, uint64_t address,
			  struct place *place)
{
	const struct line line = find_line(symbols, unit, address, place->offset);
	Dwarf_Attribute value;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &value));
	char *joined = NULL, *plain;

	if (!line.file)
		return;
	place->file = line.file;
	if (line.file[0] != '/' && folder && asprintf(&joined, "%s/%s", folder, line.file) >= 0)
		place->file = joined;
	place->line = line.number;
	place->is_users = is_users_file(place->file);
	plain = strstr(place->file, "./") ? realpath(place->file, NULL) : NULL;
	if (plain) {
		if (place->file == joined)
			free(joined);
		place->file = plain;
	}
}

static const char *symbols_describe(struct symbols *symbols, uint64_t address, struct place *place)
{
	struct function *function = find_function(symbols, address);
	Dwarf_CU *cursor = NULL;
	Dwarf_Die unit;

	if (function) {
		if (!function->name)
			function->name = readable_name(function->symbol);
		place->function = function->name;
		place->offset = address - function->start;
	}
	/* Code objects have no table of their units' addresses, so each unit is asked. */
	while (symbols->dwarf && !place->file &&
	       !dwarf_get_units(symbols->dwarf, cursor, &cursor, NULL, NULL, &unit, NULL))
		if (dwarf_haspc(&unit, address) == 1)
			describe_line(symbols, &unit, address, place);
	return function ? function->symbol : NULL;
}

const struct symbol_reader hsalite_sim_symbol_reader = { symbols_open, symbols_hold,
							 symbols_describe };
