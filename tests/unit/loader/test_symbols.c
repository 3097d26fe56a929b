/* The kernels and variables of real objects, against llvm-readelf and the kernels' source. */
#include <pthread.h>

#include "files.h"
#include "loader/functions.h"
#include "promises.h"

/* The columns of llvm-readelf --dyn-syms. */
enum {
	VALUE = 1,
	SIZE = 2,
	TYPE = 3,
	BINDING = 4,
	NAME = 7
};

static void compare_with_readelf(const char *path)
{
	const struct code_object *object = open_path(path);
	struct listing listing;
	size_t count = 0;

	for (list_with_readelf(&listing, "--dyn-syms", path); next_words(&listing);) {
		const char *name = listing.words[NAME];
		uint64_t offset = word_value(&listing, VALUE, 16) - object->link_address;
		char descriptor[256];

		if (word_is(&listing, TYPE, "OBJECT")) {
			const struct code_symbol *symbol = must_find(object, name);

			assert_int_equal(symbol->offset, offset);
			assert_int_equal(symbol->size, word_value(&listing, SIZE, 10));
			assert_int_equal(symbol->is_weak, word_is(&listing, BINDING, "WEAK"));
			assert_int_equal(symbol->kind == CODE_SYMBOL_KERNEL, !!strstr(name, ".kd"));
			count++;
		} else if (word_is(&listing, TYPE, "FUNC")) {
			snprintf(descriptor, sizeof(descriptor), "%s.kd", name);
			assert_null(code_object_find(object, name));
			assert_int_equal(must_find(object, descriptor)->entry_offset, offset);
		}
	}
	assert_int_equal(object->symbol_count, count);
	assert_true(count >= 12);
}

static void symbols_and_entry_points_are_those_that_readelf_lists(void **state)
{
	(void)state;
	for (size_t i = 0; i < BUILD_COUNT; i++)
		compare_with_readelf(builds[i].shapes);
	compare_with_readelf("loader/based.co");
}

static void a_stripped_object_has_the_same_symbols(void **state)
{
	(void)state;
	compare_with_readelf("loader/stripped.co");
}

static void local_and_undefined_symbols_are_not_listed(void **state)
{
	static const char *const names[] = {
		"hidden_variable",
		"imported",
#if LLVM_VERSION < 21 /* which exports every kernel */
		"hidden_kernel.kd",
#endif
	};
	struct file file = read_file(PLAIN);
	const struct code_object *object = open_file(file);

	(void)state;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_non_null(symbol_of(file, ".symtab", names[i]));
		assert_null(code_object_find(object, names[i]));
	}
	assert_null(code_object_find(object, ""));
	assert_null(code_object_find(object, "counte"));
}

static void variables_have_the_constness_and_alignment_of_their_source(void **state)
{
	const struct code_object *object = open_path(PLAIN);

	(void)state;
	assert_true(must_find(object, "constants")->is_const);
	assert_false(must_find(object, "counter")->is_const);
	assert_int_equal(must_find(object, "zeros")->alignment, 8192);
	assert_int_equal(object->image_alignment, 8192);
}

static void a_descriptor_has_the_fields_that_its_assembly_states(void **state)
{
	const struct code_object *object = open_path(HANDMADE);
	const struct code_symbol *kernel = must_find(object, "handmade.kd");

	(void)state;
	assert_int_equal(kernel->group_segment_size, 1024);
	assert_int_equal(kernel->private_segment_size, 48);
	assert_int_equal(kernel->kernarg_size, 256);
	assert_true(kernel->uses_dynamic_stack);
	assert_int_equal(code_object_descriptor(object, kernel).properties,
			 1 << 3 /* the kernarg pointer */ | KERNEL_USES_DYNAMIC_STACK);
}

