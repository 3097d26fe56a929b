/*
 * Part of hsa.h: statuses, the types that every topic shares, start-up, and the system's
 * attributes and extensions.
 */
#ifndef HSALITE_HSA_BASE_H
#define HSALITE_HSA_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(__LP64__) || __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "hsalite declares the HSA ABI for 64-bit little-endian hosts only"
#endif

/* Names that existing programs test for or decorate their own functions with. */
#define HSA_VERSION_1_0 1
#define HSA_LARGE_MODEL
#define HSA_LITTLE_ENDIAN
#define HSA_API
#define HSA_CALL

/* C linkage, and default visibility also for code built with -fvisibility=hidden. */
#ifdef __cplusplus
/* clang-format off */
#define HSA_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)") extern "C" {
#define HSA_END_DECLARATIONS _Pragma("GCC visibility pop") }
/* clang-format on */
#else
#define HSA_BEGIN_DECLARATIONS _Pragma("GCC visibility push(default)")
#define HSA_END_DECLARATIONS _Pragma("GCC visibility pop")
#endif

HSA_BEGIN_DECLARATIONS

/* Statuses. hsa_ext_amd.h adds AMD's. */

typedef enum {
	HSA_STATUS_SUCCESS = 0,
	HSA_STATUS_INFO_BREAK = 1, /* a callback ended an iteration early; no error */
	HSA_STATUS_ERROR = 0x1000,
	HSA_STATUS_ERROR_INVALID_ARGUMENT = 0x1001,
	HSA_STATUS_ERROR_INVALID_QUEUE_CREATION = 0x1002,
	HSA_STATUS_ERROR_INVALID_ALLOCATION = 0x1003,
	HSA_STATUS_ERROR_INVALID_AGENT = 0x1004,
	HSA_STATUS_ERROR_INVALID_REGION = 0x1005,
	HSA_STATUS_ERROR_INVALID_SIGNAL = 0x1006,
	HSA_STATUS_ERROR_INVALID_QUEUE = 0x1007,
	HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008,
	HSA_STATUS_ERROR_INVALID_PACKET_FORMAT = 0x1009,
	HSA_STATUS_ERROR_RESOURCE_FREE = 0x100A,
	HSA_STATUS_ERROR_NOT_INITIALIZED = 0x100B,
	HSA_STATUS_ERROR_REFCOUNT_OVERFLOW = 0x100C,
	HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS = 0x100D,
	HSA_STATUS_ERROR_INVALID_INDEX = 0x100E,
	HSA_STATUS_ERROR_INVALID_ISA = 0x100F,
	HSA_STATUS_ERROR_INVALID_CODE_OBJECT = 0x1010,
	HSA_STATUS_ERROR_INVALID_EXECUTABLE = 0x1011,
	HSA_STATUS_ERROR_FROZEN_EXECUTABLE = 0x1012,
	HSA_STATUS_ERROR_INVALID_SYMBOL_NAME = 0x1013,
	HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED = 0x1014,
	HSA_STATUS_ERROR_VARIABLE_UNDEFINED = 0x1015,
	HSA_STATUS_ERROR_EXCEPTION = 0x1016, /* a kernel trapped */
	HSA_STATUS_ERROR_INVALID_ISA_NAME = 0x1017,
	HSA_STATUS_ERROR_INVALID_CODE_SYMBOL = 0x1018,
	HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL = 0x1019,
	HSA_STATUS_ERROR_INVALID_FILE = 0x1020,
	HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER = 0x1021,
	HSA_STATUS_ERROR_INVALID_CACHE = 0x1022,
	HSA_STATUS_ERROR_INVALID_WAVEFRONT = 0x1023,
	HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP = 0x1024,
	HSA_STATUS_ERROR_INVALID_RUNTIME_STATE = 0x1025,
	HSA_STATUS_ERROR_FATAL = 0x1026,
} hsa_status_t;

/* The string is static. */
hsa_status_t hsa_status_string(hsa_status_t status, const char **status_string);

/* Shared types */

typedef struct hsa_dim3_s {
	uint32_t x;
	uint32_t y;
	uint32_t z;
} hsa_dim3_t;

