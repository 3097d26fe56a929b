/*
 * Sections and symbol tables through libelf, with the checks that libelf leaves to its caller.
 *
 * Only the gelf_ calls are used. They copy each record out, so the file may have any alignment.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "loader/internal.h"

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

/* libelf takes a file whose section table is cut off for one with no sections. */
static bool check_section_table(const struct elf_file *file, Elf64_Ehdr header,
				struct loader_error *error)
{
	if (header.e_shoff == 0 || header.e_shnum == 0)
		return REFUSE(error, "it has no section table\n"
				     "Link it again, and strip it without --strip-sections");
	if (header.e_shentsize != sizeof(Elf64_Shdr) ||
	    (header.e_phnum && header.e_phentsize != sizeof(Elf64_Phdr)))
		return DAMAGED(error, "its ELF header has wrong entry sizes");
	if (!range_fits(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), file->size))
		return TRUNCATED(error, file->size, "the section table");
	return true;
}

static bool read_sections(struct elf_file *file, struct loader_error *error)
{
	if (elf_getshdrnum(file->elf, &file->section_count) != 0)
		return DAMAGED(error, "its section table: %s", elf_errmsg(-1));
	file->sections = calloc(file->section_count, sizeof(*file->sections));
	if (!file->sections)
		return NO_MEMORY(error);

	/* Section 0 stands for "none", so it is left zeroed whatever the file has there. */
	for (size_t i = 1; i < file->section_count; i++) {
		Elf64_Shdr *section = &file->sections[i];

		if (!gelf_getshdr(elf_getscn(file->elf, i), section))
			return DAMAGED(error, "section %zu: %s", i, elf_errmsg(-1));
		if (section->sh_type != SHT_NOBITS &&
		    !range_fits(section->sh_offset, section->sh_size, file->size))
			return TRUNCATED(error, file->size, "section %zu", i);
	}
	return true;
}

/* From the file's bytes if it has them, and otherwise from the descriptor. */
static bool open_with_libelf(struct elf_file *file, int fd, const Elf64_Ehdr *header,
			     struct loader_error *error)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!check_section_table(file, *header, error))
		return false;

	pthread_once(&once, start_libelf);
	errno = 0;
	/* libelf writes through this pointer only in the calls that edit a file. */
	file->elf = file->bytes ? elf_memory((char *)file->bytes, file->size)
				: elf_begin(fd, ELF_C_READ, NULL);
	if (!file->elf && errno == ENOMEM)
		return NO_MEMORY(error);
	if (elf_kind(file->elf) != ELF_K_ELF)
		return DAMAGED(error, "libelf does not accept its header");
	return read_sections(file, error);
}

bool elf_file_open(struct elf_file *file, const uint8_t *bytes, size_t size,
		   struct loader_error *error)
{
	Elf64_Ehdr header;

	*file = (struct elf_file){ .bytes = bytes, .size = size };
	memcpy(&header, bytes, sizeof(header));
	return open_with_libelf(file, -1, &header, error);
}

bool elf_file_open_descriptor(struct elf_file *file, int fd, const Elf64_Ehdr *header, size_t size,
			      struct loader_error *error)
{
	*file = (struct elf_file){ .size = size };
	return open_with_libelf(file, fd, header, error);
}

void elf_file_close(struct elf_file *file)
{
	free(file->sections);
	elf_end(file->elf);
}

/* The index of the first section of a type, or 0. */
static size_t find_section(const struct elf_file *file, uint32_t type)
{
	for (size_t i = 1; i < file->section_count; i++)
		if (file->sections[i].sh_type == type)
			return i;
	return 0;
}

bool elf_file_data(const struct elf_file *file, size_t section, Elf_Data **data,
		   struct loader_error *error)
{
	*data = elf_getdata(elf_getscn(file->elf, section), NULL);
	if (!*data)
		return DAMAGED(error, "section %zu: %s", section, elf_errmsg(-1));
	return true;
}

static bool section_has_type(const struct elf_file *file, size_t section, uint32_t type)
{
	return section < file->section_count && file->sections[section].sh_type == type;
}

bool elf_file_symbols(const struct elf_file *file, size_t section, struct elf_symbols *symbols,
		      struct loader_error *error)
{
	if (!section_has_type(file, section, SHT_SYMTAB) &&
	    !section_has_type(file, section, SHT_DYNSYM))
		return DAMAGED(error, "a symbol table is missing");

	size_t names = file->sections[section].sh_link;

	if (!section_has_type(file, names, SHT_STRTAB))
		return DAMAGED(error, "the symbols of section %zu have no string table", section);
	symbols->names = (const char *)file->bytes + file->sections[names].sh_offset;
	symbols->names_size = file->sections[names].sh_size;
	/* With a terminator at the end of the table, every name that starts in it ends in it. */
	if (symbols->names_size == 0 || symbols->names[symbols->names_size - 1] != '\0')
		return DAMAGED(error, "the string table in section %zu has no end", names);

	if (!elf_file_data(file, section, &symbols->data, error))
		return false;
	symbols->count = symbols->data->d_size / sizeof(Elf64_Sym);
	return true;
}

bool elf_file_fullest_symbols(const struct elf_file *file, struct elf_symbols *symbols,
			      struct loader_error *error)
{
	size_t section = find_section(file, SHT_SYMTAB);

	return elf_file_symbols(file, section ? section : find_section(file, SHT_DYNSYM), symbols,
				error);
}

bool elf_symbols_get(const struct elf_symbols *symbols, size_t index, Elf64_Sym *symbol,
		     const char **name, struct loader_error *error)
{
	if (index >= symbols->count || !gelf_getsym(symbols->data, (int)index, symbol))
		return DAMAGED(error, "symbol %zu of %zu cannot be read", index, symbols->count);
	if (symbol->st_name >= symbols->names_size)
		return DAMAGED(error, "the name of symbol %zu is outside the string table", index);
	*name = symbols->names + symbol->st_name;
	return true;
}
