/*
 * Dynamic relocations: the places in the image that hold an address, such as tables of function
 * pointers. One walk over them checks them when the object is opened, and the same walk works out
 * their values once its address is known.
 */
#include <inttypes.h>
#include <string.h>

#include "loader/internal.h"

/* The types that may be left to a loader (LLVM, AMDGPUUsage.rst, "Relocation Records"). */
enum relocation_type {
	RELOCATION_NONE = 0,
	RELOCATION_ABS32_LO = 1,
	RELOCATION_ABS32_HI = 2,
	RELOCATION_ABS64 = 3,
	RELOCATION_ABS32 = 6,
	RELOCATION_RELATIVE64 = 13,
};

/* The section types that `ld.lld --pack-dyn-relocs` makes (LLVM, BinaryFormat/ELF.h). */
enum {
	SECTION_RELR = 19,
	SECTION_ANDROID_REL = 0x60000001,
	SECTION_ANDROID_RELA = 0x60000002,
	SECTION_ANDROID_RELR = 0x6fffff00,
};

/* A record that has been checked. */
struct relocation {
	size_t index;
	enum relocation_type type;
	uint64_t offset, addend;
	Elf64_Sym symbol;
	const char *name; /* the symbol's; NULL if there is none */
};

/* The bytes that a type writes; 0 if it is not one for a loader. */
static size_t width_of(enum relocation_type type)
{
	switch (type) {
	case RELOCATION_ABS32_LO:
	case RELOCATION_ABS32_HI:
	case RELOCATION_ABS32:
		return sizeof(uint32_t);
	case RELOCATION_ABS64:
	case RELOCATION_RELATIVE64:
		return sizeof(uint64_t);
	default:
		return 0;
	}
}

static bool read_relocation(const struct code_object *object, const struct elf_symbols *symbols,
			    Elf_Data *records, size_t index, struct relocation *relocation,
			    struct loader_error *error)
{
	Elf64_Rela record;

	if (!gelf_getrela(records, (int)index, &record))
		return DAMAGED(error, "relocation %zu: %s", index, elf_errmsg(-1));
	*relocation = (struct relocation){
		.index = index,
		.type = ELF64_R_TYPE(record.r_info),
		.offset = record.r_offset - object->link_address,
		.addend = record.r_addend,
	};
	if (relocation->type == RELOCATION_NONE)
		return true;
	if (width_of(relocation->type) == 0)
		return REFUSE(error,
			      "relocation %zu has type %u, which only a linker can apply\n"
			      "Link it with `ld.lld -shared`",
			      index, relocation->type);
	if (!code_object_segment_at(object, relocation->offset, width_of(relocation->type)))
		return DAMAGED(error, "relocation %zu is at %#" PRIx64 ", outside the segments",
			       index, record.r_offset);

	size_t symbol = ELF64_R_SYM(record.r_info);

	if (symbol >= symbols->count)
		return DAMAGED(error, "relocation %zu uses symbol %zu of only %zu", index, symbol,
			       symbols->count);
	return symbol == STN_UNDEF ||
	       elf_symbols_get(symbols, symbol, &relocation->symbol, &relocation->name, error);
}

/* What the addend is added to. Returns false if that is a symbol which nobody defines. */
static bool find_base(const struct code_object *object, const struct relocation *relocation,
		      const struct code_placement *placement, uint64_t *base)
{
	const Elf64_Sym *symbol = &relocation->symbol;
	uint64_t distance_moved = placement->load_address - object->link_address;

	if (relocation->type == RELOCATION_RELATIVE64) {
		*base = distance_moved;
	} else if (!relocation->name || symbol->st_shndx == SHN_ABS) {
		*base = symbol->st_value;
	} else if (symbol->st_shndx != SHN_UNDEF) {
		*base = symbol->st_value + distance_moved;
	} else if (!placement->resolve ||
		   !placement->resolve(placement->context, relocation->name, base)) {
		if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK)
			return false;
		*base = 0;
		if (placement->report_null_symbol)
			placement->report_null_symbol(placement->context, relocation->name);
	}
	return true;
}

static bool add_patch(const struct code_object *object, const struct relocation *relocation,
		      const struct code_placement *placement, struct code_patches *patches,
		      struct loader_error *error)
{
	uint64_t value;

	if (relocation->type == RELOCATION_NONE)
		return true;
	if (!find_base(object, relocation, placement, &value))
		return FAIL(error, LOADER_UNDEFINED_SYMBOL,
			    "relocation %zu needs the symbol %s, which is not defined\nLink "
			    "its definition in, or define it in the executable before loading",
			    relocation->index, escape(relocation->name).text);
	value += relocation->addend;

	if (relocation->type == RELOCATION_ABS32_HI)
		value >>= 32;
	if (relocation->type == RELOCATION_ABS32 && value > UINT32_MAX)
		return REFUSE(error,
			      "relocation %zu has 32 bits for the address %#" PRIx64
			      "\nRebuild it with 64-bit pointers",
			      relocation->index, value);

	struct code_patch *items = make_room(patches->items, patches->count, sizeof(*items));

	if (!items)
		return NO_MEMORY(error);
	patches->items = items;
	items[patches->count++] =
		(struct code_patch){ relocation->offset, value, width_of(relocation->type) };
	return true;
}

static bool is_packed_relocations(uint32_t type)
{
	return type == SHT_REL || type == SECTION_RELR || type == SECTION_ANDROID_REL ||
	       type == SECTION_ANDROID_RELA || type == SECTION_ANDROID_RELR;
}

/* Gives the index of the one section of dynamic relocations, or 0. */
static bool find_table(const struct elf_file *file, size_t *table, struct loader_error *error)
{
	*table = 0;
	for (size_t i = 1; i < file->section_count; i++) {
		const Elf64_Shdr *section = &file->sections[i];

		/* Those outside the image were kept by --emit-relocs, and are applied already. */
		if (!(section->sh_flags & SHF_ALLOC))
			continue;
		if (is_packed_relocations(section->sh_type))
			return REFUSE(error,
				      "section %zu holds packed relocations\n"
				      "Link it without --pack-dyn-relocs and -z rel",
				      i);
		if (section->sh_type == SHT_RELA && *table)
			return DAMAGED(error, "section %zu is a second table of relocations", i);
		if (section->sh_type == SHT_RELA)
			*table = i;
	}
	return true;
}

bool relocations_walk(const struct code_object *object, const struct elf_file *file,
		      const struct code_placement *placement, struct code_patches *patches,
		      struct loader_error *error)
{
	struct elf_symbols symbols;
	struct relocation relocation;
	Elf_Data *records;
	size_t table;

	if (!find_table(file, &table, error))
		return false;
	if (!table)
		return true;
	if (!elf_file_symbols(file, file->sections[table].sh_link, &symbols, error) ||
	    !elf_file_data(file, table, &records, error))
		return false;
	for (size_t i = 0; i < records->d_size / sizeof(Elf64_Rela); i++)
		if (!read_relocation(object, &symbols, records, i, &relocation, error) ||
		    (placement && !add_patch(object, &relocation, placement, patches, error)))
			return false;
	return true;
}