typedef enum {
	HSA_ENDIANNESS_LITTLE = 0,
	HSA_ENDIANNESS_BIG = 1,
} hsa_endianness_t;

typedef enum {
	HSA_MACHINE_MODEL_SMALL = 0, /* 32-bit addresses */
	HSA_MACHINE_MODEL_LARGE = 1, /* 64-bit addresses */
} hsa_machine_model_t;

typedef enum {
	HSA_PROFILE_BASE = 0, /* the agent reaches only memory that the runtime has mapped */
	HSA_PROFILE_FULL = 1, /* the agent reaches any address of the process */
} hsa_profile_t;

typedef enum {
	HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT = 0,
	HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO = 1,
	HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR = 2,
} hsa_default_float_rounding_mode_t;

/* Start-up. The calls nest: the last hsa_shut_down releases every object. */

hsa_status_t hsa_init(void);
hsa_status_t hsa_shut_down(void);

/* The system */

typedef enum {
	HSA_SYSTEM_INFO_VERSION_MAJOR = 0,	 /* uint16_t */
	HSA_SYSTEM_INFO_VERSION_MINOR = 1,	 /* uint16_t */
	HSA_SYSTEM_INFO_TIMESTAMP = 2,		 /* uint64_t, ticks of the system clock */
	HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3, /* uint64_t, Hz */
	HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT = 4,	 /* uint64_t, ticks */
	HSA_SYSTEM_INFO_ENDIANNESS = 5,		 /* hsa_endianness_t */
	HSA_SYSTEM_INFO_MACHINE_MODEL = 6,	 /* hsa_machine_model_t */
	HSA_SYSTEM_INFO_EXTENSIONS = 7,		 /* uint8_t[128], a bit per hsa_extension_t */

	HSA_AMD_SYSTEM_INFO_BUILD_VERSION = 0x200,	       /* const char * */
	HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED = 0x201,	       /* bool */
	HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT = 0x202, /* bool */
	HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED = 0x203,	       /* bool */
	HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED = 0x204,	       /* bool */
	HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED = 0x205, /* bool */
	HSA_AMD_SYSTEM_INFO_XNACK_ENABLED = 0x206,	       /* bool */
	HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR = 0x207,	       /* uint16_t, of hsa_ext_amd.h */
	HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR = 0x208,	       /* uint16_t */
	HSA_AMD_SYSTEM_INFO_FABRIC_HANDLES_SUPPORTED = 0x209,  /* bool */
} hsa_system_info_t;

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value);

/* Extensions */

typedef enum {
	HSA_EXTENSION_FINALIZER = 0,
	HSA_EXTENSION_IMAGES = 1,
	HSA_EXTENSION_PERFORMANCE_COUNTERS = 2,
	HSA_EXTENSION_PROFILING_EVENTS = 3,
	HSA_EXTENSION_STD_LAST = HSA_EXTENSION_PROFILING_EVENTS,

	HSA_EXTENSION_AMD_PROFILER = 0x200,
	HSA_EXTENSION_AMD_LOADER = 0x201,
	HSA_EXTENSION_AMD_AQLPROFILE = 0x202,
	HSA_EXTENSION_AMD_PC_SAMPLING = 0x203,
	HSA_AMD_FIRST_EXTENSION = HSA_EXTENSION_AMD_PROFILER,
	HSA_AMD_LAST_EXTENSION = HSA_EXTENSION_AMD_PC_SAMPLING,
} hsa_extension_t;

hsa_status_t hsa_extension_get_name(uint16_t extension, const char **name);
/* When *result is true, *version_minor is the highest minor version on offer. */
hsa_status_t hsa_system_major_extension_supported(uint16_t extension, uint16_t version_major,
						  uint16_t *version_minor, bool *result);
/* Writes at most table_length bytes of the extension's table of functions. */
hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t version_major,
						  size_t table_length, void *table);

/* The HSA 1.0 forms, which name one exact version. */
hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t version_major,
					    uint16_t version_minor, bool *result);
hsa_status_t hsa_system_get_extension_table(uint16_t extension, uint16_t version_major,
					    uint16_t version_minor, void *table);

HSA_END_DECLARATIONS

#endif
