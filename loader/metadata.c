/*
 * Turns the MessagePack notes of a code object into a struct metadata. The keys are those of LLVM's
 * AMDGPUUsage.rst, "Code Object V3 and Above Metadata". Later versions only add keys, so one parser
 * serves them all, and it skips the keys that it does not know.
 */
#include "loader/metadata.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "loader/internal.h"
#include "loader/msgpack.h"

#define NOTE_OWNER "AMDGPU"
#define HIDDEN_PREFIX "hidden_"

enum {
	NOTE_TYPE_METADATA = 32, /* NT_AMDGPU_METADATA in LLVM's BinaryFormat/ELF.h */
	METADATA_MAJOR_VERSION = 1,

	/* How many maps and arrays are open around a value of each of the three maps. */
	NOTE_DEPTH = 1,
	KERNEL_DEPTH = 3,
	ARGUMENT_DEPTH = 5,
};

static const struct {
	char name[28];
	uint32_t size; /* 0 if any will do */
} argument_kinds[ARGUMENT_KIND_COUNT] = {
	[ARGUMENT_UNKNOWN] = { "unknown", 0 },
	[ARGUMENT_BY_VALUE] = { "by_value", 0 },
	[ARGUMENT_GLOBAL_BUFFER] = { "global_buffer", 0 },
	[ARGUMENT_DYNAMIC_SHARED_POINTER] = { "dynamic_shared_pointer", 0 },
	[ARGUMENT_SAMPLER] = { "sampler", 0 },
	[ARGUMENT_IMAGE] = { "image", 0 },
	[ARGUMENT_PIPE] = { "pipe", 0 },
	[ARGUMENT_QUEUE] = { "queue", 0 },
	[ARGUMENT_HIDDEN_UNKNOWN] = { "hidden_unknown", 0 },
	[ARGUMENT_HIDDEN_NONE] = { "hidden_none", 0 },
	[ARGUMENT_HIDDEN_BLOCK_COUNT_X] = { "hidden_block_count_x", 4 },
	[ARGUMENT_HIDDEN_BLOCK_COUNT_Y] = { "hidden_block_count_y", 4 },
	[ARGUMENT_HIDDEN_BLOCK_COUNT_Z] = { "hidden_block_count_z", 4 },
	[ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE] = { "hidden_dynamic_lds_size", 4 },
	[ARGUMENT_HIDDEN_PRIVATE_BASE] = { "hidden_private_base", 4 },
	[ARGUMENT_HIDDEN_SHARED_BASE] = { "hidden_shared_base", 4 },
	[ARGUMENT_HIDDEN_GROUP_SIZE_X] = { "hidden_group_size_x", 2 },
	[ARGUMENT_HIDDEN_GROUP_SIZE_Y] = { "hidden_group_size_y", 2 },
	[ARGUMENT_HIDDEN_GROUP_SIZE_Z] = { "hidden_group_size_z", 2 },
	[ARGUMENT_HIDDEN_REMAINDER_X] = { "hidden_remainder_x", 2 },
	[ARGUMENT_HIDDEN_REMAINDER_Y] = { "hidden_remainder_y", 2 },
	[ARGUMENT_HIDDEN_REMAINDER_Z] = { "hidden_remainder_z", 2 },
	[ARGUMENT_HIDDEN_GRID_DIMS] = { "hidden_grid_dims", 2 },
	[ARGUMENT_HIDDEN_GLOBAL_OFFSET_X] = { "hidden_global_offset_x", 8 },
	[ARGUMENT_HIDDEN_GLOBAL_OFFSET_Y] = { "hidden_global_offset_y", 8 },
	[ARGUMENT_HIDDEN_GLOBAL_OFFSET_Z] = { "hidden_global_offset_z", 8 },
	[ARGUMENT_HIDDEN_PRINTF_BUFFER] = { "hidden_printf_buffer", 8 },
	[ARGUMENT_HIDDEN_HOSTCALL_BUFFER] = { "hidden_hostcall_buffer", 8 },
	[ARGUMENT_HIDDEN_MULTIGRID_SYNC_ARG] = { "hidden_multigrid_sync_arg", 8 },
	[ARGUMENT_HIDDEN_HEAP_V1] = { "hidden_heap_v1", 8 },
	[ARGUMENT_HIDDEN_DEFAULT_QUEUE] = { "hidden_default_queue", 8 },
	[ARGUMENT_HIDDEN_COMPLETION_ACTION] = { "hidden_completion_action", 8 },
	[ARGUMENT_HIDDEN_QUEUE_PTR] = { "hidden_queue_ptr", 8 },
};

