/*
 * The kernels and variables that a code object exports, and the hash tables that find them.
 *
 * A kernel k has two ELF symbols: the function "k", and its descriptor, the data object "k.kd". A
 * dispatch needs only the descriptor, so that is the one that HSA calls the kernel.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "loader/internal.h"

enum {
	SMALLEST_INSTRUCTION_SIZE = 4
};

/* The high half of the product counts too: in the low half, a change to the top bit stays there. */
static uint64_t mix(uint64_t value)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
	unsigned __int128 product = (unsigned __int128)value * golden_ratio;

	return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/*
 * Takes eight bytes a step, because mangled names run to hundreds. It starts from an address, which
 * a file cannot know, so names cannot be chosen to collide.
 */
static uint64_t hash_name(const struct code_object *object, const char *name, size_t length)
{
	uint64_t hash = mix((uintptr_t)object->symbol_slots + length);
	size_t i = 0;

	for (uint64_t word; i + sizeof(word) <= length; i += sizeof(word)) {
		memcpy(&word, name + i, sizeof(word));
		hash = mix(hash ^ word);
	}
	for (; i < length; i++)
		hash = mix(hash ^ (uint8_t)name[i]);
	return mix(hash);
}

/* The slot that holds a name, or else the free slot where it belongs. The table is never full. */
static uint32_t *find_slot(const struct code_object *object, const char *name, size_t length)
{
	for (uint64_t i = hash_name(object, name, length);; i++) {
		uint32_t *slot = &object->symbol_slots[i & (object->slot_count - 1)];

		if (*slot == 0)
			return slot;

		const struct code_symbol *symbol = &object->symbols[*slot - 1];

		if (symbol->name_length == length && memcmp(symbol->name, name, length) == 0)
			return slot;
	}
}

const struct code_symbol *code_object_find(const struct code_object *object, const char *name)
{
	uint32_t slot = *find_slot(object, name, strlen(name));

	return slot ? &object->symbols[slot - 1] : NULL;
}

static uint32_t *find_kernel_slot(const struct code_object *object, uint64_t offset)
{
	for (uint64_t i = mix(mix((uintptr_t)object->kernel_slots) ^ offset);; i++) {
		uint32_t *slot = &object->kernel_slots[i & (object->slot_count - 1)];

		if (*slot == 0 || object->symbols[*slot - 1].offset == offset)
			return slot;
	}
}

const struct code_symbol *code_object_kernel_at(const struct code_object *object, uint64_t offset)
{
	uint32_t slot = *find_kernel_slot(object, offset);

	return slot ? &object->symbols[slot - 1] : NULL;
}

/* The bytes of a range of the image, or NULL if the file does not hold them all. */
static const uint8_t *file_bytes_at(const struct code_object *object, uint64_t offset,
				    uint64_t size)
{
	const struct code_segment *segment = code_object_segment_at(object, offset, size);

	if (!segment || !range_fits(offset - segment->offset, size, segment->file_size))
		return NULL;
	return segment->bytes + (offset - segment->offset);
}

struct kernel_descriptor code_object_descriptor(const struct code_object *object,
						const struct code_symbol *kernel)
{
	const uint8_t *bytes = file_bytes_at(object, kernel->offset, kernel->size);
	struct kernel_descriptor descriptor = { 0 };

	if (bytes && kernel->size == sizeof(descriptor))
		memcpy(&descriptor, bytes, sizeof(descriptor));
	return descriptor;
}

static bool is_code(const struct code_object *object, uint64_t offset)
{
	return file_bytes_at(object, offset, SMALLEST_INSTRUCTION_SIZE) &&
	       code_object_segment_at(object, offset, SMALLEST_INSTRUCTION_SIZE)->is_executable;
}

/* Hand-written assembly easily gets this wrong, and the GPU would drop the low bits unasked. */
static bool check_alignment(const struct code_symbol *kernel, const char *part, uint64_t offset,
			    unsigned alignment, struct loader_error *error)
{
	if (offset % alignment == 0)
		return true;
	return REFUSE(error,
		      "the %s of kernel %s is not aligned to %u bytes\nPut `.balign %u` before it",
		      part, escape(kernel->name).text, alignment, alignment);
}

static bool read_kernel(const struct code_object *object, struct code_symbol *kernel,
			struct loader_error *error)
{
	struct kernel_descriptor descriptor = code_object_descriptor(object, kernel);

	if (kernel->size != sizeof(descriptor) ||
	    !file_bytes_at(object, kernel->offset, kernel->size))
		return DAMAGED(error, "%s is not a kernel descriptor of %zu bytes",
			       escape(kernel->name).text, sizeof(descriptor));

	kernel->kind = CODE_SYMBOL_KERNEL;
	kernel->uses_dynamic_stack = descriptor.properties & KERNEL_USES_DYNAMIC_STACK;
	kernel->wavefront_size = descriptor.properties & KERNEL_IS_WAVE32 ? 32 : 64;
	kernel->spans_two_cus = descriptor.rsrc1 & RSRC1_WGP_MODE;
	kernel->vgpr_granules = (descriptor.rsrc1 & RSRC1_VGPR_GRANULES) + 1;
	kernel->kernarg_size = descriptor.kernarg_size;
	kernel->group_segment_size = descriptor.group_segment_size;
	kernel->private_segment_size = descriptor.private_segment_size;
	kernel->entry_offset = kernel->offset + (uint64_t)descriptor.entry_distance;

