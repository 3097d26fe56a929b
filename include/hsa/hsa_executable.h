/*
 * Part of hsa.h: from the bytes of a code object to a kernel that can be dispatched.
 *
 * Make a reader and an executable, define any external variables, load, freeze, look up symbols.
 * A symbol handle lives as long as its executable.
 */
#ifndef HSALITE_HSA_EXECUTABLE_H
#define HSALITE_HSA_EXECUTABLE_H

#include "hsa_agent.h"

HSA_BEGIN_DECLARATIONS

typedef struct hsa_code_object_reader_s {
	uint64_t handle;
} hsa_code_object_reader_t;

typedef struct hsa_executable_s {
	uint64_t handle;
} hsa_executable_t;

typedef struct hsa_loaded_code_object_s {
	uint64_t handle;
} hsa_loaded_code_object_t;

typedef struct hsa_executable_symbol_s {
	uint64_t handle;
} hsa_executable_symbol_t;

/* Readers. The file or the memory stays the caller's, and must outlive the reader. */

typedef int hsa_file_t; /* a file descriptor */

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file,
						     hsa_code_object_reader_t *code_object_reader);
hsa_status_t
hsa_code_object_reader_create_from_memory(const void *code_object, size_t size,
					  hsa_code_object_reader_t *code_object_reader);
hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader);

/* Executables. Any options string may be null. */

typedef enum {
	HSA_EXECUTABLE_STATE_UNFROZEN = 0, /* takes code objects and definitions */
	HSA_EXECUTABLE_STATE_FROZEN = 1,   /* runs */
} hsa_executable_state_t;

typedef enum {
	HSA_EXECUTABLE_INFO_PROFILE = 1, /* hsa_profile_t */
	HSA_EXECUTABLE_INFO_STATE = 2,	 /* hsa_executable_state_t */

	HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 3, /* hsa_default_float_rounding_mode_t */
} hsa_executable_info_t;

hsa_status_t
hsa_executable_create_alt(hsa_profile_t profile,
			  hsa_default_float_rounding_mode_t default_float_rounding_mode,
			  const char *options, hsa_executable_t *executable);
hsa_status_t hsa_executable_destroy(hsa_executable_t executable);
hsa_status_t hsa_executable_get_info(hsa_executable_t executable, hsa_executable_info_t attribute,
				     void *value);

/* Each gives an address to a variable that a code object, loaded later, only declares. */
hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable,
						   const char *variable_name, void *address);
hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable,
							 hsa_agent_t agent,
							 const char *variable_name, void *address);
hsa_status_t hsa_executable_readonly_variable_define(hsa_executable_t executable, hsa_agent_t agent,
						     const char *variable_name, void *address);

/* loaded_code_object may be null. */
hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
						   hsa_code_object_reader_t code_object_reader,
						   const char *options,
						   hsa_loaded_code_object_t *loaded_code_object);
/* For an object that holds only variables, shared by all agents. */
hsa_status_t hsa_executable_load_program_code_object(hsa_executable_t executable,
						     hsa_code_object_reader_t code_object_reader,
						     const char *options,
						     hsa_loaded_code_object_t *loaded_code_object);
hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options);

/* *result is 0 for a sound executable. */
hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *result);
hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char *options,
					 uint32_t *result);

/* Symbols */

typedef enum {
	HSA_SYMBOL_KIND_VARIABLE = 0,
	HSA_SYMBOL_KIND_KERNEL = 1,
	HSA_SYMBOL_KIND_INDIRECT_FUNCTION = 2,
} hsa_symbol_kind_t;

typedef enum {
	HSA_SYMBOL_LINKAGE_MODULE = 0,
	HSA_SYMBOL_LINKAGE_PROGRAM = 1,
} hsa_symbol_linkage_t;

typedef enum {
	HSA_VARIABLE_ALLOCATION_AGENT = 0,   /* a copy per agent */
	HSA_VARIABLE_ALLOCATION_PROGRAM = 1, /* one for all agents */
} hsa_variable_allocation_t;

typedef enum {
	HSA_VARIABLE_SEGMENT_GLOBAL = 0,
	HSA_VARIABLE_SEGMENT_READONLY = 1,
} hsa_variable_segment_t;

typedef enum {
	HSA_EXECUTABLE_SYMBOL_INFO_TYPE = 0,		   /* hsa_symbol_kind_t */
	HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH = 1,	   /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_NAME = 2,		   /* char[NAME_LENGTH], not terminated */
	HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH = 3, /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME = 4,	   /* char[MODULE_NAME_LENGTH] */
	HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE = 5,		   /* hsa_symbol_linkage_t */
	HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION = 17,	   /* bool */
	HSA_EXECUTABLE_SYMBOL_INFO_AGENT = 20,		   /* hsa_agent_t */

	/* The first three go into a dispatch packet. */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT = 22,		     /* uint64_t */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE = 13,   /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE = 14, /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK = 15,    /* bool: add a stack to it */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE = 11, /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT = 12, /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_CALL_CONVENTION = 18,		  /* uint32_t */

	HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS = 21,   /* uint64_t */
	HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE = 9,	    /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALIGNMENT = 8,  /* uint32_t */
	HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION = 6, /* hsa_variable_allocation_t */
	HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT = 7,    /* hsa_variable_segment_t */
	HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST = 10,  /* bool */

	HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT = 23,	   /* uint64_t */
	HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION = 16, /* uint32_t */
} hsa_executable_symbol_info_t;

/* Kernel k is named k.kd. A null agent asks for a variable that all agents share. */
hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *symbol_name,
					       const hsa_agent_t *agent,
					       hsa_executable_symbol_t *symbol);
hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
					    hsa_executable_symbol_info_t attribute, void *value);
hsa_status_t hsa_executable_iterate_agent_symbols(
	hsa_executable_t executable, hsa_agent_t agent,
	hsa_status_t (*callback)(hsa_executable_t executable, hsa_agent_t agent,
				 hsa_executable_symbol_t symbol, void *data),
	void *data);
hsa_status_t hsa_executable_iterate_program_symbols(
	hsa_executable_t executable,
	hsa_status_t (*callback)(hsa_executable_t executable, hsa_executable_symbol_t symbol,
				 void *data),
	void *data);

/* HSA 1.0 */

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t executable_state,
				   const char *options, hsa_executable_t *executable);
/* module_name is null for anything that clang or GCC builds. */
hsa_status_t hsa_executable_get_symbol(hsa_executable_t executable, const char *module_name,
				       const char *symbol_name, hsa_agent_t agent,
				       int32_t call_convention, hsa_executable_symbol_t *symbol);
/* Visits the shared symbols and those of every agent. */
hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
					    hsa_status_t (*callback)(hsa_executable_t executable,
								     hsa_executable_symbol_t symbol,
								     void *data),
					    void *data);

HSA_END_DECLARATIONS

#endif