/* An allocation that lives as long as the metadata. */
struct block {
	struct block *next;
	max_align_t contents[];
};

struct store {
	struct metadata public; /* first, so that a pointer to either is a pointer to both */
	atomic_uint references;
	const struct code_object *object;
	struct kernel_metadata *kernels;
	const char **printf_formats;
	uint32_t *kernel_of_symbol; /* per symbol: an index into kernels, plus 1, or 0 */
	struct block *blocks;
	bool takes_odd_arguments;
};

struct parser {
	struct msgpack reader;
	struct store *store;
	char *free_text;	   /* where the next string goes */
	struct msgpack_string key; /* the last one read, to say where a problem is */
	struct loader_error *error;
};

const char *argument_kind_name(enum argument_kind kind)
{
	return argument_kinds[kind].name;
}

static void *allocate(struct store *store, size_t size)
{
	struct block *block = malloc(sizeof(*block) + size);

	if (!block)
		return NULL;
	block->next = store->blocks;
	store->blocks = block;
	return block->contents;
}

static bool equals(struct msgpack_string string, const char *text)
{
	return string.length == strlen(text) && memcmp(string.bytes, text, string.length) == 0;
}

/* Reads the next key of a map that has so many pairs left. Returns false at the end. */
static bool next_key(struct parser *parser, size_t *pairs)
{
	if (*pairs == 0 || parser->reader.problem)
		return false;
	--*pairs;

	struct msgpack_string key = msgpack_string(&parser->reader);

	if (!parser->reader.problem)
		parser->key = key;
	return !parser->reader.problem;
}

static bool check_reader(const struct parser *parser)
{
	if (!parser->reader.problem)
		return true;
	return DAMAGED(parser->error, "in its metadata, at \"%s\", %s",
		       escape_bytes(parser->key.bytes, parser->key.length).text,
		       parser->reader.problem);
}

/* Each string in a note has a tag, so the copies with their terminators fit in the note's size. */
static const char *read_text(struct parser *parser)
{
	struct msgpack_string string = msgpack_string(&parser->reader);
	char *text = parser->free_text;

	if (string.length == 0)
		return "";
	memcpy(text, string.bytes, string.length);
	text[string.length] = '\0';
	parser->free_text += string.length + 1;
	return text;
}

static uint32_t read_alignment(struct msgpack *reader)
{
	uint32_t alignment = msgpack_u32(reader);

	if (alignment == 0) /* as GCC writes for a kernel without arguments */
		return 1;
	if (!is_valid_alignment(alignment))
		msgpack_fail(reader, "an alignment is expected");
	return alignment;
}

static enum argument_kind read_argument_kind(struct msgpack *reader)
{
	struct msgpack_string name = msgpack_string(reader);

	for (enum argument_kind kind = 0; kind < ARGUMENT_KIND_COUNT; kind++)
		if (equals(name, argument_kinds[kind].name))
			return kind;
	if (name.length > strlen(HIDDEN_PREFIX))
		name.length = strlen(HIDDEN_PREFIX);
	return equals(name, HIDDEN_PREFIX) ? ARGUMENT_HIDDEN_UNKNOWN : ARGUMENT_UNKNOWN;
}

static void read_argument(struct parser *parser, struct kernel_argument *argument)
{
	struct msgpack *reader = &parser->reader;

	/* The required keys start with values that no argument can have. */
	*argument = (struct kernel_argument){
		.name = "",
		.type_name = "",
		.kind = ARGUMENT_KIND_COUNT,
		.offset = UINT32_MAX,
		.size = UINT32_MAX,
		.pointee_alignment = 1,
	};
	for (size_t pairs = msgpack_map(reader); next_key(parser, &pairs);) {
		if (equals(parser->key, ".offset"))
			argument->offset = msgpack_u32(reader);
		else if (equals(parser->key, ".size"))
			argument->size = msgpack_u32(reader);
		else if (equals(parser->key, ".value_kind"))
			argument->kind = read_argument_kind(reader);
		else if (equals(parser->key, ".name"))
			argument->name = read_text(parser);
		else if (equals(parser->key, ".type_name"))
			argument->type_name = read_text(parser);
		else if (equals(parser->key, ".pointee_align"))
			argument->pointee_alignment = read_alignment(reader);
		else
			msgpack_skip(reader, METADATA_MAX_DEPTH - ARGUMENT_DEPTH);
	}
	if (argument->kind == ARGUMENT_KIND_COUNT || argument->offset == UINT32_MAX ||
	    argument->size == UINT32_MAX)
		msgpack_fail(reader, "an argument lacks its .offset, .size or .value_kind");
}

