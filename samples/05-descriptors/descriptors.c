/* Reads a loaded code object back from the GPU: its kernel's descriptor, and its relocations. */
#include <ctype.h>
#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

#include "../lesson.h"

/* The layout, the bits and the relocations: LLVM, AMDGPUUsage.rst. */
struct descriptor {
	uint32_t lds_size, scratch_size, argument_size, reserved0;
	int64_t entry_distance;
	uint32_t reserved1[5];
	uint32_t rsrc3, rsrc1, rsrc2; /* copied to the registers COMPUTE_PGM_RSRC3, 1 and 2 */
	uint16_t properties, reserved2[3];
};

#define FIELD(word, shift, width) ((word) >> (shift) & ((1U << (width)) - 1))
#define VGPR_BLOCKS(descriptor) (FIELD((descriptor).rsrc1, 0, 6) + 1)
#define USER_SGPRS(descriptor) FIELD((descriptor).rsrc2, 1, 5)
#define WANTS_GROUP_ID(descriptor, axis) FIELD((descriptor).rsrc2, 7 + (axis), 1)
#define IS_WAVE32(descriptor) FIELD((descriptor).properties, 10, 1)

#define RELOCATION_ABS64 3
#define RELOCATION_RELATIVE64 13

/* One for each of the lowest bits of the properties. Those that are set fill s0 and up. */
static const struct {
	const char *name;
	unsigned sgprs;
} user_values[] = {
	{ "scratch buffer resource", 4 }, { "address of the packet", 2 },
	{ "address of the queue", 2 },	  { "address of the arguments", 2 },
	{ "index of the packet", 2 },	  { "flat scratch base", 2 },
	{ "scratch bytes per lane", 1 },
};

static void show_registers(struct descriptor descriptor)
{
	unsigned next = 0;

	for (unsigned bit = 0; bit < sizeof(user_values) / sizeof(user_values[0]); bit++)
		if (FIELD(descriptor.properties, bit, 1)) {
			printf("  s%u to s%u: %s\n", next, next + user_values[bit].sgprs - 1,
			       user_values[bit].name);
			next += user_values[bit].sgprs;
		}

	/* The hardware's own values follow the stated count, which may leave a gap. */
	next = USER_SGPRS(descriptor);
	for (unsigned axis = 0; axis < 3; axis++)
		if (WANTS_GROUP_ID(descriptor, axis))
			printf("  s%u: work-group id %c\n", next++, "xyz"[axis]);
}

static void show_descriptor(uint64_t address, uint64_t base)
{
	struct descriptor descriptor;

	check(hsa_memory_copy(&descriptor, (void *)address, sizeof(descriptor)));
	printf("descriptor at base + %#" PRIx64 ", code at base + %#" PRIx64 "\n", address - base,
	       address + descriptor.entry_distance - base);
	printf("  waves of %u lanes; blocks of VGPRs: %u\n", IS_WAVE32(descriptor) ? 32 : 64,
	       VGPR_BLOCKS(descriptor));
	printf("  bytes: %u of arguments, %u of LDS, %u of scratch\n", descriptor.argument_size,
	       descriptor.lds_size, descriptor.scratch_size);
	show_registers(descriptor);
}

/* The file's side, through libelf: the entries of the first section of a type. */
static Elf_Data *section_of(Elf *elf, uint32_t type, GElf_Shdr *header)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

/* The name of the dynamic symbol with that index, or NULL past the last. */
static const char *symbol_at(Elf *elf, size_t index, GElf_Sym *symbol)
{
	GElf_Shdr header = { 0 };

	if (!gelf_getsym(section_of(elf, SHT_DYNSYM, &header), (int)index, symbol))
		return NULL;
	return elf_strptr(elf, header.sh_link, symbol->st_name);
}

static uint64_t address_in_file(Elf *elf, const char *wanted)
{
	GElf_Sym symbol;
	const char *name;

	for (size_t i = 0; (name = symbol_at(elf, i, &symbol)); i++)
		if (strcmp(name, wanted) == 0)
			return symbol.st_value;
	errx(1, "the file does not export %s. Compile lookup.hip again", wanted);
}

/* Does the loader's sum again, and compares it with what the loader left in the GPU's memory. */
static void show_relocation(Elf *elf, const GElf_Rela *relocation, uint64_t base)
{
	uint64_t expected = base + relocation->r_addend, found;
	GElf_Sym symbol;
	const char *name = symbol_at(elf, GELF_R_SYM(relocation->r_info), &symbol);

	printf("relocation at base + %#" PRIx64 ": ", relocation->r_offset);
	if (GELF_R_TYPE(relocation->r_info) == RELOCATION_RELATIVE64) {
		printf("RELATIVE64, base");
	} else if (GELF_R_TYPE(relocation->r_info) == RELOCATION_ABS64 && name) {
		printf("ABS64, ");
		for (; *name; name++)
			putchar(isprint((unsigned char)*name) ? *name : '?');
		expected += symbol.st_value;
	} else {
		errx(1, "this lesson knows only the two types that lld leaves for a loader");
	}
	check(hsa_memory_copy(&found, (void *)(base + relocation->r_offset), sizeof(found)));
	printf(" + %#" PRIx64 "; the GPU's copy %s\n", relocation->r_addend,
	       found == expected ? "agrees" : "differs");
}

int main(int argc, char **argv)
{
	struct lesson lesson = open_lesson(argc, argv);
	uint64_t descriptor = packet_for(find_kernel(lesson, "lookup"), 1).kernel_object;
	int file = open(argv[1], O_RDONLY | O_CLOEXEC);

	elf_version(EV_CURRENT);

	/* The file is loaded in one piece, so any symbol gives the distance that all have moved. */
	Elf *elf = elf_begin(file, ELF_C_READ, NULL);
	uint64_t base = descriptor - address_in_file(elf, "lookup.kd");
	GElf_Shdr header;
	GElf_Rela relocation;

	show_descriptor(descriptor, base);
	for (int i = 0; gelf_getrela(section_of(elf, SHT_RELA, &header), i, &relocation); i++)
		show_relocation(elf, &relocation, base);

	elf_end(elf);
	close(file);
	hsalite_gpu_close(lesson.gpu);
	return 0;
}
