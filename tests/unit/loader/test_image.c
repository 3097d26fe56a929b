/* Laying out and relocating an image, against llvm-readelf and the source of kernels/shapes.c. */
#include "files.h"

#define IMPORTED_ADDRESS UINT64_C(0x123456789000)
#define STALE_BYTE 0xa5

static uint8_t image[1 << 18], expected[sizeof(image)];
static struct code_patches patches;
static struct loader_error error;

/* The context is the one name that it knows. */
static bool resolve(void *context, const char *name, uint64_t *address)
{
	*address = IMPORTED_ADDRESS;
	return strcmp(name, context) == 0;
}

static struct code_placement usual_placement(void)
{
	static char name[] = "imported";

	return (struct code_placement){ LOAD_ADDRESS, resolve, NULL, name };
}

static bool relocate(const struct code_object *object, struct code_placement placement)
{
	free(patches.items);
	return code_object_relocate(object, &placement, &patches, &error);
}

static bool lay_out(const struct code_object *object, struct code_placement placement)
{
	assert_true(object->image_size < sizeof(image));
	memset(image, STALE_BYTE, sizeof(image));
	memset(image, 0, object->image_size);
	if (!relocate(object, placement))
		return false;
	code_object_lay_out(object, &patches, 0, image, object->image_size);
	return true;
}

static uint64_t pointer_in(const struct code_object *object, const char *variable)
{
	uint64_t value;

	memcpy(&value, image + must_find(object, variable)->offset, sizeof(value));
	return value;
}

/* Columns: type, file offset, address, physical address, file size, memory size. */
static uint64_t expect_segments(struct file file, const char *path, uint64_t link_address)
{
	struct listing listing;
	uint64_t end = 0;

	for (list_with_readelf(&listing, "--segments", path); next_words(&listing);) {
		uint64_t offset = word_value(&listing, 2, 16) - link_address;

		if (!word_is(&listing, 0, "LOAD"))
			continue;
		memcpy(expected + offset, file.bytes + word_value(&listing, 1, 16),
		       word_value(&listing, 4, 16));
		end = offset + word_value(&listing, 5, 16);
	}
	return end;
}

/* Columns: address, info, type, and then an addend, or a symbol's value, name, "+" and addend. */
static void expect_relocations(const char *path, uint64_t link_address)
{
	struct listing listing;
	int count = 0;

	for (list_with_readelf(&listing, "--dyn-relocations", path); next_words(&listing);) {
		uint64_t value = LOAD_ADDRESS - link_address + word_value(&listing, 3, 16);

		if (strncmp(listing.words[2], "R_AMDGPU_", strlen("R_AMDGPU_")) != 0)
			continue;
		if (word_is(&listing, 4, "imported"))
			value = IMPORTED_ADDRESS;
		if (word_is(&listing, 4, "optional"))
			value = 0;
		value += word_value(&listing, 6, 16);
		memcpy(expected + (word_value(&listing, 0, 16) - link_address), &value,
		       sizeof(value));
		count++;
	}
	assert_true(count >= 6);
}

static void compare_with_readelf(const char *path, uint64_t link_address)
{
	struct file file = read_file(path);
	const struct code_object *object = open_file(file);

	memset(expected, 0, sizeof(expected));
	assert_int_equal(object->link_address, link_address);
	assert_int_equal(object->image_size, expect_segments(file, path, link_address));
	expect_relocations(path, link_address);

	assert_true(lay_out(object, usual_placement()));
	assert_memory_equal(image, expected, object->image_size);
	assert_int_equal(image[object->image_size], STALE_BYTE);
}

static void the_image_is_the_segments_with_zeros_between_and_relocations_applied(void **state)
{
	(void)state;
	for (size_t i = 0; i < BUILD_COUNT; i++)
		compare_with_readelf(builds[i].shapes, 0);
	compare_with_readelf("loader/stripped.co", 0);
}

static void an_object_linked_at_another_address_is_rebased(void **state)
{
	(void)state;
	compare_with_readelf("loader/based.co", 0x400000);
}

static void relocations_that_the_linker_applied_are_not_applied_again(void **state)
{
	(void)state;
	compare_with_readelf("loader/emit-relocs.co", 0);
}

static void pointers_lead_where_the_source_says(void **state)
{
	const struct code_object *object = open_path(PLAIN);

	(void)state;
	assert_true(lay_out(object, usual_placement()));
	assert_int_equal(image[pointer_in(object, "to_hidden") - LOAD_ADDRESS], 9);
	assert_int_equal(pointer_in(object, "to_shared"),
			 LOAD_ADDRESS + must_find(object, "shared_array")->offset +
				 2 * sizeof(int));
	assert_int_equal(pointer_in(object, "to_imported"), IMPORTED_ADDRESS + 3 * sizeof(int));
	assert_int_equal(pointer_in(object, "to_optional"), 0);
}

static void a_missing_symbol_is_reported_even_with_an_addend(void **state)
{
	struct code_placement placement = { .load_address = LOAD_ADDRESS };

	(void)state;
	assert_false(lay_out(open_path(PLAIN), placement));
	assert_int_equal(error.reason, LOADER_UNDEFINED_SYMBOL);
	assert_contains(error.message, "symbol imported");
}

