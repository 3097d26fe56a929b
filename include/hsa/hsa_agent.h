/*
 * Part of hsa.h: agents (CPUs and GPUs) with their caches, instruction sets and wavefronts.
 * These handles belong to the runtime and stay valid until it shuts down.
 */
#ifndef HSALITE_HSA_AGENT_H
#define HSALITE_HSA_AGENT_H

#include "hsa_base.h"

HSA_BEGIN_DECLARATIONS

typedef struct hsa_agent_s {
	uint64_t handle;
} hsa_agent_t;

typedef struct hsa_cache_s {
	uint64_t handle;
} hsa_cache_t;

typedef struct hsa_isa_s {
	uint64_t handle;
} hsa_isa_t;

typedef struct hsa_wavefront_s {
	uint64_t handle;
} hsa_wavefront_t;

/* Agents */

typedef enum {
	HSA_DEVICE_TYPE_CPU = 0,
	HSA_DEVICE_TYPE_GPU = 1,
	HSA_DEVICE_TYPE_DSP = 2,
	HSA_DEVICE_TYPE_AIE = 3,
} hsa_device_type_t;

/* Bits: the kinds of dispatch packet that an agent takes. */
typedef enum {
	HSA_AGENT_FEATURE_KERNEL_DISPATCH = 1,
	HSA_AGENT_FEATURE_AGENT_DISPATCH = 2,
} hsa_agent_feature_t;

/* hsa_ext_amd.h and hsa_ext_image.h have more attributes, which are cast to this type. */
typedef enum {
	HSA_AGENT_INFO_NAME = 0,	   /* char[64]; a GPU's is its processor, such as gfx1102 */
	HSA_AGENT_INFO_VENDOR_NAME = 1,	   /* char[64] */
	HSA_AGENT_INFO_DEVICE = 17,	   /* hsa_device_type_t */
	HSA_AGENT_INFO_FEATURE = 2,	   /* hsa_agent_feature_t */
	HSA_AGENT_INFO_NODE = 16,	   /* uint32_t */
	HSA_AGENT_INFO_VERSION_MAJOR = 21, /* uint16_t, of the HSA specification */
	HSA_AGENT_INFO_VERSION_MINOR = 22, /* uint16_t */
	HSA_AGENT_INFO_EXTENSIONS = 20,	   /* uint8_t[128], a bit per hsa_extension_t */

	HSA_AGENT_INFO_QUEUES_MAX = 12,	    /* uint32_t */
	HSA_AGENT_INFO_QUEUE_MIN_SIZE = 13, /* uint32_t, packets */
	HSA_AGENT_INFO_QUEUE_MAX_SIZE = 14, /* uint32_t, packets */
	HSA_AGENT_INFO_QUEUE_TYPE = 15,	    /* hsa_queue_type32_t */

	/* Since HSA 1.1 these are also attributes of an ISA, a wavefront or a cache. */
	HSA_AGENT_INFO_ISA = 19,		/* hsa_isa_t */
	HSA_AGENT_INFO_MACHINE_MODEL = 3,	/* hsa_machine_model_t */
	HSA_AGENT_INFO_PROFILE = 4,		/* hsa_profile_t */
	HSA_AGENT_INFO_WAVEFRONT_SIZE = 6,	/* uint32_t */
	HSA_AGENT_INFO_WORKGROUP_MAX_DIM = 7,	/* uint16_t[3] */
	HSA_AGENT_INFO_WORKGROUP_MAX_SIZE = 8,	/* uint32_t */
	HSA_AGENT_INFO_GRID_MAX_DIM = 9,	/* hsa_dim3_t */
	HSA_AGENT_INFO_GRID_MAX_SIZE = 10,	/* uint32_t */
	HSA_AGENT_INFO_FBARRIER_MAX_SIZE = 11,	/* uint32_t */
	HSA_AGENT_INFO_CACHE_SIZE = 18,		/* uint32_t[4], bytes of L1 to L4 */
	HSA_AGENT_INFO_FAST_F16_OPERATION = 24, /* bool */

	HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 5, /* hsa_default_float_rounding_mode_t */

	HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES = 23, /* uint32_t, a mask */

	HSA_AGENT_INFO_LAST = INT32_MAX, /* makes room in C++ for the extensions' attributes */
} hsa_agent_info_t;

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data),
				void *data);
hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value);
hsa_status_t hsa_agent_major_extension_supported(uint16_t extension, hsa_agent_t agent,
						 uint16_t version_major, uint16_t *version_minor,
						 bool *result);

