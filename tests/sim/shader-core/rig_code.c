/* Gets machine code into the rig. The files come from the tests' own build, so they are trusted. */
#include "sim/shader-core/rig.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/command.h"
#include "support/environment.h"

#define IMAGE_SIZE (1 << 20)
#define ENTRY_OFFSET 256

struct temporary write_temporary(const char *text)
{
	struct temporary file = { P_tmpdir "/hsalite-isa-XXXXXX" };
	const int descriptor = mkstemp(file.path);

	if (descriptor < 0)
		fail_test("cannot create %s", file.path);
	assert_int_equal(write(descriptor, text, strlen(text)), strlen(text));
	close(descriptor);
	return file;
}

static const char *code_target(const struct rig *rig)
{
	return llvm_knows(rig->target) ? rig->target : "gfx942";
}

/* NULL if there is no section of that type. */
static const Elf64_Shdr *find_section(const char *elf, uint32_t type)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)elf;
	const Elf64_Shdr *sections = (const Elf64_Shdr *)(elf + header->e_shoff);

	for (unsigned i = 0; i < header->e_shnum; i++)
		if (sections[i].sh_type == type)
			return &sections[i];
	return NULL;
}

static void relocate(const char *elf, uint8_t *image, const Elf64_Sym *symbols)
{
	const Elf64_Shdr *section = find_section(elf, SHT_RELA);

	for (size_t i = 0; section && i < section->sh_size / sizeof(Elf64_Rela); i++) {
		const Elf64_Rela *entry = (const Elf64_Rela *)(elf + section->sh_offset) + i;
		const uint8_t *value =
			image + symbols[ELF64_R_SYM(entry->r_info)].st_value + entry->r_addend;

		memcpy(image + entry->r_offset, &value, sizeof(value));
	}
}

const void *rig_load(struct rig *rig, const char *name, const char *kernel)
{
	const struct file file = read_file(kernel_path(code_target(rig), name).text);
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file.bytes;
	const Elf64_Phdr *segments = (const Elf64_Phdr *)(file.bytes + header->e_phoff);
	const Elf64_Shdr *table = find_section(file.bytes, SHT_DYNSYM);
	uint8_t *image = rig_allocate(rig, IMAGE_SIZE);
	const void *found = NULL;
	char wanted[64];

	if (!table)
		fail_test("%s has no symbols", name);
	const Elf64_Sym *symbols = (const Elf64_Sym *)(file.bytes + table->sh_offset);
	const char *names =
		file.bytes +
		((const Elf64_Shdr *)(file.bytes + header->e_shoff))[table->sh_link].sh_offset;

	for (unsigned i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy(image + segments[i].p_vaddr, file.bytes + segments[i].p_offset,
			       segments[i].p_filesz);
	relocate(file.bytes, image, symbols);
	snprintf(wanted, sizeof(wanted), "%s.kd", kernel);
	for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++)
		if (strcmp(names + symbols[i].st_name, wanted) == 0)
			found = image + symbols[i].st_value;
	free(file.bytes);
	if (!found)
		fail_test("%s has no kernel %s", name, kernel);
	return found;
}

static uint8_t *assemble_at(struct rig *rig, const char *text, unsigned lanes, size_t offset)
{
	const struct temporary object = write_temporary("");
	char *whole;

	assert_true(asprintf(&whole, "%s\ns_endpgm\n", text) > 0);

	const struct temporary source = write_temporary(whole);
	struct command_result result =
		RUN_COMMAND(llvm_mc(code_target(rig)), "--triple=amdgcn-amd-amdhsa", "--mcpu",
			    code_target(rig), "--filetype=obj",
			    lanes == 32 ? "--mattr=+wavefrontsize32" : "--mattr=+wavefrontsize64",
			    source.path, "-o", object.path);

	unlink(source.path);
	free(whole);
	assert_exit_status(&result, 0);
	command_result_free(&result);

	const struct file file = read_file(object.path);
	const Elf64_Shdr *code = find_section(file.bytes, SHT_PROGBITS);

	unlink(object.path);
	if (!code)
		fail_test("llvm-mc made no code of %s", text);
	uint8_t *block = rig_allocate(rig, offset + code->sh_size);

	memcpy(block + offset, file.bytes + code->sh_offset, code->sh_size);
	free(file.bytes);
	return block;
}

uint32_t *rig_assemble(struct rig *rig, const char *text, unsigned lanes)
{
	return (uint32_t *)assemble_at(rig, text, lanes, 0);
}

/* The words are those of "Kernel Descriptor" in LLVM's AMDGPUUsage.rst. */
uint8_t *rig_assemble_kernel(struct rig *rig, const char *text, unsigned lanes)
{
	const bool counts_by_eight = lanes == 32 || has_unified_registers(rig->target);
	const uint32_t descriptor[16] = {
		[1] = 256,
		[4] = ENTRY_OFFSET,
		[11] = has_unified_registers(rig->target) ? 15 : 0,
		[12] = (counts_by_eight ? 7 : 15) | (is_rdna(rig->target) ? 0 : 12 << 6) |
		       0xf << 16 | 1 << 21 | 1 << 23,
		[13] = 1 | 2 << 1 | 1 << 7,
		[14] = 1 << 3 | (lanes == 32) << 10,
	};
	uint8_t *block = assemble_at(rig, text, lanes, ENTRY_OFFSET);

	memcpy(block, descriptor, sizeof(descriptor));
	return block;
}
