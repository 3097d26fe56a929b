/*
 * Dynamic relocations: the places in the image that hold an address, such as tables of function
 * pointers. They are checked when the object is opened, and filled in once its address is known.
 */
#include <inttypes.h>
#include <stdlib.h>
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

/* Every relocation comes down to one of these addresses plus a constant. */
enum relocation_base {
	BASE_ZERO,
	BASE_IMAGE,
	BASE_IMPORT,
	BASE_WEAK_IMPORT,
};

struct relocation {
	uint64_t offset;
	uint64_t addend;
	const char *import; /* the symbol's name */
	enum relocation_base base;
	enum relocation_type type;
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

static bool read_base(const struct code_object *object, const struct elf_symbols *symbols,
		      size_t symbol_index, struct relocation *relocation,
		      struct loader_error *error)
{
	Elf64_Sym symbol;

	if (relocation->type == RELOCATION_RELATIVE64) {
		relocation->base = BASE_IMAGE;
		relocation->addend -= object->link_address;
		return true;
	}
	if (symbol_index == STN_UNDEF)
		return true;
	if (!elf_symbols_get(symbols, symbol_index, &symbol, &relocation->import, error))
		return false;

	if (symbol.st_shndx == SHN_UNDEF) {
		bool is_weak = ELF64_ST_BIND(symbol.st_info) == STB_WEAK;

		relocation->base = is_weak ? BASE_WEAK_IMPORT : BASE_IMPORT;
	} else if (symbol.st_shndx == SHN_ABS) {
		relocation->addend += symbol.st_value;
	} else {
		relocation->base = BASE_IMAGE;
		relocation->addend += symbol.st_value - object->link_address;
	}
	return true;
}

static bool read_relocation(const struct code_object *object, const struct elf_symbols *symbols,
			    Elf_Data *records, size_t index, struct relocation *relocation,
			    struct loader_error *error)
{
	Elf64_Rela record;

	if (!gelf_getrela(records, (int)index, &record))
		return DAMAGED(error, "relocation %zu: %s", index, elf_errmsg(-1));
	*relocation = (struct relocation){
		.offset = record.r_offset - object->link_address,
		.addend = record.r_addend,
		.base = BASE_ZERO,
		.type = ELF64_R_TYPE(record.r_info),
	};
	if (relocation->type == RELOCATION_NONE)
		return true;
	if (width_of(relocation->type) == 0)
		return REFUSE(error,
			      "relocation %zu has type %u, which only a linker can apply. "
			      "Link it with `ld.lld -shared`",
			      index, relocation->type);
	if (!code_object_segment_at(object, relocation->offset, width_of(relocation->type)))
		return DAMAGED(error, "relocation %zu is at %#" PRIx64 ", outside the segments",
			       index, record.r_offset);
	if (ELF64_R_SYM(record.r_info) >= symbols->count)
		return DAMAGED(error, "relocation %zu uses symbol %" PRIu64 " of only %zu", index,
			       ELF64_R_SYM(record.r_info), symbols->count);
	return read_base(object, symbols, ELF64_R_SYM(record.r_info), relocation, error);
}

static bool read_section(struct object *object, const struct elf_file *file, size_t section,
			 struct loader_error *error)
{
	struct elf_symbols symbols;
	Elf_Data *records;

	if (object->relocations)
		return DAMAGED(error, "section %zu is a second table of relocations", section);
	if (!elf_file_symbols(file, file->sections[section].sh_link, &symbols, error) ||
	    !elf_file_data(file, section, &records, error))
		return false;

	object->relocation_count = records->d_size / sizeof(Elf64_Rela);
	object->relocations = calloc(object->relocation_count + 1, sizeof(*object->relocations));
	if (!object->relocations)
		return NO_MEMORY(error);
	for (size_t i = 0; i < object->relocation_count; i++)
		if (!read_relocation(&object->public, &symbols, records, i, &object->relocations[i],
				     error))
			return false;
	return true;
}

static bool is_packed_relocations(uint32_t type)
{
	return type == SHT_REL || type == SECTION_RELR || type == SECTION_ANDROID_REL ||
	       type == SECTION_ANDROID_RELA || type == SECTION_ANDROID_RELR;
}

bool relocations_read(struct object *object, const struct elf_file *file,
		      struct loader_error *error)
{
	for (size_t i = 1; i < file->section_count; i++) {
		const Elf64_Shdr *section = &file->sections[i];

		/* Those outside the image were kept by --emit-relocs, and are applied already. */
		if (!(section->sh_flags & SHF_ALLOC))
			continue;
		if (is_packed_relocations(section->sh_type))
			return REFUSE(error,
				      "section %zu holds packed relocations. "
				      "Link it without --pack-dyn-relocs and -z rel",
				      i);
		if (section->sh_type == SHT_RELA && !read_section(object, file, i, error))
			return false;
	}
	return true;
}

/* Returns false if the relocation needs a symbol that nobody defines. */
static bool find_base(const struct relocation *relocation, const struct code_placement *placement,
		      uint64_t *address)
{
	if (relocation->base == BASE_ZERO || relocation->base == BASE_IMAGE) {
		*address = relocation->base == BASE_IMAGE ? placement->load_address : 0;
		return true;
	}
	if (placement->resolve &&
	    placement->resolve(placement->context, relocation->import, address))
		return true;
	*address = 0;
	return relocation->base == BASE_WEAK_IMPORT;
}

bool relocations_apply(const struct object *object, uint8_t *image,
		       const struct code_placement *placement, struct loader_error *error)
{
	for (size_t i = 0; i < object->relocation_count; i++) {
		const struct relocation *relocation = &object->relocations[i];
		uint64_t value;

		if (relocation->type == RELOCATION_NONE)
			continue;
		if (!find_base(relocation, placement, &value))
			return FAIL(
				error, LOADER_UNDEFINED_SYMBOL,
				"relocation %zu needs the symbol %s, which is not defined. Link "
				"its definition in, or define it in the executable before loading",
				i, escape(relocation->import).text);
		value += relocation->addend;

		if (relocation->type == RELOCATION_ABS32_HI)
			value >>= 32;
		if (relocation->type == RELOCATION_ABS32 && value > UINT32_MAX)
			return REFUSE(error,
				      "relocation %zu has 32 bits for the address %#" PRIx64
				      ". Rebuild it with 64-bit pointers",
				      i, value);
		/* Host and GPU are little endian, so the first four bytes are the low half. */
		memcpy(image + relocation->offset, &value, width_of(relocation->type));
	}
	return true;
}
