/*
 * What the loader's files share with each other and with nobody else.
 *
 * A struct elf_file lives within one call, on one thread, because libelf changes its handles even
 * when it only reads.
 */
#ifndef HSALITE_LOADER_INTERNAL_H
#define HSALITE_LOADER_INTERNAL_H

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "loader/bundle.h"
#include "loader/code_object.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define MACHINE_AMDGPU 224 /* e_machine (LLVM, BinaryFormat/ELF.h) */

/* Whether size bytes at start lie below limit. No sum is formed, so none can overflow. */
static inline bool range_fits(uint64_t start, uint64_t size, uint64_t limit)
{
	return start <= limit && size <= limit - start;
}

static inline bool is_valid_alignment(uint64_t value)
{
	return value != 0 && (value & (value - 1)) == 0 && value <= CODE_OBJECT_MAX_ALIGNMENT;
}

static inline bool starts_with(struct span span, const char *magic)
{
	return span.size >= strlen(magic) && memcmp(span.bytes, magic, strlen(magic)) == 0;
}

/*
 * Returns the array with room for one more element, or NULL with the array left as it is. It grows
 * at 0 and at each power of two, so nobody has to remember a capacity.
 */
static inline void *make_room(void *array, size_t count, size_t element_size)
{
	return count & (count - 1) ? array : reallocarray(array, 2 * count + 1, element_size);
}

/* error.c */

/* Each of these fills in the error and is false, so that a check can end in "return FAIL(...)". */
#define FAIL(error, reason, ...) (loader_set_error(error, reason, __VA_ARGS__), false)
#define REFUSE(error, ...) FAIL(error, LOADER_INVALID_OBJECT, __VA_ARGS__)
#define DAMAGED(error, format, ...)                                                     \
	REFUSE(error, "the code object is damaged: " format "\nBuild or copy it again", \
	       ##__VA_ARGS__)
#define TRUNCATED(error, size, part, ...)                                                         \
	REFUSE(error,                                                                             \
	       "it is truncated: " part " does not fit in its %zu bytes\nBuild or copy it again", \
	       ##__VA_ARGS__, size)
#define NO_MEMORY(error) FAIL(error, LOADER_OUT_OF_MEMORY, "the host is out of memory")

/* target.c */

bool target_from_elf_flags(uint32_t flags, unsigned version, struct target_id *target,
			   struct loader_error *error);

/* identify.c */

/* Reads the ELF header of a code object that can be loaded, or says what else the bytes are. */
bool identify_code_object(struct span file, Elf64_Ehdr *header, unsigned *version,
			  struct loader_error *error);

/* elf_file.c */

struct elf_file {
	const uint8_t *bytes;
	size_t size;
	Elf *elf;
	Elf64_Shdr *sections; /* each lies within the file, unless it is SHT_NOBITS */
	size_t section_count;
};

struct elf_symbols {
	Elf_Data *data;
	size_t count;
	const char *names;
	size_t names_size;
};

/* Takes bytes that begin with a 64-bit ELF header. Close the file even if this fails. */
bool elf_file_open(struct elf_file *file, const uint8_t *bytes, size_t size,
		   struct loader_error *error);
/* The same for a file on disk, of which only the sections' headers and names may be asked for. */
bool elf_file_open_descriptor(struct elf_file *file, int fd, const Elf64_Ehdr *header, size_t size,
			      struct loader_error *error);
void elf_file_close(struct elf_file *file);

bool elf_file_data(const struct elf_file *file, size_t section, Elf_Data **data,
		   struct loader_error *error);
bool elf_file_symbols(const struct elf_file *file, size_t section, struct elf_symbols *symbols,
		      struct loader_error *error);

/* The full table, or the dynamic one of a stripped object. */
bool elf_file_fullest_symbols(const struct elf_file *file, struct elf_symbols *symbols,
			      struct loader_error *error);

/* The name points into the file's bytes, so it outlives the struct elf_file. */
bool elf_symbols_get(const struct elf_symbols *symbols, size_t index, Elf64_Sym *symbol,
		     const char **name, struct loader_error *error);

/* code_object.c */

/* The segment that holds all of a range of the image, or NULL. */
const struct code_segment *code_object_segment_at(const struct code_object *object, uint64_t offset,
						  uint64_t size);

/* symbols.c and relocations.c. Both need the segments to have been read. */

bool symbols_read(struct code_object *object, const struct elf_file *file,
		  struct loader_error *error);
/* Checks every relocation, and with a placement adds its patch too. */
bool relocations_walk(const struct code_object *object, const struct elf_file *file,
		      const struct code_placement *placement, struct code_patches *patches,
		      struct loader_error *error);

#endif