static bool read_arguments(struct parser *parser, struct kernel_metadata *kernel)
{
	size_t count = msgpack_array(&parser->reader);
	struct kernel_argument *arguments = allocate(parser->store, count * sizeof(*arguments));

	if (!arguments)
		return NO_MEMORY(parser->error);
	for (size_t i = 0; i < count && !parser->reader.problem; i++)
		read_argument(parser, &arguments[i]);
	kernel->arguments = arguments;
	kernel->argument_count = count;
	return check_reader(parser);
}

const char *kernel_argument_problem(const struct kernel_metadata *kernel, size_t index)
{
	const struct kernel_argument *argument = &kernel->arguments[index];
	uint32_t fixed_size = argument_kinds[argument->kind].size;

	if (!range_fits(argument->offset, argument->size, kernel->kernarg_size))
		return "ends beyond .kernarg_segment_size";
	if (fixed_size != 0 && argument->size != fixed_size)
		return "has the wrong size for its kind";
	if (index == 0)
		return NULL;

	const struct kernel_argument *previous = argument - 1;

	if (argument->offset < previous->offset + previous->size)
		return "starts before the end of the one before";
	if (argument_is_hidden(previous->kind) && !argument_is_hidden(argument->kind))
		return "follows a hidden one";
	return NULL;
}

static bool check_arguments(struct kernel_metadata *kernel, const struct store *store,
			    struct loader_error *error)
{
	for (size_t i = 0; i < kernel->argument_count; i++) {
		enum argument_kind kind = kernel->arguments[i].kind;
		const char *problem = kernel_argument_problem(kernel, i);

		if (problem && !store->takes_odd_arguments)
			return REFUSE(error,
				      "in the metadata of kernel %s, argument %zu (%s) %s\n"
				      "Correct the metadata, or build the file again",
				      escape(kernel->name).text, i, argument_kind_name(kind),
				      problem);
		if (!argument_is_hidden(kind))
			kernel->explicit_count++;
		if (kind == ARGUMENT_HIDDEN_HOSTCALL_BUFFER)
			kernel->lists_hostcall_buffer = true;
		if (kind == ARGUMENT_HIDDEN_PRINTF_BUFFER && store->object->version < 5)
			kernel->may_hide_host_calls = true;
	}
	return true;
}

static enum kernel_kind read_kernel_kind(struct msgpack *reader)
{
	struct msgpack_string name = msgpack_string(reader);

	if (equals(name, "init"))
		return KERNEL_INIT;
	return equals(name, "fini") ? KERNEL_FINI : KERNEL_NORMAL;
}

static void read_group_size(struct msgpack *reader, uint32_t size[3])
{
	if (msgpack_array(reader) != 3)
		msgpack_fail(reader, "three numbers are expected");
	for (int i = 0; i < 3; i++)
		size[i] = msgpack_u32(reader);
}

