/* AMD's loader extension, through which profilers and HIP ask what is loaded where. */
#include "runtime/code/loader_extension.h"

#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/base/cleanup.h"
#include "runtime/code/executable.h"

hsa_status_t hsa_ven_amd_loader_query_host_address(const void *device_address,
						   const void **host_address)
{
	struct loaded_code *owner = code_at((uintptr_t)device_address);

	REQUIRE_INIT();
	REQUIRE(owner, "device_address", "point into a loaded code object");
	REQUIRE_POINTER(host_address);
	TRY(code_make_host_image(owner));
	*host_address = owner->host_image + ((const char *)device_address - owner->base);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ven_amd_loader_query_executable(const void *device_address,
						 hsa_executable_t *executable)
{
	const struct loaded_code *owner = code_at((uintptr_t)device_address);

	REQUIRE_INIT();
	REQUIRE(owner, "device_address", "point into a loaded code object");
	REQUIRE_POINTER(executable);
	*executable = executable_handle(owner->executable);
	return HSA_STATUS_SUCCESS;
}

/* A whole image counts as one segment. */
static hsa_ven_amd_loader_segment_descriptor_t describe_segment(const struct loaded_code *code)
{
	return (hsa_ven_amd_loader_segment_descriptor_t){
		.agent = agent_handle(code->agent),
		.executable = executable_handle(code->executable),
		.code_object_storage_type = HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY,
		.code_object_storage_base = code->reader->origin,
		.code_object_storage_size = code->reader->size,
		.code_object_storage_offset =
			(size_t)(code->object->segments[0].bytes - code->object->bytes),
		.segment_base = code->base,
		.segment_size = code->object->image_size,
	};
}

hsa_status_t hsa_ven_amd_loader_query_segment_descriptors(
	hsa_ven_amd_loader_segment_descriptor_t *segment_descriptors,
	size_t *num_segment_descriptors)
{
	size_t count = 0;

	REQUIRE_INIT();
	REQUIRE_POINTER(num_segment_descriptors);
	REQUIRE((segment_descriptors != NULL) == (*num_segment_descriptors > 0),
		"segment_descriptors", "be NULL if the count is 0, and only then");
	lock_acquire(&executables_lock);
	for (const struct executable *each = TAILQ_FIRST(&executables); each;
	     each = TAILQ_NEXT(each, siblings))
		for (const struct loaded_code *code = each->code; code; code = code->next)
			if (count++ < *num_segment_descriptors)
				segment_descriptors[count - 1] = describe_segment(code);
	lock_release(&executables_lock);
	if (segment_descriptors && count != *num_segment_descriptors)
		return fail(
			HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
			"there are %zu loaded segments and room for %zu\nAsk for the count again",
			count, *num_segment_descriptors);
	*num_segment_descriptors = count;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
	hsa_executable_t handle,
	hsa_status_t (*callback)(hsa_executable_t executable,
				 hsa_loaded_code_object_t loaded_code_object, void *data),
	void *data)
{
	const struct executable *executable = executable_from_handle(handle);

	REQUIRE_HANDLE(executable, EXECUTABLE, "executable");
	REQUIRE_POINTER(callback);
	for (const struct loaded_code *code = executable->code; code; code = code->next) {
		hsa_loaded_code_object_t loaded = { (uintptr_t)code->base };

		VISIT(callback(handle, loaded, data),
		      code_at(loaded.handle) == code && code->executable == executable);
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ven_amd_loader_loaded_code_object_get_info(
	hsa_loaded_code_object_t loaded_code_object,
	hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value)
{
	const struct loaded_code *code = code_at(loaded_code_object.handle);

	REQUIRE_HANDLE(code && loaded_code_object.handle == (uintptr_t)code->base, CODE_OBJECT,
		       "loaded_code_object");
	REQUIRE_POINTER(value);
	switch (attribute) {
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE:
		return ANSWER(value, uint64_t, executable_handle(code->executable).handle);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND:
		return ANSWER(value, uint32_t, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT:
		return ANSWER(value, uint64_t, agent_handle(code->agent).handle);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE:
		return ANSWER(value, uint32_t, HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE:
		return ANSWER(value, uint64_t, (uintptr_t)code->reader->origin);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE:
		return ANSWER(value, uint64_t, code->reader->size);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA:
		return ANSWER(value, uint64_t, (uintptr_t)code->base - code->object->link_address);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE:
		return ANSWER(value, uint64_t, (uintptr_t)code->base);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE:
		return ANSWER(value, uint64_t, code->object->image_size);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH:
		return ANSWER(value, uint32_t, (uint32_t)strlen(code->reader->uri));
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI: /* callers leave no room for a NUL */
		return answer_bytes(value, code->reader->uri, strlen(code->reader->uri));
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

/* The callback may create and destroy executables, so it works from a copy of the list. */
hsa_status_t hsa_ven_amd_loader_iterate_executables(
	hsa_status_t (*callback)(hsa_executable_t executable, void *data), void *data)
{
	size_t count = 0;

	REQUIRE_INIT();
	REQUIRE_POINTER(callback);
	lock_acquire(&executables_lock);
	for (const struct executable *each = TAILQ_FIRST(&executables); each;
	     each = TAILQ_NEXT(each, siblings))
		count++;

	CLEANUP(free_pointer) hsa_executable_t *list = calloc(count + 1, sizeof(*list));
	hsa_executable_t *end = list;

	for (const struct executable *each = TAILQ_FIRST(&executables); list && each;
	     each = TAILQ_NEXT(each, siblings))
		*end++ = executable_handle(each);
	lock_release(&executables_lock);
	if (!list)
		return fail_for_memory("list the executables");
	for (size_t i = 0; i < count; i++)
		if (executable_from_handle(list[i]))
			TRY(callback(list[i], data));
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer knows nothing of CLEANUP. */
	return HSA_STATUS_SUCCESS;
}

const hsa_ven_amd_loader_1_03_pfn_t loader_extension = {
	hsa_ven_amd_loader_query_host_address,
	hsa_ven_amd_loader_query_segment_descriptors,
	hsa_ven_amd_loader_query_executable,
	hsa_ven_amd_loader_executable_iterate_loaded_code_objects,
	hsa_ven_amd_loader_loaded_code_object_get_info,
	hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size,
	hsa_ven_amd_loader_iterate_executables,
};