	if (!is_code(object, kernel->entry_offset))
		return DAMAGED(error, "the entry point of kernel %s is outside the code",
			       escape(kernel->name).text);
	return check_alignment(kernel, "descriptor", kernel->offset, KERNEL_DESCRIPTOR_ALIGNMENT,
			       error) &&
	       check_alignment(kernel, "entry point", kernel->entry_offset, KERNEL_ENTRY_ALIGNMENT,
			       error);
}

static bool has_kernel_name(const struct code_symbol *symbol)
{
	return symbol->name_length >= KERNEL_SUFFIX_LENGTH &&
	       strcmp(symbol->name + symbol->name_length - KERNEL_SUFFIX_LENGTH, KERNEL_SUFFIX) ==
		       0;
}

static bool read_symbol(const struct code_object *object, const struct elf_file *file,
			const Elf64_Sym *entry, const char *name, struct code_symbol *symbol,
			struct loader_error *error)
{
	if (entry->st_shndx >= file->section_count)
		return DAMAGED(error, "symbol %s is in section %u, which does not exist",
			       escape(name).text, entry->st_shndx);

	const Elf64_Shdr *section = &file->sections[entry->st_shndx];

	if (section->sh_addralign != 0 && !is_valid_alignment(section->sh_addralign))
		return DAMAGED(error, "symbol %s has an alignment of %" PRIu64, escape(name).text,
			       section->sh_addralign);
	*symbol = (struct code_symbol){
		.name = name,
		.name_length = strlen(name),
		.offset = entry->st_value - object->link_address,
		.size = entry->st_size,
		.alignment = section->sh_addralign ? section->sh_addralign : 1,
		.kind = CODE_SYMBOL_VARIABLE,
		.is_const = !(section->sh_flags & SHF_WRITE),
		.is_weak = ELF64_ST_BIND(entry->st_info) == STB_WEAK,
	};
	if (has_kernel_name(symbol))
		return read_kernel(object, symbol, error);
	/* A variable of no size may be all that its segment has, and that segment is left out. */
	if (symbol->size != 0 && !code_object_segment_at(object, symbol->offset, symbol->size))
		return DAMAGED(error, "variable %s is outside the segments", escape(name).text);
	return true;
}

/* Counts in the symbol that was read last. */
static bool add_symbol(struct code_object *object, struct loader_error *error)
{
	const struct code_symbol *symbol = &object->symbols[object->symbol_count];
	uint32_t *slot = find_slot(object, symbol->name, symbol->name_length);

	if (*slot != 0)
		return FAIL(error, LOADER_DUPLICATE_SYMBOL,
			    "it defines %s twice\nRename one of them", escape(symbol->name).text);
	*slot = ++object->symbol_count;
	if (symbol->kind == CODE_SYMBOL_KERNEL && !code_object_kernel_at(object, symbol->offset))
		*find_kernel_slot(object, symbol->offset) = *slot;
	return true;
}

static bool is_exported_data(const Elf64_Sym *entry)
{
	return ELF64_ST_TYPE(entry->st_info) == STT_OBJECT &&
	       ELF64_ST_BIND(entry->st_info) != STB_LOCAL && entry->st_shndx != SHN_UNDEF &&
	       entry->st_shndx != SHN_ABS;
}

/* Makes room for every ELF symbol. The pages of the part that stays unused are never touched. */
static bool allocate_symbols(struct code_object *object, size_t count, struct loader_error *error)
{
	object->slot_count = 1;
	while (object->slot_count <= count + count / 2)
		object->slot_count *= 2;
	object->symbol_slots = calloc(2 * object->slot_count, sizeof(*object->symbol_slots));
	object->symbols = reallocarray(NULL, count + 1, sizeof(*object->symbols));
	if (!object->symbol_slots || !object->symbols)
		return NO_MEMORY(error);
	object->kernel_slots = object->symbol_slots + object->slot_count;
	return true;
}

bool symbols_read(struct code_object *object, const struct elf_file *file,
		  struct loader_error *error)
{
	struct elf_symbols table;
	uint64_t name_bytes = 0;

	if (!elf_file_fullest_symbols(file, &table, error) ||
	    !allocate_symbols(object, table.count, error))
		return false;

	for (size_t i = 1; i < table.count; i++) {
		struct code_symbol *symbol = &object->symbols[object->symbol_count];
		Elf64_Sym entry;
		const char *name;

		if (!elf_symbols_get(&table, i, &entry, &name, error))
			return false;
		if (!is_exported_data(&entry))
			continue;
		if (!read_symbol(object, file, &entry, name, symbol, error) ||
		    !add_symbol(object, error))
			return false;

		/* Names may share their bytes, so the size of the file does not bound this work. */
		name_bytes += symbol->name_length;
		if (name_bytes > CODE_OBJECT_MAX_NAME_BYTES)
			return REFUSE(error,
				      "its symbol names are over the limit of %" PRIu64
				      " GiB\nSplit it into several code objects",
				      CODE_OBJECT_MAX_NAME_BYTES >> 30);
	}
	return true;
}
