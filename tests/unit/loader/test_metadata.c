/* Kernel metadata: real notes against llvm-readelf and the source, and notes written by hand. */
#include "files.h"

static const struct kernel_metadata *kernel_in(const char *path, const char *symbol)
{
	const struct code_object *object = open_path(path);
	const struct kernel_metadata *kernel =
		metadata_find(metadata_of(object), must_find(object, symbol));

	assert_non_null(kernel);
	return kernel;
}

/* Where the comparison has got to in llvm-readelf's YAML, which lists the keys alphabetically. */
struct position {
	const struct kernel_metadata *kernel;
	size_t argument;
};

static void compare_argument_key(struct position *at, const char *key, const char *value)
{
	bool is_kind = strcmp(key, ".value_kind:") == 0;
	bool is_offset = strcmp(key, ".offset:") == 0;

	if (!is_kind && !is_offset && strcmp(key, ".size:") != 0)
		return;
	assert_true(at->argument < at->kernel->argument_count);

	const struct kernel_argument *argument = &at->kernel->arguments[at->argument];

	if (is_kind)
		assert_string_equal(argument_kind_name(argument->kind), value);
	else
		assert_int_equal(is_offset ? argument->offset : argument->size,
				 strtoul(value, NULL, 10));
	at->argument += is_kind;
}

static void compare_kernel_key(const struct kernel_metadata *kernel, const char *key,
			       const char *value)
{
	const struct code_symbol *symbol = kernel->symbol;
	const struct {
		const char *key;
		const uint32_t *field;
	} fields[] = {
		{ ".kernarg_segment_size:", &kernel->kernarg_size },
		{ ".kernarg_segment_align:", &kernel->kernarg_alignment },
		{ ".max_flat_workgroup_size:", &kernel->max_group_size },
		{ ".sgpr_count:", &kernel->sgpr_count },
		{ ".vgpr_count:", &kernel->vgpr_count },
		{ ".group_segment_fixed_size:", symbol ? &symbol->group_segment_size : NULL },
		{ ".private_segment_fixed_size:", symbol ? &symbol->private_segment_size : NULL },
	};

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		if (fields[i].field && strcmp(key, fields[i].key) == 0)
			assert_int_equal(*fields[i].field, strtoul(value, NULL, 10));
	if (strcmp(key, ".uses_dynamic_stack:") == 0)
		assert_int_equal(kernel->uses_dynamic_stack, strcmp(value, "true") == 0);
	if (symbol && strcmp(key, ".symbol:") == 0)
		assert_string_equal(symbol->name, value);
}

static void compare_with_readelf(const char *path)
{
	const struct metadata *metadata = metadata_of(open_path(path));
	struct position at = { metadata->kernels, 0 };
	const struct kernel_metadata *end = metadata->kernels + metadata->kernel_count;
	struct listing listing;
	size_t listed = 0;

	for (list_with_readelf(&listing, "--notes", path); next_words(&listing);) {
		size_t first = word_is(&listing, 0, "-");
		const char *key = listing.words[first], *value = listing.words[first + 1];
		bool ends_kernel = strcmp(key, ".wavefront_size:") == 0;

		listed += ends_kernel;
		if (at.kernel == end)
			continue;
		compare_argument_key(&at, key, value);
		compare_kernel_key(at.kernel, key, value);
		if (ends_kernel) {
			assert_int_equal(at.argument, at.kernel->argument_count);
			at = (struct position){ at.kernel + 1, 0 };
		}
	}
	assert_int_equal(metadata->kernel_count, listed);
	assert_true(listed > 0);
}

static void kernels_and_arguments_are_those_that_readelf_lists(void **state)
{
	(void)state;
	for (size_t i = 0; i < BUILD_COUNT; i++) {
		compare_with_readelf(builds[i].shapes);
		compare_with_readelf(builds[i].arguments);
	}
}

static void every_hidden_argument_is_known(void **state)
{
	(void)state;
	compare_with_readelf(HANDMADE);
	assert_int_equal(kernel_in(HANDMADE, "handmade.kd")->argument_count,
			 ARGUMENT_KIND_COUNT - ARGUMENT_HIDDEN_NONE);
}

static void the_notes_of_all_linked_files_are_read(void **state)
{
	(void)state;
	compare_with_readelf("loader/two-files.co");
	assert_string_equal(kernel_in("loader/two-files.co", "calls.kd")->name, "calls");
	assert_string_equal(kernel_in("loader/two-files.co", "mixed.kd")->name, "mixed");
}

