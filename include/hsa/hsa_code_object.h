/*
 * Part of hsa.h: the HSA 1.0 code object, a copy of an ELF file that can be examined before it is
 * loaded. Readers have replaced it, but the OpenMP runtimes of GCC and LLVM still load this way.
 */
#ifndef HSALITE_HSA_CODE_OBJECT_H
#define HSALITE_HSA_CODE_OBJECT_H

#include "hsa_executable.h"

HSA_BEGIN_DECLARATIONS

typedef struct hsa_code_object_s {
	uint64_t handle;
} hsa_code_object_t;

typedef struct hsa_code_symbol_s {
	uint64_t handle;
} hsa_code_symbol_t;

/* A value of the caller's choice, handed on to its callback. */
typedef struct hsa_callback_data_s {
	uint64_t handle;
} hsa_callback_data_t;

typedef enum {
	HSA_CODE_OBJECT_TYPE_PROGRAM = 0,
} hsa_code_object_type_t;

typedef enum {
	HSA_CODE_OBJECT_INFO_VERSION = 0,	/* char[64] */
	HSA_CODE_OBJECT_INFO_TYPE = 1,		/* hsa_code_object_type_t */
	HSA_CODE_OBJECT_INFO_ISA = 2,		/* hsa_isa_t */
	HSA_CODE_OBJECT_INFO_MACHINE_MODEL = 3, /* hsa_machine_model_t */
	HSA_CODE_OBJECT_INFO_PROFILE = 4,	/* hsa_profile_t */

	/* hsa_default_float_rounding_mode_t */
	HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 5,
} hsa_code_object_info_t;

/* Copies the bytes, so the caller may free them at once. */
hsa_status_t hsa_code_object_deserialize(void *serialized_code_object,
					 size_t serialized_code_object_size, const char *options,
					 hsa_code_object_t *code_object);
/* Gives the bytes back, in memory that alloc_callback provides. */
hsa_status_t hsa_code_object_serialize(
	hsa_code_object_t code_object,
	hsa_status_t (*alloc_callback)(size_t size, hsa_callback_data_t data, void **address),
	hsa_callback_data_t callback_data, const char *options, void **serialized_code_object,
	size_t *serialized_code_object_size);
hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object);
hsa_status_t hsa_code_object_get_info(hsa_code_object_t code_object,
				      hsa_code_object_info_t attribute, void *value);
hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
					     hsa_code_object_t code_object, const char *options);

/* Symbols. An attribute has the number and the type of its HSA_EXECUTABLE_SYMBOL_INFO_ namesake. */

typedef enum {
	HSA_CODE_SYMBOL_INFO_TYPE = 0,
	HSA_CODE_SYMBOL_INFO_NAME_LENGTH = 1,
	HSA_CODE_SYMBOL_INFO_NAME = 2,
	HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH = 3,
	HSA_CODE_SYMBOL_INFO_MODULE_NAME = 4,
	HSA_CODE_SYMBOL_INFO_LINKAGE = 5,
	HSA_CODE_SYMBOL_INFO_IS_DEFINITION = 17,

	HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE = 13,
	HSA_CODE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE = 14,
	HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK = 15,
	HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE = 11,
	HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT = 12,
	HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION = 18,
	/* uint32_t. It has no namesake, yet hsa_executable_symbol_get_info answers it too. */
	HSA_CODE_SYMBOL_INFO_KERNEL_WAVEFRONT_SIZE = 19,

	HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE = 9,
	HSA_CODE_SYMBOL_INFO_VARIABLE_ALIGNMENT = 8,
	HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION = 6,
	HSA_CODE_SYMBOL_INFO_VARIABLE_SEGMENT = 7,
	HSA_CODE_SYMBOL_INFO_VARIABLE_IS_CONST = 10,

	HSA_CODE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION = 16,
} hsa_code_symbol_info_t;

hsa_status_t hsa_code_object_get_symbol(hsa_code_object_t code_object, const char *symbol_name,
					hsa_code_symbol_t *symbol);
hsa_status_t hsa_code_object_get_symbol_from_name(hsa_code_object_t code_object,
						  const char *module_name, const char *symbol_name,
						  hsa_code_symbol_t *symbol);
hsa_status_t hsa_code_object_iterate_symbols(hsa_code_object_t code_object,
					     hsa_status_t (*callback)(hsa_code_object_t code_object,
								      hsa_code_symbol_t symbol,
								      void *data),
					     void *data);
hsa_status_t hsa_code_symbol_get_info(hsa_code_symbol_t code_symbol,
				      hsa_code_symbol_info_t attribute, void *value);

HSA_END_DECLARATIONS

#endif
