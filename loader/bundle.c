/*
 * Finds the code objects in offload bundles (clang, ClangOffloadBundler.rst). A bundle is its
 * magic, a count, and then for each entry an entry_header and an id such as
 * "hipv4-amdgcn-amd-amdhsa--gfx906:xnack-". The entries' bytes come last.
 */
#include "loader/bundle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "loader/internal.h"
#include "loader/source.h"

struct bundle_header {
	char magic[sizeof(BUNDLE_MAGIC) - 1];
	uint64_t entry_count;
};

struct entry_header {
	uint64_t offset; /* from the magic */
	uint64_t size;
	uint64_t id_length;
};

static bool has_magic(struct extent extent, const char *magic)
{
	const uint8_t *bytes = extent_peek(extent, strlen(magic));

	return bytes && memcmp(bytes, magic, strlen(magic)) == 0;
}

/* The kind before the triple, and the dashes after it, differ between versions of clang. */
static bool target_of_id(struct extent id, uint64_t length, struct target_id *target)
{
	char text[128] = "";

	if (length < sizeof(text))
		extent_take(&id, text, length);

	const char *triple = strstr(text, "-amdgcn-amd-amdhsa-");
	const char *name = triple ? strstr(triple, "-gfx") : NULL;

	return name && target_parse(name + 1, target, NULL);
}

static bool append(struct bundle_list *list, const struct bundle_entry *entry,
		   struct loader_error *error)
{
	struct bundle_entry *entries = make_room(list->entries, list->count, sizeof(*entry));

	if (!entries)
		return NO_MEMORY(error);
	list->entries = entries;
	list->entries[list->count++] = *entry;
	return true;
}

/* A bundle does not state its size: it ends with whichever of its parts ends last. */
static bool read_plain(struct bundle_list *list, size_t number, struct extent *rest,
		       struct loader_error *error)
{
	const uint8_t *bytes = rest->source->bytes;
	struct extent table = *rest;
	struct bundle_header header;
	uint64_t end = 0;

	if (!has_magic(table, BUNDLE_MAGIC))
		return DAMAGED(error, "offload bundle %zu does not begin like one", number);
	if (!extent_take(&table, &header, sizeof(header)))
		return TRUNCATED(error, rest->size, "the header of offload bundle %zu", number);
	for (size_t i = 0; i < header.entry_count; i++) {
		struct bundle_entry entry = { .bundle = number };
		struct entry_header place;

		if (!extent_take(&table, &place, sizeof(place)) || place.id_length > table.size ||
		    !range_fits(place.offset, place.size, rest->size))
			return TRUNCATED(error, rest->size, "entry %zu of offload bundle %zu", i,
					 number);
		entry.offset = rest->offset + place.offset;
		entry.code = (struct span){ bytes ? bytes + entry.offset : NULL, place.size };
		if (place.size && target_of_id(table, place.id_length, &entry.target) &&
		    !append(list, &entry, error))
			return false;
		extent_take(&table, NULL, place.id_length);
		if (place.offset + place.size > end)
			end = place.offset + place.size;
	}
	if (end < rest->size - table.size)
		end = rest->size - table.size;
	return extent_take(rest, NULL, end);
}

/* Only bundles in memory have an expander. */
static bool read_compressed(struct bundle_list *list, size_t number, struct extent *rest,
			    bundle_expander *expand, void *context, struct loader_error *error)
{
	if (!expand)
		return REFUSE(error, "it holds a compressed offload bundle, which `hsalite run` "
				     "opens and the library does not\nRebuild it without "
				     "--offload-compress");

	struct span compressed = { rest->source->bytes + rest->offset, rest->size }, plain;

	if (!expand(context, &compressed, &plain, error))
		return false;
	extent_take(rest, NULL, rest->size - compressed.size);

	struct source source = { .bytes = plain.bytes, .fd = -1 };

	return read_plain(list, number, &(struct extent){ &source, 0, plain.size }, error);
}

/* Narrows a host's ELF file to its section of bundles, and anything else to nothing. */
static bool find_fat_binary(struct extent *extent, struct loader_error *error)
{
	struct extent whole = *extent, after_header = whole;
	const struct source *source = whole.source;
	struct elf_file file;
	Elf64_Ehdr header;
	size_t names;

	extent->size = 0;
	if (!has_magic(whole, ELFMAG) || !extent_take(&after_header, &header, sizeof(header)))
		return true;
	if (header.e_machine == MACHINE_AMDGPU || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB || !header.e_shnum)
		return true;

	bool is_open = source->bytes ? elf_file_open(&file, source->bytes, whole.size, error)
				     : elf_file_open_descriptor(&file, source->fd, &header,
								whole.size, error);
	bool has_names = is_open && elf_getshdrstrndx(file.elf, &names) == 0;

	for (size_t i = 1; has_names && i < file.section_count; i++) {
		const Elf64_Shdr *section = &file.sections[i];
		const char *name = elf_strptr(file.elf, names, section->sh_name);

		if (name && section->sh_type == SHT_PROGBITS && strcmp(name, ".hip_fatbin") == 0)
			*extent = (struct extent){ whole.source, section->sh_offset,
						   section->sh_size };
	}
	elf_file_close(&file);
	return is_open;
}

