/* Reads the functions and the relocations of a code object that the loader has accepted. */
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>

#include "tools/code/names.h"
#include "tools/inspect/inspect.h"
#include "tools/report.h"

/* A table of symbols or relocations. */
struct table {
	Elf *elf;
	Elf_Data *data; /* NULL if there is none */
	Elf64_Shdr header;
};

static Elf *open_elf(const struct code_object *object)
{
	elf_version(EV_CURRENT);
	return elf_memory((char *)object->bytes, object->size);
}

static struct table table_at(Elf *elf, Elf_Scn *section)
{
	struct table table = { .elf = elf };

	if (gelf_getshdr(section, &table.header))
		table.data = elf_getdata(section, NULL);
	return table;
}

static struct table find_table(Elf *elf, uint32_t type, uint64_t flags)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		struct table table = table_at(elf, section);

		if (table.header.sh_type == type && (table.header.sh_flags & flags) == flags)
			return table;
	}
	return (struct table){ .elf = elf };
}

/* Returns the symbol's name, or NULL past the end of the table. */
static const char *read_symbol(const struct table *symbols, size_t index, Elf64_Sym *symbol)
{
	if (!gelf_getsym(symbols->data, (int)index, symbol))
		return NULL;

	const char *name = elf_strptr(symbols->elf, symbols->header.sh_link, symbol->st_name);

	return name ? name : "";
}

/* Gives the function its code: as much as it claims, or else all up to its segment's end. */
static bool locate(const struct code_object *object, struct function *function)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const struct code_segment *segment = &object->segments[i];
		uint64_t start = function->address - object->link_address - segment->offset;

		if (!segment->is_executable || start >= segment->file_size)
			continue;
		function->code = segment->bytes + start;
		if (!function->size || function->size > segment->file_size - start)
			function->size = segment->file_size - start;
		return true;
	}
	return false;
}

/* At one address, a kernel comes before the function symbol of its code. */
static int compare_functions(const void *first, const void *second)
{
	const struct function *a = first, *b = second;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return !a->kernel - !b->kernel;
}

/* Hand-written code may have no symbols for its functions, or give them no size. */
static size_t merge_functions(const struct code_object *object, struct function *all, size_t count)
{
	size_t kept = 0;

	qsort(all, count, sizeof(*all), compare_functions);
	for (size_t i = 0; i < count; i++) {
		struct function *last = kept ? &all[kept - 1] : NULL;
		bool has_code = locate(object, &all[i]);

		if (has_code && last && last->address == all[i].address && !all[i].kernel) {
			last->size = all[i].size;
		} else if (has_code) {
			if (last && last->address != all[i].address &&
			    last->size > all[i].address - last->address)
				last->size = all[i].address - last->address;
			all[kept++] = all[i];
			continue;
		}
		free(all[i].name);
	}
	return kept;
}

struct function *list_functions(const struct code_object *object, size_t *count)
{
	Elf *elf = open_elf(object);
	struct table symbols = find_table(elf, SHT_SYMTAB, 0);
	const char *name;
	Elf64_Sym symbol;
	size_t found = 0;

	if (!symbols.data)
		symbols = find_table(elf, SHT_DYNSYM, 0);

	struct function *all = allocate(
		object->symbol_count + symbols.header.sh_size / sizeof(symbol), sizeof(*all));

	for (const struct code_symbol *kernel = object->symbols;
	     kernel < object->symbols + object->symbol_count; kernel++)
		if (kernel->kind == CODE_SYMBOL_KERNEL)
			all[found++] =
				(struct function){ linker_name(kernel),
						   object->link_address + kernel->entry_offset,
						   .kernel = kernel };
	for (size_t i = 0; (name = read_symbol(&symbols, i, &symbol)); i++)
		if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
			all[found++] = (struct function){ new_text("%s", name), symbol.st_value,
							  .size = symbol.st_size };
	elf_end(elf);
	*count = merge_functions(object, all, found);
	return all;
}

/* The types that the loader accepts (LLVM, AMDGPUUsage.rst, "Relocation Records"). */
static const char *relocation_name(uint64_t type)
{
	static const char *const names[] = {
		[0] = "R_AMDGPU_NONE",	[1] = "R_AMDGPU_ABS32_LO", [2] = "R_AMDGPU_ABS32_HI",
		[3] = "R_AMDGPU_ABS64", [6] = "R_AMDGPU_ABS32",	   [13] = "R_AMDGPU_RELATIVE64",
	};

	return type < COUNT_OF(names) && names[type] ? names[type] : "unknown";
}

static void report_relocation(const Elf64_Rela *record, const struct table *symbols)
{
	const char *type = relocation_name(ELF64_R_TYPE(record->r_info));
	Elf64_Sym symbol;
	const char *name = read_symbol(symbols, ELF64_R_SYM(record->r_info), &symbol);
	bool is_negative = record->r_addend < 0;

	if (!name)
		name = "";
	report_line("%#-10" PRIx64 " %-20s %s %c %#" PRIx64, record->r_offset, type,
		    name[0] ? escape(name).text : "load address", is_negative ? '-' : '+',
		    is_negative ? -(uint64_t)record->r_addend : (uint64_t)record->r_addend);
	report_open_object(NULL, NULL);
	report_number("address", NULL, record->r_offset);
	report_text("type", NULL, type);
	report_text("symbol", NULL, name);
	report_signed("addend", record->r_addend);
	report_close();
}

void report_relocations(const struct code_object *object)
{
	Elf *elf = open_elf(object);
	struct table records = find_table(elf, SHT_RELA, SHF_ALLOC);
	struct table symbols = table_at(elf, elf_getscn(elf, records.header.sh_link));
	Elf64_Rela record;

	report_open_list("relocations", records.data ? "relocations" : "no relocations");
	for (int i = 0; gelf_getrela(records.data, i, &record); i++)
		report_relocation(&record, &symbols);
	report_close();
	elf_end(elf);
}
