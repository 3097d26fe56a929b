/* Loads the kernels of kernels/raw.c, which need no relocation, and trusts their file. */
#include "client.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>

#define LARGEST_FILE MIB
#define IMAGE_BYTES (16 * PAGE)

static char *map_file(const struct gpu *gpu)
{
	const char *folder = getenv("HSALITE_TEST_KERNELS");
	char path[4096], *file;
	int fd;

	snprintf(path, sizeof(path), "%s/gfx%u%x%x/raw.co", folder ? folder : ".",
		 gpu->version / 10000, gpu->version / 100 % 100, gpu->version % 100);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		give_up("%s: %s", path, strerror(errno));
	file = mmap(NULL, LARGEST_FILE, PROT_READ, MAP_PRIVATE, fd, 0);
	require(file == MAP_FAILED ? errno : 0, path);
	close(fd);
	return file;
}

struct code load_code(const struct gpu *gpu, uint32_t flags)
{
	struct code code = { new_buffer(gpu, IMAGE_BYTES, flags), map_file(gpu) };
	const Elf64_Ehdr *header = (Elf64_Ehdr *)code.file;
	const Elf64_Phdr *segments = (Elf64_Phdr *)(code.file + header->e_phoff);

	for (unsigned i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD)
			memcpy((char *)code.buffer.at + segments[i].p_vaddr,
			       code.file + segments[i].p_offset, segments[i].p_filesz);
	return code;
}

uint64_t find_symbol(struct code code, const char *name)
{
	const Elf64_Ehdr *header = (Elf64_Ehdr *)code.file;
	const Elf64_Shdr *sections = (Elf64_Shdr *)(code.file + header->e_shoff), *table = sections;
	const Elf64_Sym *symbols;

	while (table->sh_type != SHT_DYNSYM)
		table++;
	symbols = (Elf64_Sym *)(code.file + table->sh_offset);
	for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++)
		if (!strcmp(code.file + sections[table->sh_link].sh_offset + symbols[i].st_name,
			    name))
			return (uintptr_t)code.buffer.at + symbols[i].st_value;
	give_up("there is no symbol %s", name);
}
