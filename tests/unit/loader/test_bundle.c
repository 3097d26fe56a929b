/* Offload bundles, made by clang and by hand: what is listed, what is chosen, what is refused. */
#include <sys/mman.h>
#include <unistd.h>

#include "files.h"
#include "loader/bundle.h"
#include "promises.h"

#define HIP_ID "hipv4-amdgcn-amd-amdhsa--"

static struct bundle_list list;
static struct loader_error error;

/* A search on disk has to find what the one in memory has found. */
static void compare_with_disk(struct file file, bool was_read)
{
	int fd = memfd_create("bundle", 0);
	struct bundle_list on_disk;

	assert_int_equal(write(fd, file.bytes, file.size), file.size);
	assert_int_equal(bundle_list_read_file(&on_disk, fd, file.size, NULL), was_read);
	assert_int_equal(on_disk.count, list.count);
	for (size_t i = 0; i < list.count; i++) {
		assert_ptr_equal(file.bytes + on_disk.entries[i].offset,
				 list.entries[i].code.bytes);
		assert_int_equal(on_disk.entries[i].code.size, list.entries[i].code.size);
	}
	free(on_disk.entries);
	close(fd);
}

static bool read_list(struct file file)
{
	free(list.entries);

	bool is_read =
		bundle_list_read(&list, (struct span){ file.bytes, file.size }, NULL, NULL, &error);

	compare_with_disk(file, is_read);
	return is_read;
}

/* Appends a bundle in which the code of every entry is its id, and then some padding. */
static void append_bundle(struct file *file, const char *const *ids, uint64_t count)
{
	uint8_t *start = file->bytes + file->size;
	uint8_t *end = mempcpy(start, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC));

	end = mempcpy(end, &count, sizeof(count));
	for (size_t i = 0; i < count; i++) {
		uint64_t header[3] = { end - start + sizeof(header), strlen(ids[i]),
				       strlen(ids[i]) };

		end = mempcpy(end, header, sizeof(header));
		end = mempcpy(end, ids[i], strlen(ids[i]));
	}
	memset(end, 0, 3);
	file->size = end + 3 - file->bytes;
}

#define APPEND_BUNDLE(file, ...)                             \
	append_bundle(file, (const char *[]){ __VA_ARGS__ }, \
		      COUNT_OF(((const char *[]){ __VA_ARGS__ })))

static bool choose_for(const char *name)
{
	struct target_id gpu;

	assert_true(target_parse(name, &gpu, NULL));
	return bundle_list_choose(&list, &gpu, &error);
}

static void assert_entry(size_t index, const char *id)
{
	assert_true(index < list.count);
	assert_int_equal(list.entries[index].code.size, strlen(id));
	assert_memory_equal(list.entries[index].code.bytes, id, strlen(id));
}

static void clangs_bundle_gives_what_its_bundler_extracts(void **state)
{
	struct file extracted = read_file("loader/unbundled.co");
	void *expected = memcpy(test_malloc(extracted.size), extracted.bytes, extracted.size);

	(void)state;
	assert_true(read_list(read_file("loader/bundle.hipfb")));
	assert_int_equal(list.count, 2);
	assert_true(choose_for("gfx1102"));
	assert_int_equal(list.count, 1);
	assert_int_equal(list.entries[0].code.size, extracted.size);
	assert_memory_equal(list.entries[0].code.bytes, expected, extracted.size);
	test_free(expected);
}

static void a_host_library_gives_each_of_its_bundles(void **state)
{
	(void)state;
	assert_true(read_list(read_file("loader/two-bundles.so")));
	assert_int_equal(list.count, 4);
	assert_true(choose_for("gfx906:sramecc+:xnack-"));
	assert_int_equal(list.count, 2);
	for (size_t i = 0; i < list.count; i++) {
		struct span code = list.entries[i].code;
		const struct code_object *object = code_object_open(code.bytes, code.size, NULL);

		assert_non_null(object);
		assert_string_equal(object->target.processor->name, "gfx906");
		assert_int_equal(list.entries[i].bundle, i);
		code_object_close(object);
	}
}

