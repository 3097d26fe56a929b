/* Files that are something else, or damaged: each gets its message, and none does harm. */
#include "files.h"
#include "promises.h"

static struct file file_of(const char *text)
{
	return (struct file){ (uint8_t *)text, strlen(text) };
}

static void other_compiler_output_is_named_with_a_remedy(void **state)
{
	static const char *const cases[][3] = {
#if HAS_CLANG_15
		{ "loader/v2.co", "code object V2", "-mcode-object-version=5" },
#endif
		{ "loader/shapes.o", "relocatable object", "hsalite-cc FILE.o" },
		{ "loader/shapes.bc", "LLVM bitcode", "hsalite-cc --gpu TARGET FILE.bc" },
		{ "loader/source.c", "text", "hsalite-cc" },
		{ "loader/library.a", "static library", "--whole-archive" },
		{ "loader/pal.o", "another runtime", "--target=amdgcn-amd-amdhsa" },
		{ "loader/relr.co", "packed relocations", "--pack-dyn-relocs" },
		{ "loader/rel.co", "packed relocations", "-z rel" },
		{ "loader/no-sections.co", "no section table", "--strip-sections" },
		{ "/proc/self/exe", "host program", "hsalite-cc" },
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct file file = read_file(cases[i][0]);

		assert_refused(file, cases[i][1]);
		assert_refused(file, cases[i][2]);
	}
}

static void other_formats_are_known_by_their_first_bytes(void **state)
{
	(void)state;
	assert_refused((struct file){ NULL, 0 }, "empty");
	assert_refused(file_of("__CLANG_OFFLOAD_BUNDLE__\2"), "a clang offload bundle");
	assert_refused(file_of("CCOB\2"), "a compressed clang offload bundle");
	assert_refused(file_of("\033[2J\1"), "begins with \"\\x1b[2J\\x01\"");
}

/* Refuses loader/plain.co after one change to it, which may use the name "file". */
#define ASSERT_REFUSED_AFTER(change, message_part)   \
	do {                                         \
		struct file file = read_file(PLAIN); \
		change;                              \
		assert_refused(file, message_part);  \
	} while (0)

static void a_foreign_or_broken_header_is_refused(void **state)
{
	(void)state;
	ASSERT_REFUSED_AFTER(header_of(file)->e_machine = EM_CUDA, "NVIDIA");
	ASSERT_REFUSED_AFTER(header_of(file)->e_ident[EI_ABIVERSION] = 5, "code object V7");
	ASSERT_REFUSED_AFTER(header_of(file)->e_type = ET_EXEC, "not a shared object");
	ASSERT_REFUSED_AFTER(header_of(file)->e_shentsize = 40, "entry sizes");
	ASSERT_REFUSED_AFTER(header_of(file)->e_phnum = 0, "no loadable segment");
	ASSERT_REFUSED_AFTER(header_of(file)->e_phoff = file.size - 8, "segment 0");
	ASSERT_REFUSED_AFTER(section_of(file, ".note")->sh_size = UINT64_MAX,
			     "section 1 does not fit");
}

static void a_broken_segment_is_refused(void **state)
{
	(void)state;
	ASSERT_REFUSED_AFTER(load_segment_of(file, 1)->p_offset = UINT64_MAX,
			     "segment 2 does not fit");
	ASSERT_REFUSED_AFTER(load_segment_of(file, 1)->p_memsz = 1, "impossible size");
	ASSERT_REFUSED_AFTER(load_segment_of(file, 1)->p_memsz = UINT64_MAX, "impossible size");
	ASSERT_REFUSED_AFTER(load_segment_of(file, 1)->p_vaddr = 8, "starts before the end");
	ASSERT_REFUSED_AFTER(load_segment_of(file, 1)->p_align = 24, "alignment of 24");
}

static void sizes_over_the_limits_are_refused_without_being_touched(void **state)
{
	(void)state;
	ASSERT_REFUSED_AFTER(file.size = CODE_OBJECT_MAX_FILE_SIZE + 1, "limit of 4 GiB");
	ASSERT_REFUSED_AFTER(load_segment_of(file, 3)->p_memsz = CODE_OBJECT_MAX_IMAGE_SIZE,
			     "limit of 16 GiB");
	ASSERT_REFUSED_AFTER(load_segment_of(file, 0)->p_align = 4 << 20, "at most 2 MiB");
}

static void more_segments_than_the_limit_are_refused(void **state)
{
	struct file file = read_file("loader/many.co");
	Elf64_Phdr *segments = contents_of(file, ".rodata");

	(void)state;
	header_of(file)->e_phoff = section_of(file, ".rodata")->sh_offset;
	header_of(file)->e_phnum = CODE_OBJECT_MAX_SEGMENTS + 1;
	for (size_t i = 0; i < header_of(file)->e_phnum; i++)
		segments[i] = (Elf64_Phdr){ .p_type = PT_LOAD, .p_vaddr = i, .p_memsz = 1 };
	assert_refused(file, "more than 64 segments");
}

static Elf64_Sym *symbol(struct file file, const char *name)
{
	return symbol_of(file, ".symtab", name);
}