static void read_kernel_property(struct parser *parser, struct kernel_metadata *kernel)
{
	struct msgpack *reader = &parser->reader;

	if (equals(parser->key, ".name"))
		kernel->name = read_text(parser);
	else if (equals(parser->key, ".kind"))
		kernel->kind = read_kernel_kind(reader);
	else if (equals(parser->key, ".kernarg_segment_size"))
		kernel->kernarg_size = msgpack_u32(reader);
	else if (equals(parser->key, ".kernarg_segment_align"))
		kernel->kernarg_alignment = read_alignment(reader);
	else if (equals(parser->key, ".reqd_workgroup_size"))
		read_group_size(reader, kernel->required_group_size);
	else if (equals(parser->key, ".max_flat_workgroup_size"))
		kernel->max_group_size = msgpack_u32(reader);
	else if (equals(parser->key, ".sgpr_count"))
		kernel->sgpr_count = msgpack_u32(reader);
	else if (equals(parser->key, ".vgpr_count"))
		kernel->vgpr_count = msgpack_u32(reader);
	else if (equals(parser->key, ".wavefront_size"))
		kernel->wavefront_size = msgpack_u32(reader);
	else if (equals(parser->key, ".group_segment_fixed_size"))
		kernel->group_segment_size = msgpack_u32(reader);
	else if (equals(parser->key, ".private_segment_fixed_size"))
		kernel->private_segment_size = msgpack_u32(reader);
	else if (equals(parser->key, ".uniform_work_group_size"))
		kernel->needs_uniform_groups = msgpack_flag(reader);
	else if (equals(parser->key, ".uses_dynamic_stack"))
		kernel->uses_dynamic_stack = msgpack_flag(reader);
	else
		msgpack_skip(reader, METADATA_MAX_DEPTH - KERNEL_DEPTH);
}

static bool add_kernel(struct parser *parser, const struct kernel_metadata *kernel)
{
	struct store *store = parser->store;

	/* A weak kernel is described by every file that had a copy. The linker kept the first. */
	if (metadata_find(&store->public, kernel->symbol))
		return true;

	struct kernel_metadata *kernels =
		make_room(store->kernels, store->public.kernel_count, sizeof(*kernels));

	if (!kernels)
		return NO_MEMORY(parser->error);
	store->public.kernels = store->kernels = kernels;
	kernels[store->public.kernel_count++] = *kernel;
	if (kernel->symbol)
		store->kernel_of_symbol[kernel->symbol - store->object->symbols] =
			store->public.kernel_count;
	return true;
}

/* Code may read all that its descriptor announces, whatever the metadata says. */
static void attach_symbol(struct kernel_metadata *kernel, const struct code_symbol *symbol)
{
	if (!symbol || symbol->kind != CODE_SYMBOL_KERNEL)
		return;
	kernel->symbol = symbol;
	kernel->uses_dynamic_stack |= symbol->uses_dynamic_stack;
	if (kernel->kernarg_size < symbol->kernarg_size)
		kernel->kernarg_size = symbol->kernarg_size;
}

static bool read_kernel(struct parser *parser)
{
	struct kernel_metadata kernel = { .kernarg_alignment = 1 };
	const char *symbol_name = NULL;

	for (size_t pairs = msgpack_map(&parser->reader); next_key(parser, &pairs);) {
		if (equals(parser->key, ".symbol"))
			symbol_name = read_text(parser);
		else if (!equals(parser->key, ".args"))
			read_kernel_property(parser, &kernel);
		else if (!read_arguments(parser, &kernel))
			return false;
	}
	if (!check_reader(parser))
		return false;
	if (!kernel.name || !symbol_name)
		return DAMAGED(parser->error,
			       "in its metadata, a kernel lacks its .name or .symbol");
	if (!check_arguments(&kernel, parser->store, parser->error))
		return false;
	attach_symbol(&kernel, code_object_find(parser->store->object, symbol_name));
	return add_kernel(parser, &kernel);
}

static bool read_printf_format(struct parser *parser)
{
	struct store *store = parser->store;
	const char **formats = make_room(store->printf_formats, store->public.printf_format_count,
					 sizeof(*formats));

	if (!formats)
		return NO_MEMORY(parser->error);
	store->public.printf_formats = store->printf_formats = formats;
	formats[store->public.printf_format_count++] = read_text(parser);
	return check_reader(parser);
}

static bool read_each(struct parser *parser, bool (*read_element)(struct parser *))
{
	for (size_t count = msgpack_array(&parser->reader); count > 0; count--)
		if (!read_element(parser))
			return false;
	return true;
}

static void read_version(struct msgpack *reader)
{
	if (msgpack_array(reader) != 2 || msgpack_u32(reader) != METADATA_MAJOR_VERSION)
		msgpack_fail(reader, "version 1 and a minor version are expected");
	msgpack_u32(reader);
}

