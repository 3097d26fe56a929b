/* The loader extension, checked against the ELF file itself. */
#include <elf.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "hsa/api/amd/groups.h"

#define LOADER(function) loader_table().hsa_ven_amd_loader_##function
#define query_object(object, attribute, value)              \
	assert_success(LOADER(loaded_code_object_get_info)( \
		object, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##attribute, value))

#define DESCRIPTOR_KERNARG_SIZE_WORD 2 /* LLVM, AMDGPUUsage.rst */

static hsa_ven_amd_loader_1_03_pfn_t loader_table(void)
{
	hsa_ven_amd_loader_1_03_pfn_t table;

	assert_success(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1,
							    sizeof(table), &table));
	return table;
}

static void each_version_of_the_table_is_filled_exactly(void **state)
{
	const size_t sizes[] = { sizeof(hsa_ven_amd_loader_1_00_pfn_t),
				 sizeof(hsa_ven_amd_loader_1_01_pfn_t),
				 sizeof(hsa_ven_amd_loader_1_02_pfn_t),
				 sizeof(hsa_ven_amd_loader_1_03_pfn_t) };

	(void)state;
	for (size_t minor = 0; minor < COUNT_OF(sizes); minor++) {
		void *by_length[10] = { 0 }, *by_version[10] = { 0 };

		assert_success(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1,
								    sizes[minor], by_length));
		assert_success(hsa_system_get_extension_table(HSA_EXTENSION_AMD_LOADER, 1, minor,
							      by_version));
		assert_memory_equal(by_length, by_version, sizeof(by_length));
		for (size_t i = 0; i < COUNT_OF(by_length); i++)
			assert_int_equal(by_length[i] != NULL, i * sizeof(void *) < sizes[minor]);
		assert_int_not_equal(hsa_system_get_major_extension_table(
					     HSA_EXTENSION_AMD_LOADER, 2, sizes[minor], by_length),
				     HSA_STATUS_SUCCESS);
	}
}

static void a_kernel_object_leads_to_its_descriptor_and_its_executable(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executables[] = { gpu_load(gpu, "api-small"),
					   gpu_load(gpu, "api-small-v4") };
	hsa_executable_t found;
	const void *host;

	for (size_t i = 0; i < COUNT_OF(executables); i++) {
		struct kernel kernel = find_kernel(gpu, executables[i], "step");

		assert_success(LOADER(query_host_address)((void *)kernel.object, &host));
		assert_true(kernel.kernarg_size >= sizeof(struct map_args));
		assert_int_equal(((const uint32_t *)host)[DESCRIPTOR_KERNARG_SIZE_WORD],
				 kernel.kernarg_size);
		assert_success(LOADER(query_executable)((void *)kernel.object, &found));
		assert_int_equal(found.handle, executables[i].handle);
	}
	assert_error(LOADER(query_host_address)(gpu, &host), INVALID_ARGUMENT);
	assert_error(LOADER(query_host_address)(NULL, &host), INVALID_ARGUMENT);
	assert_error(LOADER(query_executable)(gpu, &found), INVALID_ARGUMENT);
}

static void executables_are_listed_until_they_are_destroyed(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t kept = gpu_load(gpu, "api-small"), dropped = gpu_load(gpu, "api-small");
	struct handles before = { 0 }, after = { 0 };

	assert_success(LOADER(iterate_executables)(collect_executable, &before));
	assert_true(has_handle(&before, kept.handle) && has_handle(&before, dropped.handle));
	gpu_release(gpu, dropped.handle);
	assert_success(LOADER(iterate_executables)(collect_executable, &after));
	assert_true(has_handle(&after, kept.handle));
	assert_int_equal(after.count, before.count - 1);
	assert_error(LOADER(iterate_executables)(NULL, NULL), INVALID_ARGUMENT);
}

static void the_segments_cover_the_kernels_and_variables(void **state)
{
	struct gpu *gpu = *state;
	hsa_executable_t executable = gpu_load(gpu, "api-compute");
	const uintptr_t addresses[] = { find_kernel(gpu, executable, "count").object,
					(uintptr_t)find_variable(gpu, executable, "zeroed") };
	hsa_ven_amd_loader_segment_descriptor_t segments[32];
	size_t count = 0, covered = 0;

	assert_success(LOADER(query_segment_descriptors)(NULL, &count));
	assert_in_range(count, 1, COUNT_OF(segments) - 1);
	assert_error(LOADER(query_segment_descriptors)(segments, &(size_t){ count + 1 }),
		     INCOMPATIBLE_ARGUMENTS);
	assert_error(LOADER(query_segment_descriptors)(NULL, &count), INVALID_ARGUMENT);
	assert_error(LOADER(query_segment_descriptors)(segments, NULL), INVALID_ARGUMENT);
	assert_success(LOADER(query_segment_descriptors)(segments, &count));
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(segments[i].executable.handle, executable.handle);
		assert_int_equal(segments[i].agent.handle, gpu->agent.handle);
		for (size_t j = 0; j < COUNT_OF(addresses); j++)
			covered += addresses[j] - (uintptr_t)segments[i].segment_base <
				   segments[i].segment_size;
	}
	assert_int_equal(covered, COUNT_OF(addresses));
}

static hsa_loaded_code_object_t load_from(struct gpu *gpu, hsa_executable_t executable,
					  hsa_code_object_reader_t reader)
{
	struct handles listed = { 0 };
	hsa_loaded_code_object_t object;

	assert_success(hsa_executable_load_agent_code_object(executable, gpu->agent, reader, NULL,
							     &object));
	assert_success(hsa_executable_freeze(executable, NULL));
	assert_success(LOADER(executable_iterate_loaded_code_objects)(
		executable, collect_loaded_object, &listed));
	assert_int_equal(listed.count, 1);
	assert_int_equal(listed.items[0], object.handle);
	return object;
}