static void names_types_and_group_sizes_are_those_of_the_source(void **state)
{
	static const uint32_t group_size[3] = { 8, 4, 2 };

	(void)state;
	for (size_t i = 0; i < BUILD_COUNT; i++) {
		const struct kernel_metadata *kernel = kernel_in(builds[i].arguments, "mixed.kd");

		assert_int_equal(kernel->explicit_count, 4);
		assert_string_equal(kernel->arguments[0].type_name, "float*");
		assert_string_equal(kernel->arguments[2].type_name, "struct pair");
		assert_int_equal(kernel->arguments[3].kind, ARGUMENT_DYNAMIC_SHARED_POINTER);
		assert_int_equal(kernel->arguments[3].pointee_alignment, 16);
		assert_memory_equal(kernel->required_group_size, group_size, sizeof(group_size));
		assert_false(kernel->needs_uniform_groups);
	}

	const struct kernel_metadata *kernel = kernel_in("gfx1102/loader-wave64.co", "mixed.kd");

	assert_true(kernel->needs_uniform_groups);
	assert_string_equal(kernel->arguments[1].name, "small");
}

static void constructors_and_destructors_are_marked(void **state)
{
	(void)state;
	assert_int_equal(kernel_in(PLAIN, "amdgcn.device.init.kd")->kind, KERNEL_INIT);
	assert_int_equal(kernel_in(PLAIN, "amdgcn.device.fini.kd")->kind, KERNEL_FINI);
	assert_int_equal(kernel_in(PLAIN, "calls.kd")->kind, KERNEL_NORMAL);
}

static void only_the_kernel_that_prints_lists_the_hostcall_buffer(void **state)
{
	static const char *const paths[] = {
#if HAS_CLANG_15
		"gfx906/loader-printing-v3.co",
#endif
		"gfx906/loader-printing-v5.co",
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		assert_true(kernel_in(paths[i], "loud.kd")->lists_hostcall_buffer);
		assert_false(kernel_in(paths[i], "quiet.kd")->lists_hostcall_buffer);
	}
}

static void buffered_printf_has_its_formats_in_the_metadata(void **state)
{
	const struct metadata *metadata = metadata_of(open_path("gfx906/loader-buffered.co"));

	(void)state;
	assert_int_equal(metadata->printf_format_count, 1);
	assert_contains(metadata->printf_formats[0], "number %d");
}

static void an_object_without_a_note_has_no_kernel_entries(void **state)
{
	const struct code_object *object = open_path("gfx906/loader-bare.co");
	const struct metadata *metadata = metadata_of(object);

	(void)state;
	assert_int_equal(metadata->kernel_count, 0);
	assert_null(metadata_find(metadata, must_find(object, "handmade.kd")));
}

/* Pieces of MessagePack. The escapes are octal, which unlike hex stop after three digits. */
#define KERNELS "\201\256amdhsa.kernels"
#define NAMES "\245.name\241k\247.symbol\253handmade.kd"
#define KERNEL_WITH(pair) KERNELS "\221\203" NAMES pair
#define ARGUMENTS(array) KERNELS "\221\204" NAMES "\265.kernarg_segment_size\040\245.args" array
#define ARGUMENT(offset, size, kind) \
	"\203\247.offset" offset "\245.size" size "\253.value_kind" kind
#define BY_VALUE "\250by_value"

/* Overwrites the start of the note. The terminator is copied too, and reads as the number 0. */
static const struct code_object *with_note(const char *note)
{
	struct file file = read_file(HANDMADE);
	char *contents = (char *)contents_of(file, ".note") + sizeof(Elf64_Nhdr) + 8;

	memcpy(contents, note, strlen(note) + 1);
	return open_file(file);
}

static void assert_metadata_refused(const struct code_object *object, const char *message_part)
{
	struct loader_error error;

	assert_null(metadata_parse(object, &error));
	assert_contains(error.message, message_part);
	assert_int_equal(error.reason, LOADER_INVALID_OBJECT);
}

