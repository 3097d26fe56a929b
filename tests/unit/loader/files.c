/* The helpers of files.h. They walk ELF by hand, so that they share nothing with the loader. */
#include "files.h"

#include <limits.h>

#define BUILD(processor, suffix, version)                                                        \
	{ processor "/loader-shapes-" suffix ".co", processor "/loader-arguments-" suffix ".co", \
	  processor, version }

const struct build builds[BUILD_COUNT] = {
	BUILD("gfx906", "v4", 4),	  BUILD("gfx1102", "v4", 4),
	BUILD("gfx906", "v5", 5),	  BUILD("gfx1102", "v5", 5),
	BUILD("gfx906", "v6", 6),	  BUILD("gfx1102", "v6", 6),
#if HAS_CLANG_15
	BUILD("gfx906", "v3", 3),	  BUILD("gfx1102", "v3", 3),
	BUILD("gfx906", "v5-clang15", 5), BUILD("gfx1102", "v5-clang15", 5),
#endif
};

static uint8_t *current_bytes;
static const struct code_object *current_object;
static const struct metadata *current_metadata;

static void close_current_object(void)
{
	metadata_release(current_metadata);
	code_object_close(current_object);
	current_metadata = NULL;
	current_object = NULL;
}

struct file keep_file(const char *path)
{
	const char *folder = getenv("HSALITE_TEST_KERNELS");
	char full_path[PATH_MAX];
	char *bytes = NULL;
	size_t size = 0;
	char chunk[4096];

	snprintf(full_path, sizeof(full_path), "%s/%s", folder ? folder : ".", path);

	FILE *in = fopen(path[0] == '/' ? path : full_path, "rb");

	if (!in) {
		fail_msg("cannot open %s", full_path);
		abort();
	}

	FILE *out = open_memstream(&bytes, &size);

	while (!feof(in) && !ferror(in))
		fwrite(chunk, 1, fread(chunk, 1, sizeof(chunk), in), out);
	fclose(in);
	fclose(out);
	return (struct file){ (uint8_t *)bytes, size };
}

struct file read_file(const char *path)
{
	struct file file = keep_file(path);

	close_current_object();
	free(current_bytes);
	current_bytes = file.bytes;
	return file;
}

Elf64_Ehdr *header_of(struct file file)
{
	return (Elf64_Ehdr *)file.bytes;
}

Elf64_Phdr *load_segment_of(struct file file, unsigned number)
{
	Elf64_Phdr *segments = (Elf64_Phdr *)(file.bytes + header_of(file)->e_phoff);

	for (size_t i = 0; i < header_of(file)->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD && number-- == 0)
			return &segments[i];
	fail_msg("too few segments");
	abort();
}

static Elf64_Shdr *sections_of(struct file file)
{
	return (Elf64_Shdr *)(file.bytes + header_of(file)->e_shoff);
}

static const char *string_at(struct file file, size_t section, size_t offset)
{
	return (char *)file.bytes + sections_of(file)[section].sh_offset + offset;
}

Elf64_Shdr *section_of(struct file file, const char *name)
{
	Elf64_Shdr *sections = sections_of(file);

	for (size_t i = 0; i < header_of(file)->e_shnum; i++)
		if (strcmp(string_at(file, header_of(file)->e_shstrndx, sections[i].sh_name),
			   name) == 0)
			return &sections[i];
	fail_msg("no section %s", name);
	abort();
}

void *contents_of(struct file file, const char *section)
{
	return file.bytes + section_of(file, section)->sh_offset;
}

Elf64_Sym *symbol_of(struct file file, const char *table, const char *name)
{
	const Elf64_Shdr *section = section_of(file, table);
	Elf64_Sym *symbols = contents_of(file, table);

	for (size_t i = 0; i < section->sh_size / sizeof(*symbols); i++)
		if (strcmp(string_at(file, section->sh_link, symbols[i].st_name), name) == 0)
			return &symbols[i];
	fail_msg("no symbol %s", name);
	abort();
}

const struct code_object *open_file(struct file file)
{
	struct loader_error error;

	close_current_object();
	current_object = code_object_open(file.bytes, file.size, &error);
	if (current_object)
		return current_object;
	fail_msg("cannot open: %s", error.message);
	abort();
}

const struct code_object *open_path(const char *path)
{
	return open_file(read_file(path));
}

const struct metadata *metadata_of(const struct code_object *object)
{
	struct loader_error error;

	metadata_release(current_metadata);
	current_metadata = metadata_parse(object, &error);
	if (current_metadata)
		return current_metadata;
	fail_msg("cannot parse the metadata: %s", error.message);
	abort();
}

const struct code_symbol *must_find(const struct code_object *object, const char *name)
{
	const struct code_symbol *symbol = code_object_find(object, name);

	if (symbol)
		return symbol;
	fail_msg("the loader does not find %s", name);
	abort();
}

void assert_contains(const char *text, const char *part)
{
	if (!strstr(text, part))
		fail_msg("\"%s\" lacks \"%s\"", text, part);
}

void assert_refused(struct file file, const char *message_part)
{
	struct loader_error error;

	if (code_object_open(file.bytes, file.size, &error))
		fail_msg("opened, instead of failing with \"%s\"", message_part);
	assert_contains(error.message, message_part);
	assert_int_equal(error.reason, LOADER_INVALID_OBJECT);
}

void list_with_readelf(struct listing *listing, const char *option, const char *path)
{
	char command[256];

	snprintf(command, sizeof(command),
		 LLVM_FOLDER "/llvm-readelf %s \"${HSALITE_TEST_KERNELS:-.}\"/%s", option, path);
	listing->pipe = popen(command, "r");
	assert_non_null(listing->pipe);
}

bool next_words(struct listing *listing)
{
	char *rest = listing->line;

	if (!fgets(listing->line, sizeof(listing->line), listing->pipe)) {
		assert_int_equal(pclose(listing->pipe), 0);
		return false;
	}
	listing->word_count = 0;
	for (size_t i = 0; i < COUNT_OF(listing->words); i++) {
		const char *word = strtok_r(rest, " \n", &rest);

		listing->words[i] = word ? word : "";
		listing->word_count += word != NULL;
	}
	return true;
}

bool word_is(const struct listing *listing, size_t index, const char *text)
{
	return strcmp(listing->words[index], text) == 0;
}

uint64_t word_value(const struct listing *listing, size_t index, int base)
{
	return strtoull(listing->words[index], NULL, base);
}