static void a_broken_symbol_is_refused_by_name(void **state)
{
	(void)state;
	ASSERT_REFUSED_AFTER(symbol(file, "counter")->st_size = UINT64_MAX, "counter is outside");
	ASSERT_REFUSED_AFTER(symbol(file, "counter")->st_shndx = 999, "counter is in section 999");
	ASSERT_REFUSED_AFTER(symbol(file, "counter")->st_name = 1 << 20,
			     "outside the string table");
	ASSERT_REFUSED_AFTER(symbol(file, "calls.kd")->st_size = 32, "calls.kd is not a kernel");
	ASSERT_REFUSED_AFTER(symbol(file, "calls.kd")->st_value = symbol(file, "zeros")->st_value,
			     "calls.kd is not a kernel");
	ASSERT_REFUSED_AFTER(section_of(file, ".strtab")->sh_size--, "has no end");
	ASSERT_REFUSED_AFTER(section_of(file, ".symtab")->sh_link = 999, "no string table");
}

static void a_name_defined_twice_has_a_reason_of_its_own(void **state)
{
	struct file file = read_file(PLAIN);
	struct loader_error error;

	(void)state;
	symbol(file, "zeros")->st_name = symbol(file, "counter")->st_name;
	assert_null(code_object_open(file.bytes, file.size, &error));
	assert_int_equal(error.reason, LOADER_DUPLICATE_SYMBOL);
	assert_contains(error.message, "counter twice");
}

/* The first segment starts the file, so a descriptor's address is its file offset. */
static struct kernel_descriptor *descriptor(struct file file)
{
	return (struct kernel_descriptor *)(file.bytes + symbol(file, "calls.kd")->st_value);
}

static void misalign_descriptor(struct file file)
{
	struct kernel_descriptor copy = *descriptor(file);

	symbol(file, "calls.kd")->st_value += 8;
	copy.entry_distance -= 8;
	*descriptor(file) = copy;
}

static void an_entry_point_must_be_aligned_code(void **state)
{
	(void)state;
	ASSERT_REFUSED_AFTER(descriptor(file)->entry_distance = 0, "calls.kd is outside the code");
	ASSERT_REFUSED_AFTER(descriptor(file)->entry_distance = INT64_MIN, "outside the code");
	ASSERT_REFUSED_AFTER(descriptor(file)->entry_distance += 4, ".balign 256");
	ASSERT_REFUSED_AFTER(misalign_descriptor(file), ".balign 64");
}

static Elf64_Rela *relocation_2(struct file file)
{
	return (Elf64_Rela *)contents_of(file, ".rela.dyn") + 2;
}

static uint64_t image_end(struct file file)
{
	return load_segment_of(file, 3)->p_vaddr + load_segment_of(file, 3)->p_memsz;
}

static void a_broken_relocation_is_refused_by_index(void **state)
{
	(void)state;
	ASSERT_REFUSED_AFTER(relocation_2(file)->r_info = ELF64_R_INFO(0, 5),
			     "relocation 2 has type 5");
	ASSERT_REFUSED_AFTER(relocation_2(file)->r_info = ELF64_R_INFO(999, 3),
			     "relocation 2 uses symbol 999");
	ASSERT_REFUSED_AFTER(relocation_2(file)->r_offset = image_end(file) - 7,
			     "relocation 2 is at");
	ASSERT_REFUSED_AFTER(section_of(file, ".rela.dyn")->sh_link = 0, "symbol table is missing");
	ASSERT_REFUSED_AFTER(*section_of(file, ".comment") = *section_of(file, ".rela.dyn"),
			     "second table");
}

static void text_from_a_file_is_escaped_and_cut(void **state)
{
	char long_text[1000] = "";

	(void)state;
	assert_string_equal(escape("a\n\033\\\177\233z").text, "a\\x0a\\x1b\\\\\\x7f\\x9bz");
	assert_string_equal(escape_bytes("a\0bc", 3).text, "a\\x00b");
	for (size_t plain = 0; plain < 4; plain++) {
		memset(long_text, '\1', sizeof(long_text) - 1);
		memset(long_text, 'a', plain);

		struct escaped cut = escape(long_text);

		assert_in_range(strlen(cut.text), 240, sizeof(cut.text) - 1);
		assert_string_equal(cut.text + strlen(cut.text) - 7, "\\x01...");
	}
}

static void read_only_bytes_of_any_alignment_load(void **state)
{
	struct file file = read_file(PLAIN);

	(void)state;
	for (size_t slack = 0; slack < 16; slack++)
		assert_true(check_guarded(check_code_object, file.bytes, file.size, slack));
}

static void every_truncation_is_refused_as_truncated(void **state)
{
	struct file file = read_file(HANDMADE);

	(void)state;
	while (--file.size > 0) {
		assert_refused(file, "truncated");
		assert_false(check_guarded(check_code_object, file.bytes, file.size, 0));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(other_compiler_output_is_named_with_a_remedy),
		cmocka_unit_test(other_formats_are_known_by_their_first_bytes),
		cmocka_unit_test(a_foreign_or_broken_header_is_refused),
		cmocka_unit_test(a_broken_segment_is_refused),
		cmocka_unit_test(sizes_over_the_limits_are_refused_without_being_touched),
		cmocka_unit_test(more_segments_than_the_limit_are_refused),
		cmocka_unit_test(a_broken_symbol_is_refused_by_name),
		cmocka_unit_test(a_name_defined_twice_has_a_reason_of_its_own),
		cmocka_unit_test(an_entry_point_must_be_aligned_code),
		cmocka_unit_test(a_broken_relocation_is_refused_by_index),
		cmocka_unit_test(text_from_a_file_is_escaped_and_cut),
		cmocka_unit_test(read_only_bytes_of_any_alignment_load),
		cmocka_unit_test(every_truncation_is_refused_as_truncated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
