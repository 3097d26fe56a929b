/* AMD's loader extension, through which profilers and HIP ask what is loaded where. */
#include <stdlib.h>

#include "runtime/base/api.h"
#include "runtime/code/executable.h"
#include "runtime/system/system.h"

hsa_status_t hsa_ven_amd_loader_query_host_address(const void *device_address,
						   const void **host_address)
{
	const struct part *owner = part_of_image((uintptr_t)device_address);

	REQUIRE_INIT();
	REQUIRE(owner != NULL && host_address != NULL);
	*host_address =
		(const char *)owner->host_image + ((const char *)device_address - owner->base);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ven_amd_loader_query_executable(const void *device_address,
						 hsa_executable_t *executable)
{
	const struct part *owner = part_of_image((uintptr_t)device_address);

	REQUIRE_INIT();
	REQUIRE(owner != NULL && executable != NULL);
	*executable = executable_handle(owner->executable);
	return HSA_STATUS_SUCCESS;
}

/* A whole image counts as one segment. */
static hsa_ven_amd_loader_segment_descriptor_t describe_segment(const struct part *part)
{
	return (hsa_ven_amd_loader_segment_descriptor_t){
		.agent = agent_handle(part->agent),
		.executable = executable_handle(part->executable),
		.code_object_storage_type = HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY,
		.code_object_storage_base = part->reader->origin,
		.code_object_storage_size = part->reader->size,
		.code_object_storage_offset =
			(size_t)(part->object->segments[0].bytes - part->object->bytes),
		.segment_base = part->base,
		.segment_size = part->object->image_size,
	};
}

hsa_status_t hsa_ven_amd_loader_query_segment_descriptors(
	hsa_ven_amd_loader_segment_descriptor_t *segment_descriptors,
	size_t *num_segment_descriptors)
{
	size_t count = 0;

	REQUIRE_INIT();
	REQUIRE(num_segment_descriptors != NULL);
	REQUIRE((segment_descriptors != NULL) == (*num_segment_descriptors > 0));
	pthread_mutex_lock(&executables_lock);
	for (const struct executable *each = TAILQ_FIRST(&executables); each;
	     each = TAILQ_NEXT(each, siblings))
		for (const struct part *part = each->parts; part; part = part->next)
			if (part->object && count++ < *num_segment_descriptors)
				segment_descriptors[count - 1] = describe_segment(part);
	pthread_mutex_unlock(&executables_lock);
	if (segment_descriptors && count != *num_segment_descriptors)
		return fail(
			HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
			"there are %zu loaded segments and room for %zu. Ask for the count again",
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

	REQUIRE_HANDLE(executable, EXECUTABLE);
	REQUIRE(callback != NULL);
	for (const struct part *part = executable->parts; part; part = part->next)
		if (part->object)
			VISIT(callback(handle, (hsa_loaded_code_object_t){ (uintptr_t)part->base },
				       data),
			      executable_has(handle, part));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_ven_amd_loader_loaded_code_object_get_info(
	hsa_loaded_code_object_t loaded_code_object,
	hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value)
{
	const struct part *part = part_of_image(loaded_code_object.handle);

	REQUIRE_HANDLE(part && loaded_code_object.handle == (uintptr_t)part->base, CODE_OBJECT);
	REQUIRE(value != NULL);
	switch (attribute) {
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE:
		return ANSWER(value, uint64_t, executable_handle(part->executable).handle);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND:
		return ANSWER(value, uint32_t, HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT:
		return ANSWER(value, uint64_t, agent_handle(part->agent).handle);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE:
		return ANSWER(value, uint32_t, HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE:
		return ANSWER(value, uint64_t, (uintptr_t)part->reader->origin);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE:
		return ANSWER(value, uint64_t, part->reader->size);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA:
		return ANSWER(value, uint64_t, (uintptr_t)part->base - part->object->link_address);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE:
		return ANSWER(value, uint64_t, (uintptr_t)part->base);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE:
		return ANSWER(value, uint64_t, part->object->image_size);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH:
		return ANSWER(value, uint32_t, (uint32_t)strlen(part->reader->uri));
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI: /* callers leave no room for a NUL */
		return answer_bytes(value, part->reader->uri, strlen(part->reader->uri));
	default:
		return UNKNOWN_ATTRIBUTE(attribute);
	}
}

/* The callback may create and destroy executables, so it works from a copy of the list. */
hsa_status_t hsa_ven_amd_loader_iterate_executables(
	hsa_status_t (*callback)(hsa_executable_t executable, void *data), void *data)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	size_t count = 0;

	REQUIRE_INIT();
	REQUIRE(callback != NULL);
	pthread_mutex_lock(&executables_lock);
	for (const struct executable *each = TAILQ_FIRST(&executables); each;
	     each = TAILQ_NEXT(each, siblings))
		count++;

	hsa_executable_t *list = calloc(count + 1, sizeof(*list)), *end = list;

	for (const struct executable *each = TAILQ_FIRST(&executables); list && each;
	     each = TAILQ_NEXT(each, siblings))
		*end++ = executable_handle(each);
	pthread_mutex_unlock(&executables_lock);
	if (!list)
		return fail_for_memory("list the executables");
	for (size_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++)
		if (executable_from_handle(list[i]))
			status = callback(list[i], data);
	free(list);
	return status;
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
