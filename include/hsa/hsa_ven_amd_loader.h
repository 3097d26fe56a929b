/*
 * AMD's loader extension, versions 1.00 to 1.03: what is loaded where, for debuggers, profilers
 * and HIP. The functions are not exported. Get their table by passing HSA_EXTENSION_AMD_LOADER to
 * hsa_system_get_major_extension_table; any thread may call them.
 */
#ifndef HSALITE_HSA_VEN_AMD_LOADER_H
#define HSALITE_HSA_VEN_AMD_LOADER_H

#include "hsa.h"

#define hsa_ven_amd_loader 001003

HSA_BEGIN_DECLARATIONS

/* Where the bytes of a segment or a code object came from. */
typedef enum {
	HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_NONE = 0, /* nowhere: zero-filled */
	HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_FILE = 1,
	HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY = 2,
} hsa_ven_amd_loader_code_object_storage_type_t;

typedef struct hsa_ven_amd_loader_segment_descriptor_s {
	hsa_agent_t agent;
	hsa_executable_t executable;
	hsa_ven_amd_loader_code_object_storage_type_t code_object_storage_type;
	const void *code_object_storage_base; /* the object's bytes, or its file's path */
	size_t code_object_storage_size;
	size_t code_object_storage_offset; /* of the segment, in the object */
	const void *segment_base;
	size_t segment_size;
} hsa_ven_amd_loader_segment_descriptor_t;

typedef enum {
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_PROGRAM = 1,
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT = 2,
} hsa_ven_amd_loader_loaded_code_object_kind_t;

typedef enum hsa_ven_amd_loader_loaded_code_object_info_e {
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE = 1, /* hsa_executable_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND = 2,	   /* uint32_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT = 3,	   /* hsa_agent_t */

	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE = 4, /* uint32_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE =
		5, /* uint64_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE =
		6,								 /* uint64_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_FILE = 7, /* int */

	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA =
		8, /* int64_t, added to ELF addresses */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE = 9,  /* uint64_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE = 10, /* uint64_t */

	/* file://PATH or memory://PID, then #offset=N&size=N where the object is only a part. */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH = 11, /* uint32_t */
	HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI = 12,	    /* char[URI_LENGTH] */
} hsa_ven_amd_loader_loaded_code_object_info_t;

/* 1.00 */

/* Gives a readable host copy of loaded code, such as the descriptor behind a kernel object. */
hsa_status_t hsa_ven_amd_loader_query_host_address(const void *device_address,
						   const void **host_address);
/* With a null array and a count of 0 it gives the count, which a second call must pass exactly. */
hsa_status_t hsa_ven_amd_loader_query_segment_descriptors(
	hsa_ven_amd_loader_segment_descriptor_t *segment_descriptors,
	size_t *num_segment_descriptors);
hsa_status_t hsa_ven_amd_loader_query_executable(const void *device_address,
						 hsa_executable_t *executable);

/* 1.01 */

hsa_status_t hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
	hsa_executable_t executable,
	hsa_status_t (*callback)(hsa_executable_t executable,
				 hsa_loaded_code_object_t loaded_code_object, void *data),
	void *data);
hsa_status_t hsa_ven_amd_loader_loaded_code_object_get_info(
	hsa_loaded_code_object_t loaded_code_object,
	hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value);

/* 1.02 */

hsa_status_t hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
	hsa_file_t file, size_t offset, size_t size, hsa_code_object_reader_t *code_object_reader);

/* 1.03 */

hsa_status_t hsa_ven_amd_loader_iterate_executables(
	hsa_status_t (*callback)(hsa_executable_t executable, void *data), void *data);

/* The tables. Each extends the one before, and a member has the name of its function. */

/* In C++ a member would change what its own name means, unless the function is qualified. */
#ifdef __cplusplus
#define HSA_LOADER_MEMBER(name) __typeof__(::hsa_ven_amd_loader_##name) *hsa_ven_amd_loader_##name
#else
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration, not an expression */
#define HSA_LOADER_MEMBER(name) __typeof__(hsa_ven_amd_loader_##name) *hsa_ven_amd_loader_##name
#endif

typedef struct hsa_ven_amd_loader_1_00_pfn_s {
	HSA_LOADER_MEMBER(query_host_address);
	HSA_LOADER_MEMBER(query_segment_descriptors);
	HSA_LOADER_MEMBER(query_executable);
} hsa_ven_amd_loader_1_00_pfn_t;

typedef struct hsa_ven_amd_loader_1_01_pfn_s {
	HSA_LOADER_MEMBER(query_host_address);
	HSA_LOADER_MEMBER(query_segment_descriptors);
	HSA_LOADER_MEMBER(query_executable);
	HSA_LOADER_MEMBER(executable_iterate_loaded_code_objects);
	HSA_LOADER_MEMBER(loaded_code_object_get_info);
} hsa_ven_amd_loader_1_01_pfn_t;

typedef struct hsa_ven_amd_loader_1_02_pfn_s {
	HSA_LOADER_MEMBER(query_host_address);
	HSA_LOADER_MEMBER(query_segment_descriptors);
	HSA_LOADER_MEMBER(query_executable);
	HSA_LOADER_MEMBER(executable_iterate_loaded_code_objects);
	HSA_LOADER_MEMBER(loaded_code_object_get_info);
	HSA_LOADER_MEMBER(code_object_reader_create_from_file_with_offset_size);
} hsa_ven_amd_loader_1_02_pfn_t;

typedef struct hsa_ven_amd_loader_1_03_pfn_s {
	HSA_LOADER_MEMBER(query_host_address);
	HSA_LOADER_MEMBER(query_segment_descriptors);
	HSA_LOADER_MEMBER(query_executable);
	HSA_LOADER_MEMBER(executable_iterate_loaded_code_objects);
	HSA_LOADER_MEMBER(loaded_code_object_get_info);
	HSA_LOADER_MEMBER(code_object_reader_create_from_file_with_offset_size);
	HSA_LOADER_MEMBER(iterate_executables);
} hsa_ven_amd_loader_1_03_pfn_t;

#undef HSA_LOADER_MEMBER

HSA_END_DECLARATIONS

#endif