static void other_files_give_an_empty_list(void **state)
{
	static const char *const paths[] = { PLAIN, "loader/source.c", "/proc/self/exe" };

	(void)state;
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		assert_true(read_list(read_file(paths[i])));
		assert_true(choose_for("gfx1102"));
		assert_int_equal(list.count, 0);
	}
}

static void the_most_specific_entry_of_each_bundle_is_chosen(void **state)
{
	uint8_t bytes[1024];
	struct file file = { bytes, 0 };

	(void)state;
	APPEND_BUNDLE(&file, "host-x86_64-unknown-linux--", HIP_ID "gfx9-generic:xnack-",
		      HIP_ID "gfx906:xnack-", HIP_ID "gfx906", HIP_ID "gfx906:sramecc+:xnack+");
	APPEND_BUNDLE(&file, HIP_ID "gfx1102", HIP_ID "gfx9999");
	APPEND_BUNDLE(&file, HIP_ID "gfx9-generic:xnack-", "hip-amdgcn-amd-amdhsa-gfx906");
	assert_true(read_list(file));
	assert_int_equal(list.count, 7);
	assert_true(choose_for("gfx906:sramecc+:xnack-"));
	assert_int_equal(list.count, 2);
	assert_entry(0, HIP_ID "gfx906:xnack-");
	assert_entry(1, "hip-amdgcn-amd-amdhsa-gfx906");
}

static void a_bundle_for_other_gpus_names_them(void **state)
{
	uint8_t bytes[256];
	struct file file = { bytes, 0 };

	(void)state;
	assert_true(read_list(read_file("loader/bundle.hipfb")));
	assert_false(choose_for("gfx1100"));
	assert_int_equal(error.reason, LOADER_WRONG_GPU);
	assert_contains(error.message, "gfx1102");
	assert_contains(error.message, "gfx906");
	assert_contains(error.message, "--offload-arch=gfx1100");

	APPEND_BUNDLE(&file, "hip-spirv64-amd-amdhsa--amdgcnspirv");
	assert_false(read_list(file));
	assert_contains(error.message, "no code for an AMD GPU");
}

static void a_compressed_bundle_is_left_to_the_command(void **state)
{
	(void)state;
	assert_false(read_list(read_file("loader/compressed.hipfb")));
	assert_contains(error.message, "hsalite run");
	assert_contains(error.message, "--offload-compress");
}

static void every_cut_is_refused_and_no_damage_does_harm(void **state)
{
	uint8_t bytes[256];
	struct file file = { bytes, 0 };

	(void)state;
	APPEND_BUNDLE(&file, HIP_ID "gfx906", HIP_ID "gfx1102");
	for (size_t size = strlen(BUNDLE_MAGIC); size < file.size - 3; size++) {
		assert_false(read_list((struct file){ bytes, size }));
		assert_contains(error.message, "truncated");
	}
	for (size_t bit = 0; bit < 8 * file.size; bit++) {
		bytes[bit / 8] ^= 1 << bit % 8;
		check_guarded(check_bundles, bytes, file.size, 0);
		bytes[bit / 8] ^= 1 << bit % 8;
	}
	bytes[file.size - 1] = 'x';
	assert_false(read_list(file));
	assert_contains(error.message, "bundle 1 does not begin like one");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(clangs_bundle_gives_what_its_bundler_extracts),
		cmocka_unit_test(a_host_library_gives_each_of_its_bundles),
		cmocka_unit_test(other_files_give_an_empty_list),
		cmocka_unit_test(the_most_specific_entry_of_each_bundle_is_chosen),
		cmocka_unit_test(a_bundle_for_other_gpus_names_them),
		cmocka_unit_test(a_compressed_bundle_is_left_to_the_command),
		cmocka_unit_test(every_cut_is_refused_and_no_damage_does_harm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