/* Caches */

typedef enum {
	HSA_CACHE_INFO_NAME_LENGTH = 0, /* uint32_t */
	HSA_CACHE_INFO_NAME = 1,	/* const char *, as ROCr has it, and not an array */
	HSA_CACHE_INFO_LEVEL = 2,	/* uint8_t */
	HSA_CACHE_INFO_SIZE = 3,	/* uint32_t, KiB, as ROCr has it */
} hsa_cache_info_t;

hsa_status_t hsa_agent_iterate_caches(hsa_agent_t agent,
				      hsa_status_t (*callback)(hsa_cache_t cache, void *data),
				      void *data);
hsa_status_t hsa_cache_get_info(hsa_cache_t cache, hsa_cache_info_t attribute, void *value);

/* Instruction sets */

typedef enum {
	HSA_ISA_INFO_NAME_LENGTH = 0,	      /* uint32_t, with the terminator */
	HSA_ISA_INFO_NAME = 1,		      /* char[NAME_LENGTH] */
	HSA_ISA_INFO_MACHINE_MODELS = 5,      /* bool[2], indexed by hsa_machine_model_t */
	HSA_ISA_INFO_PROFILES = 6,	      /* bool[2], indexed by hsa_profile_t */
	HSA_ISA_INFO_FAST_F16_OPERATION = 9,  /* bool */
	HSA_ISA_INFO_WORKGROUP_MAX_DIM = 12,  /* uint16_t[3] */
	HSA_ISA_INFO_WORKGROUP_MAX_SIZE = 13, /* uint32_t */
	HSA_ISA_INFO_GRID_MAX_DIM = 14,	      /* hsa_dim3_t */
	HSA_ISA_INFO_GRID_MAX_SIZE = 16,      /* uint64_t */
	HSA_ISA_INFO_FBARRIER_MAX_SIZE = 17,  /* uint32_t */

	/* Each bool[3], indexed by hsa_default_float_rounding_mode_t. */
	HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES = 7,
	HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES = 8,

	/* HSA 1.0, each uint32_t. */
	HSA_ISA_INFO_CALL_CONVENTION_COUNT = 2,
	HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE = 3,
	HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT = 4,
} hsa_isa_info_t;

/* Bits: what hardware can do about a floating-point exception. */
typedef enum {
	HSA_EXCEPTION_POLICY_BREAK = 1,
	HSA_EXCEPTION_POLICY_DETECT = 2,
} hsa_exception_policy_t;

typedef enum {
	HSA_FP_TYPE_16 = 1,
	HSA_FP_TYPE_32 = 2,
	HSA_FP_TYPE_64 = 4,
} hsa_fp_type_t;

/* Whether denormals are flushed to zero. */
typedef enum {
	HSA_FLUSH_MODE_FTZ = 1,
	HSA_FLUSH_MODE_NON_FTZ = 2,
} hsa_flush_mode_t;

/* How often a multiply-add rounds. */
typedef enum {
	HSA_ROUND_METHOD_SINGLE = 1,
	HSA_ROUND_METHOD_DOUBLE = 2,
} hsa_round_method_t;

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent,
				    hsa_status_t (*callback)(hsa_isa_t isa, void *data),
				    void *data);
/* A name looks like amdgcn-amd-amdhsa--gfx906:sramecc+:xnack-. */
hsa_status_t hsa_isa_from_name(const char *name, hsa_isa_t *isa);
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value);
hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t profile, uint16_t *mask);
hsa_status_t hsa_isa_get_round_method(hsa_isa_t isa, hsa_fp_type_t fp_type,
				      hsa_flush_mode_t flush_mode,
				      hsa_round_method_t *round_method);

/* Wavefronts */

typedef enum {
	HSA_WAVEFRONT_INFO_SIZE = 0, /* uint32_t, work-items */
} hsa_wavefront_info_t;

hsa_status_t hsa_isa_iterate_wavefronts(
	hsa_isa_t isa, hsa_status_t (*callback)(hsa_wavefront_t wavefront, void *data), void *data);
hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute,
				    void *value);

/* HSA 1.0 */

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t agent,
					   uint16_t version_major, uint16_t version_minor,
					   bool *result);
hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t agent, hsa_profile_t profile,
					      uint16_t *mask);
/* index picks a call convention, and AMD GPUs have only number 0. */
hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index, void *value);
hsa_status_t hsa_isa_compatible(hsa_isa_t code_object_isa, hsa_isa_t agent_isa, bool *result);

HSA_END_DECLARATIONS

#endif