static void a_bad_note_still_opens_and_is_refused_when_parsed(void **state)
{
	static const char *const cases[][2] = {
		{ "\220", "a map is expected" },
		{ "\201\256amdhsa.version\222\002\001", "version 1" },
		{ KERNELS "\335\377\377\377\377", "at \"amdhsa.kernels\", it ends within a value" },
		{ KERNELS "\221\200", "lacks its .name or .symbol" },
		{ KERNEL_WITH("\266.kernarg_segment_align\003"), "an alignment is expected" },
		{ KERNEL_WITH("\264.reqd_workgroup_size\221\001"), "three numbers" },
		{ KERNEL_WITH("\243\033[m\301"), "at \"\\x1b[m\", a value has an unknown tag" },
		{ ARGUMENTS("\221\200"), "lacks its .offset" },
		{ ARGUMENTS("\221" ARGUMENT("\034", "\005", BY_VALUE)),
		  "kernel k, argument 0 (by_value) ends beyond" },
		{ ARGUMENTS("\221" ARGUMENT("\316\377\377\377\376", "\004", BY_VALUE)),
		  "ends beyond" },
		{ ARGUMENTS("\221" ARGUMENT("\010", "\004", "\256hidden_heap_v1")), "wrong size" },
		{ ARGUMENTS("\222" ARGUMENT("\010", "\010", BY_VALUE)
				    ARGUMENT("\014", "\004", BY_VALUE)),
		  "argument 1 (by_value) starts before" },
		{ ARGUMENTS("\222" ARGUMENT("\010", "\010", "\253hidden_none")
				    ARGUMENT("\020", "\004", BY_VALUE)),
		  "follows a hidden one" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_metadata_refused(with_note(cases[i][0]), cases[i][1]);
}

static void a_note_longer_than_its_section_is_refused(void **state)
{
	struct file file = read_file(HANDMADE);

	(void)state;
	((Elf64_Nhdr *)contents_of(file, ".note"))->n_descsz += 4;
	assert_metadata_refused(open_file(file), "a note does not fit");
}

static void nesting_is_accepted_up_to_the_limit(void **state)
{
	char note[64] = "\201\241x";
	char *arrays = note + strlen(note);

	(void)state;
	memset(arrays, '\221', METADATA_MAX_DEPTH - 1);
	assert_int_equal(metadata_of(with_note(note))->kernel_count, 0);
	memset(arrays, '\221', METADATA_MAX_DEPTH);
	assert_metadata_refused(with_note(note), "nested too deeply");
}

static void argument_kinds_from_the_future_keep_their_side(void **state)
{
	const struct metadata *metadata = metadata_of(with_note(ARGUMENTS("\222" ARGUMENT(
		"\010", "\010", "\243new") ARGUMENT("\020", "\020", "\252hidden_new"))));

	(void)state;
	assert_int_equal(metadata->kernels[0].arguments[0].kind, ARGUMENT_UNKNOWN);
	assert_int_equal(metadata->kernels[0].arguments[1].kind, ARGUMENT_HIDDEN_UNKNOWN);
	assert_int_equal(metadata->kernels[0].explicit_count, 1);
}

static void a_kernel_described_twice_has_one_entry_as_large_as_its_descriptor(void **state)
{
	const struct metadata *metadata =
		metadata_of(with_note(KERNELS "\222\202" NAMES "\202" NAMES));

	(void)state;
	assert_int_equal(metadata->kernel_count, 1);
	assert_int_equal(metadata->kernels[0].kernarg_size, 256);
}

static void an_alignment_of_0_asks_for_none(void **state)
{
	const struct code_object *object = with_note(KERNEL_WITH("\266.kernarg_segment_align\0"));

	(void)state;
	assert_int_equal(metadata_of(object)->kernels[0].kernarg_alignment, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kernels_and_arguments_are_those_that_readelf_lists),
		cmocka_unit_test(every_hidden_argument_is_known),
		cmocka_unit_test(the_notes_of_all_linked_files_are_read),
		cmocka_unit_test(names_types_and_group_sizes_are_those_of_the_source),
		cmocka_unit_test(constructors_and_destructors_are_marked),
		cmocka_unit_test(only_the_kernel_that_prints_lists_the_hostcall_buffer),
		cmocka_unit_test(buffered_printf_has_its_formats_in_the_metadata),
		cmocka_unit_test(an_object_without_a_note_has_no_kernel_entries),
		cmocka_unit_test(a_bad_note_still_opens_and_is_refused_when_parsed),
		cmocka_unit_test(a_note_longer_than_its_section_is_refused),
		cmocka_unit_test(nesting_is_accepted_up_to_the_limit),
		cmocka_unit_test(argument_kinds_from_the_future_keep_their_side),
		cmocka_unit_test(a_kernel_described_twice_has_one_entry_as_large_as_its_descriptor),
		cmocka_unit_test(an_alignment_of_0_asks_for_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