static void the_wavefront_size_is_that_of_each_kernel(void **state)
{
	(void)state;
	assert_int_equal(
		must_find(open_path("gfx906/loader-arguments-v5.co"), "mixed.kd")->wavefront_size,
		64);
	assert_int_equal(
		must_find(open_path("gfx1102/loader-arguments-v5.co"), "mixed.kd")->wavefront_size,
		32);
	assert_int_equal(
		must_find(open_path("gfx1102/loader-wave64.co"), "mixed.kd")->wavefront_size, 64);
}

static void each_of_thousands_of_symbols_is_found(void **state)
{
	const struct code_object *object = open_path("loader/many.co");
	char name[32];

	(void)state;
	assert_int_equal(object->symbol_count, 4000);
	for (int i = 0; i < 2000; i++) {
		snprintf(name, sizeof(name), "kernel_%d.kd", i);
		assert_int_equal(must_find(object, name)->kernarg_size, i);
		snprintf(name, sizeof(name), "variable_%d", i);
		assert_string_equal(must_find(object, name)->name, name);
	}
}

/* Returns NULL if every answer was right. */
static void *use_shared_and_own_objects(void *shared)
{
	const struct code_object *object = shared;

	for (int i = 0; i < 200; i++) {
		const struct metadata *metadata = metadata_parse(object, NULL);
		bool found =
			metadata && metadata_find(metadata, code_object_find(object, "calls.kd"));

		metadata_release(metadata);
		if (!found || !check_code_object(object->bytes, object->size))
			return shared;
	}
	return NULL;
}

static void threads_share_one_object_while_opening_others(void **state)
{
	void *object = (void *)open_path(PLAIN);
	pthread_t threads[4];
	void *failure;

	(void)state;
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		assert_int_equal(
			pthread_create(&threads[i], NULL, use_shared_and_own_objects, object), 0);
	for (size_t i = 0; i < COUNT_OF(threads); i++) {
		assert_int_equal(pthread_join(threads[i], &failure), 0);
		assert_null(failure);
	}
}

static void functions_and_kernels_are_found_where_readelf_lists_them(void **state)
{
	const struct code_object *object = open_path(PLAIN);
	struct function_index *index = function_index_create(object);
	struct listing listing;
	unsigned count = 0;

	(void)state;
	for (list_with_readelf(&listing, "--symbols", PLAIN); next_words(&listing);) {
		if (!word_is(&listing, TYPE, "FUNC"))
			continue;

		const struct code_function *function =
			function_index_find(index, listing.words[NAME]);
		uint64_t start = word_value(&listing, VALUE, 16),
			 end = start + word_value(&listing, SIZE, 10);

		assert_non_null(function);
		assert_ptr_equal(function_index_at(index, start), function);
		assert_ptr_equal(function_index_at(index, end - 1), function);
		assert_ptr_not_equal(function_index_at(index, end), function);
		assert_null(code_object_kernel_at(object, start));
		count++;
	}
	assert_true(count >= 7); /* as in the source, where some are static */
	assert_null(function_index_find(index, "counter"));
	assert_null(code_object_kernel_at(object, must_find(object, "counter")->offset));
	assert_ptr_equal(code_object_kernel_at(object, must_find(object, "calls.kd")->offset),
			 must_find(object, "calls.kd"));
	function_index_destroy(index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_and_entry_points_are_those_that_readelf_lists),
		cmocka_unit_test(a_stripped_object_has_the_same_symbols),
		cmocka_unit_test(local_and_undefined_symbols_are_not_listed),
		cmocka_unit_test(variables_have_the_constness_and_alignment_of_their_source),
		cmocka_unit_test(a_descriptor_has_the_fields_that_its_assembly_states),
		cmocka_unit_test(the_wavefront_size_is_that_of_each_kernel),
		cmocka_unit_test(each_of_thousands_of_symbols_is_found),
		cmocka_unit_test(functions_and_kernels_are_found_where_readelf_lists_them),
		cmocka_unit_test(threads_share_one_object_while_opening_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