static bool read_note(struct parser *parser, const uint8_t *bytes, size_t size)
{
	bool ok = true;

	parser->reader = (struct msgpack){ .next = bytes, .end = bytes + size };
	parser->key = (struct msgpack_string){ "", 0 };
	parser->free_text = allocate(parser->store, size);
	if (!parser->free_text)
		return NO_MEMORY(parser->error);

	for (size_t pairs = msgpack_map(&parser->reader); ok && next_key(parser, &pairs);) {
		if (equals(parser->key, "amdhsa.kernels"))
			ok = read_each(parser, read_kernel);
		else if (equals(parser->key, "amdhsa.printf"))
			ok = read_each(parser, read_printf_format);
		else if (equals(parser->key, "amdhsa.version"))
			read_version(&parser->reader);
		else
			msgpack_skip(&parser->reader, METADATA_MAX_DEPTH - NOTE_DEPTH);
	}
	return ok && check_reader(parser);
}

static bool read_note_section(struct parser *parser, Elf_Data *section)
{
	for (size_t offset = 0; offset < section->d_size;) {
		const uint8_t *bytes = section->d_buf;
		size_t owner, contents;
		Elf64_Nhdr note;

		offset = gelf_getnote(section, offset, &note, &owner, &contents);
		if (offset == 0)
			return DAMAGED(parser->error, "a note does not fit in its section");
		if (note.n_type == NOTE_TYPE_METADATA && note.n_namesz == sizeof(NOTE_OWNER) &&
		    memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) == 0 &&
		    !read_note(parser, bytes + contents, note.n_descsz))
			return false;
	}
	return true;
}

static bool read_note_sections(struct parser *parser, const struct elf_file *file)
{
	uint64_t total_size = 0;

	for (size_t i = 1; i < file->section_count; i++) {
		Elf_Data *section;

		if (file->sections[i].sh_type != SHT_NOTE)
			continue;
		/* Otherwise a small file could have the same bytes parsed thousands of times. */
		total_size += file->sections[i].sh_size;
		if (total_size > file->size)
			return DAMAGED(parser->error, "its note sections overlap");
		if (!elf_file_data(file, i, &section, parser->error) ||
		    !read_note_section(parser, section))
			return false;
	}
	return true;
}

static bool fill_store(struct store *store, const struct code_object *object,
		       struct loader_error *error)
{
	struct parser parser = { .store = store, .error = error };
	struct elf_file file;

	store->object = object;
	store->kernel_of_symbol = calloc(object->symbol_count + 1, sizeof(uint32_t));
	if (!store->kernel_of_symbol)
		return NO_MEMORY(error);

	bool ok = elf_file_open(&file, object->bytes, object->size, error) &&
		  read_note_sections(&parser, &file);

	elf_file_close(&file);
	return ok;
}

static void free_store(struct store *store)
{
	while (store->blocks) {
		struct block *block = store->blocks;

		store->blocks = block->next;
		free(block);
	}
	free(store->kernel_of_symbol);
	free(store->printf_formats);
	free(store->kernels);
	free(store);
}

static const struct metadata *read_metadata(const struct code_object *object,
					    bool takes_odd_arguments, struct loader_error *error)
{
	struct store *store = calloc(1, sizeof(*store));

	if (!store) {
		(void)NO_MEMORY(error);
		return NULL;
	}
	store->references = 1;
	store->takes_odd_arguments = takes_odd_arguments;
	if (!fill_store(store, object, error)) {
		free_store(store);
		return NULL;
	}
	return &store->public;
}

const struct metadata *metadata_parse(const struct code_object *object, struct loader_error *error)
{
	return read_metadata(object, false, error);
}

const struct metadata *metadata_survey(const struct code_object *object, struct loader_error *error)
{
	return read_metadata(object, true, error);
}

const struct metadata *metadata_retain(const struct metadata *metadata)
{
	((struct store *)metadata)->references++;
	return metadata;
}

void metadata_release(const struct metadata *metadata)
{
	struct store *store = (struct store *)metadata;

	if (store && --store->references == 0)
		free_store(store);
}

const struct kernel_metadata *metadata_find(const struct metadata *metadata,
					    const struct code_symbol *symbol)
{
	const struct store *store = (const struct store *)metadata;
	uint32_t number = symbol ? store->kernel_of_symbol[symbol - store->object->symbols] : 0;

	return number ? &store->kernels[number - 1] : NULL;
}