static void a_weak_import_is_used_when_it_is_defined(void **state)
{
	struct file file = read_file(PLAIN);

	(void)state;
	symbol_of(file, ".dynsym", "imported")->st_info = ELF64_ST_INFO(STB_WEAK, STT_NOTYPE);

	const struct code_object *object = open_file(file);

	assert_true(lay_out(object, usual_placement()));
	assert_int_equal(pointer_in(object, "to_imported"), IMPORTED_ADDRESS + 3 * sizeof(int));
}

static void the_image_is_written_only_where_the_file_has_bytes(void **state)
{
	const struct code_object *object = open_path(PLAIN);

	(void)state;
	memset(image, STALE_BYTE, sizeof(image));
	assert_true(relocate(object, usual_placement()));
	code_object_lay_out(object, &patches, 0, image, object->image_size);
	assert_int_equal(image[must_find(object, "counter")->offset], 7);
	assert_int_equal(image[must_find(object, "zeros")->offset], STALE_BYTE);
}

/* Pieces of three bytes cut through every relocation. */
static void pieces_of_the_image_make_up_the_whole(void **state)
{
	const struct code_object *object = open_path(PLAIN);

	(void)state;
	assert_true(lay_out(object, usual_placement()));
	for (size_t at = 0; at + 3 <= object->image_size; at += 3) {
		uint8_t piece[] = { STALE_BYTE, 0, 0, 0, STALE_BYTE };

		code_object_lay_out(object, &patches, at, piece + 1, 3);
		assert_memory_equal(piece + 1, image + at, 3);
		assert_true(piece[0] == STALE_BYTE && piece[4] == STALE_BYTE);
	}
}

static void what_is_called_verbatim_is_the_same_in_the_file(void **state)
{
	const struct code_object *object = open_path(PLAIN);
	size_t in_file;

	(void)state;
	assert_true(lay_out(object, usual_placement()));
	assert_true(code_object_verbatim(object, &patches, 0, &in_file) >= sizeof(Elf64_Ehdr));
	for (size_t at = 0; at < object->image_size; at++) {
		size_t length = code_object_verbatim(object, &patches, at, &in_file);

		if (length)
			assert_memory_equal(image + at, object->bytes + in_file, length);
	}
}

static void a_misaligned_load_address_is_refused(void **state)
{
	struct code_placement placement = usual_placement();

	(void)state;
	placement.load_address += 4096;
	assert_false(lay_out(open_path(PLAIN), placement));
	assert_contains(error.message, "multiple of 8192");
}

/* Turns the first relocation into one that no linker leaves, aimed at constants[0], which is 1. */
static const struct code_object *with_relocation(uint32_t type, const char *symbol, int64_t addend)
{
	struct file file = read_file(PLAIN);
	Elf64_Sym *symbols = contents_of(file, ".dynsym");
	size_t index = symbol ? symbol_of(file, ".dynsym", symbol) - symbols : 0;
	Elf64_Sym *absolute = symbol_of(file, ".dynsym", "weak_variable");

	absolute->st_shndx = SHN_ABS;
	absolute->st_value = 0x1000;
	*(Elf64_Rela *)contents_of(file, ".rela.dyn") = (Elf64_Rela){
		.r_offset = symbol_of(file, ".dynsym", "constants")->st_value,
		.r_info = ELF64_R_INFO(index, type),
		.r_addend = addend,
	};
	return open_file(file);
}

static void the_rare_relocations_follow_their_formulas(void **state)
{
	/* LLVM, AMDGPUUsage.rst, "Relocation Records". */
	static const struct {
		uint32_t type;
		const char *symbol;
		int64_t addend;
		uint64_t value;
	} cases[] = {
		{ 0, "imported", 8, 1 },		 /* NONE */
		{ 1, "imported", 8, 0x56789008 },	 /* ABS32_LO */
		{ 2, "imported", 0xf0000000, 0x1235 },	 /* ABS32_HI, with a carry */
		{ 3, "imported", -8, 0x123456788ff8 },	 /* ABS64 */
		{ 3, NULL, 0x1122334455, 0x1122334455 }, /* ABS64 without a symbol */
		{ 6, "weak_variable", 4, 0x1004 },	 /* ABS32 of an absolute symbol */
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct code_object *object =
			with_relocation(cases[i].type, cases[i].symbol, cases[i].addend);

		assert_true(lay_out(object, usual_placement()));
		assert_int_equal(pointer_in(object, "constants"), cases[i].value);
	}
}

static void an_address_too_wide_for_abs32_is_refused(void **state)
{
	(void)state;
	assert_false(lay_out(with_relocation(6, "imported", 0), usual_placement()));
	assert_contains(error.message, "relocation 0 has 32 bits for the address 0x123456789000");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			the_image_is_the_segments_with_zeros_between_and_relocations_applied),
		cmocka_unit_test(an_object_linked_at_another_address_is_rebased),
		cmocka_unit_test(relocations_that_the_linker_applied_are_not_applied_again),
		cmocka_unit_test(pointers_lead_where_the_source_says),
		cmocka_unit_test(a_missing_symbol_is_reported_even_with_an_addend),
		cmocka_unit_test(a_weak_import_is_used_when_it_is_defined),
		cmocka_unit_test(the_image_is_written_only_where_the_file_has_bytes),
		cmocka_unit_test(pieces_of_the_image_make_up_the_whole),
		cmocka_unit_test(what_is_called_verbatim_is_the_same_in_the_file),
		cmocka_unit_test(a_misaligned_load_address_is_refused),
		cmocka_unit_test(the_rare_relocations_follow_their_formulas),
		cmocka_unit_test(an_address_too_wide_for_abs32_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