/* The linker leaves zeros between two bundles. */
static void skip_padding(struct extent *rest)
{
	size_t length, zeros;

	do {
		length = rest->size < SOURCE_MAX_READ ? rest->size : SOURCE_MAX_READ;

		const uint8_t *bytes = extent_peek(*rest, length);

		for (zeros = 0; bytes && zeros < length && bytes[zeros] == 0;)
			zeros++;
		extent_take(rest, NULL, zeros);
	} while (zeros == SOURCE_MAX_READ);
}

static bool read_bundles(struct bundle_list *list, struct extent file, bundle_expander *expand,
			 void *context, struct loader_error *error)
{
	size_t number = 0;

	*list = (struct bundle_list){ 0 };
	if (file.size > BUNDLE_MAX_FILE_SIZE)
		return REFUSE(error,
			      "it has %zu bytes, over the limit of %" PRIu64 " GiB for any file\n"
			      "Build it for fewer targets",
			      file.size, BUNDLE_MAX_FILE_SIZE >> 30);
	if (!has_magic(file, BUNDLE_MAGIC) && !has_magic(file, COMPRESSED_BUNDLE_MAGIC) &&
	    !find_fat_binary(&file, error))
		return false;
	for (; file.size; number++) {
		bool is_read =
			has_magic(file, COMPRESSED_BUNDLE_MAGIC)
				? read_compressed(list, number, &file, expand, context, error)
				: read_plain(list, number, &file, error);

		if (!is_read)
			return false;
		skip_padding(&file);
	}
	if (number && !list->count)
		return REFUSE(error,
			      "its offload bundle has no code for an AMD GPU that hsalite "
			      "knows\nRebuild it with --offload-arch= and your GPU's target");
	return true;
}

bool bundle_list_read(struct bundle_list *list, struct span file, bundle_expander *expand,
		      void *context, struct loader_error *error)
{
	struct source source = { .bytes = file.bytes, .fd = -1 };

	return read_bundles(list, (struct extent){ &source, 0, file.size }, expand, context, error);
}

bool bundle_list_read_file(struct bundle_list *list, int fd, uint64_t size,
			   struct loader_error *error)
{
	struct source source = { .fd = fd };
	bool is_read = read_bundles(list, (struct extent){ &source, 0, size }, NULL, NULL, error);

	return source.problem ? FAIL(error, LOADER_UNREADABLE, "%s", source.problem) : is_read;
}

/* 0 for code that does not run on the GPU. */
static int fitness(const struct target_id *code, const struct target_id *gpu)
{
	if (!target_runs_on(code, gpu, NULL))
		return 0;
	return 1 + 4 * (code->processor == gpu->processor) + (code->sramecc >= FEATURE_OFF) +
	       (code->xnack >= FEATURE_OFF);
}

/* The bundles of one file are nearly always built alike, so the first speaks for all. */
static bool fail_for_target(const struct bundle_list *list, const struct target_id *gpu,
			    struct loader_error *error)
{
	char names[400] = "";
	struct override_hint hint = { "" };
	size_t length = 0;

	for (size_t i = 0; i < list->count && length < sizeof(names); i++)
		if (list->entries[i].bundle == list->entries[0].bundle)
			length += (size_t)snprintf(names + length, sizeof(names) - length, "%s%s",
						   i ? ", " : "",
						   target_name(&list->entries[i].target).text);
	/* The later ones in the list tend to be the newer, and so the closer. */
	for (size_t i = list->count; i-- && !hint.text[0];)
		hint = hint_at_override(&list->entries[i].target, gpu);
	return FAIL(error, LOADER_WRONG_GPU,
		    "it has code for %s, and the GPU is %s\nRebuild it with --offload-arch=%s%s",
		    names, target_name(gpu).text, gpu->processor->name, hint.text);
}

bool bundle_list_choose(struct bundle_list *list, const struct target_id *gpu,
			struct loader_error *error)
{
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		const struct bundle_entry *entry = &list->entries[i];
		struct bundle_entry *last = kept ? &list->entries[kept - 1] : NULL;
		bool has_rival = last && last->bundle == entry->bundle;

		if (fitness(&entry->target, gpu) > (has_rival ? fitness(&last->target, gpu) : 0))
			*(has_rival ? last : &list->entries[kept++]) = *entry;
	}
	if (list->count && !kept)
		return fail_for_target(list, gpu, error);
	list->count = kept;
	return true;
}