static void assert_uri(hsa_loaded_code_object_t object, const char *expected)
{
	char uri[PATH_MAX] = "";
	uint32_t length;

	query_object(object, URI_LENGTH, &length);
	assert_in_range(length, 1, sizeof(uri) - 1);
	query_object(object, URI, uri);
	assert_string_equal(uri, expected);
	assert_int_equal(length, strlen(expected));
}

static uint64_t end_of_last_segment(const struct file *file)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)file->bytes;
	const Elf64_Phdr *segments = (const Elf64_Phdr *)(file->bytes + header->e_phoff);
	uint64_t end = 0;

	for (size_t i = 0; i < header->e_phnum; i++) {
		if (segments[i].p_type == PT_LOAD)
			end = segments[i].p_vaddr + segments[i].p_memsz;
	}
	return end;
}

static void a_loaded_object_tells_where_it_came_from_and_where_it_is(void **state)
{
	struct gpu *gpu = *state;
	struct file file = read_file(kernel_path(gpu->name, "api-small").text);
	hsa_executable_t executable = gpu_executable(gpu);
	hsa_code_object_reader_t reader;
	uint64_t value, base, size;
	char uri[128], magic[SELFMAG];
	uint32_t kind;

	assert_success(hsa_code_object_reader_create_from_memory(file.bytes, file.size, &reader));
	hsa_loaded_code_object_t object = load_from(gpu, executable, reader);

	query_object(object, EXECUTABLE, &value);
	assert_int_equal(value, executable.handle);
	query_object(object, AGENT, &value);
	assert_int_equal(value, gpu->agent.handle);
	query_object(object, KIND, &kind);
	assert_int_equal(kind, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT);

	query_object(object, CODE_OBJECT_STORAGE_TYPE, &kind);
	assert_int_equal(kind, HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY);
	query_object(object, CODE_OBJECT_STORAGE_MEMORY_SIZE, &value);
	assert_int_equal(value, file.size);
	query_object(object, CODE_OBJECT_STORAGE_MEMORY_BASE, &value);
	assert_memory_equal((void *)value, file.bytes, file.size);
	snprintf(uri, sizeof(uri), "memory://%d#offset=%p&size=%zu", getpid(), (void *)file.bytes,
		 file.size);
	assert_uri(object, uri);

	/* The first segment has the address 0 and begins with the ELF header. */
	query_object(object, LOAD_BASE, &base);
	query_object(object, LOAD_SIZE, &size);
	query_object(object, LOAD_DELTA, &value);
	assert_int_equal(value, base);
	assert_in_range(size, end_of_last_segment(&file), end_of_last_segment(&file) + 4095);
	assert_success(hsa_memory_copy(magic, (void *)base, SELFMAG));
	assert_memory_equal(magic, ELFMAG, SELFMAG);

	assert_error(LOADER(loaded_code_object_get_info)(object, NO_SUCH_ATTRIBUTE, &value),
		     INVALID_ARGUMENT);
	assert_error(LOADER(executable_iterate_loaded_code_objects)(executable, NULL, NULL),
		     INVALID_ARGUMENT);
	assert_success(hsa_code_object_reader_destroy(reader));
	free(file.bytes);
}

/* The space in the name has to be escaped in the URI. */
static void an_object_loads_from_the_middle_of_a_file(void **state)
{
	const size_t offset = 4096 + 64;
	struct gpu *gpu = *state;
	struct file file = read_file(kernel_path(gpu->name, "api-small").text);
	hsa_executable_t executable = gpu_executable(gpu);
	char path[] = "/tmp/hsalite test-XXXXXX", uri[128];
	hsa_code_object_reader_t reader;
	int fd = mkstemp(path);

	assert_int_equal(pwrite(fd, file.bytes, file.size, (off_t)offset), file.size);
	assert_int_equal(ftruncate(fd, (off_t)(2 * offset + file.size)), 0);
	snprintf(uri, sizeof(uri), "file:///tmp/hsalite%%20%s#offset=%zu&size=%zu",
		 strchr(path, ' ') + 1, offset, file.size);
	assert_success(LOADER(code_object_reader_create_from_file_with_offset_size)(
		fd, offset, file.size, &reader));
	hsa_loaded_code_object_t object = load_from(gpu, executable, reader);

	assert_int_equal(unlink(path), 0);
	assert_uri(object, uri);
	check_add_constants(gpu, executable, DEFAULT_ADDEND);
	assert_success(hsa_code_object_reader_destroy(reader));
	assert_error(LOADER(code_object_reader_create_from_file_with_offset_size)(fd, offset, 0,
										  &reader),
		     INVALID_CODE_OBJECT);
	assert_error(LOADER(code_object_reader_create_from_file_with_offset_size)(
			     fd, 3 * offset + file.size, file.size, &reader),
		     INVALID_CODE_OBJECT);
	close(fd);
	free(file.bytes);
}

int loader_tests(void)
{
	const struct CMUnitTest tests[] = {
		gpu_test(each_version_of_the_table_is_filled_exactly),
		gpu_test(a_kernel_object_leads_to_its_descriptor_and_its_executable),
		gpu_test(executables_are_listed_until_they_are_destroyed),
		gpu_test(the_segments_cover_the_kernels_and_variables),
		gpu_test(a_loaded_object_tells_where_it_came_from_and_where_it_is),
		gpu_test(an_object_loads_from_the_middle_of_a_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
