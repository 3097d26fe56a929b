/*
 * Part of hsa.h: memory regions, allocation and blocking copies. The pools of hsa_ext_amd.h are a
 * second view of the same memory, with control over which agent may reach it.
 */
#ifndef HSALITE_HSA_MEMORY_H
#define HSALITE_HSA_MEMORY_H

#include "hsa_agent.h"

HSA_BEGIN_DECLARATIONS

typedef struct hsa_region_s {
	uint64_t handle;
} hsa_region_t;

typedef enum {
	HSA_REGION_SEGMENT_GLOBAL = 0,
	HSA_REGION_SEGMENT_READONLY = 1,
	HSA_REGION_SEGMENT_PRIVATE = 2, /* scratch */
	HSA_REGION_SEGMENT_GROUP = 3,	/* LDS */
	HSA_REGION_SEGMENT_KERNARG = 4,
} hsa_region_segment_t;

/*
 * Bits. Fine-grained memory is coherent while a kernel runs, coarse-grained only between packets.
 */
typedef enum {
	HSA_REGION_GLOBAL_FLAG_KERNARG = 1,
	HSA_REGION_GLOBAL_FLAG_FINE_GRAINED = 2,
	HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED = 4,
	HSA_REGION_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED = 8,
} hsa_region_global_flag_t;

typedef enum {
	HSA_REGION_INFO_SEGMENT = 0,		     /* hsa_region_segment_t */
	HSA_REGION_INFO_GLOBAL_FLAGS = 1,	     /* uint32_t of hsa_region_global_flag_t */
	HSA_REGION_INFO_SIZE = 2,		     /* size_t */
	HSA_REGION_INFO_ALLOC_MAX_SIZE = 4,	     /* size_t */
	HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED = 5,   /* bool */
	HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE = 6,   /* size_t */
	HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT = 7, /* size_t */

	HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE = 8, /* uint32_t, private regions only */
} hsa_region_info_t;

typedef enum {
	HSA_ACCESS_PERMISSION_NONE = 0,
	HSA_ACCESS_PERMISSION_RO = 1,
	HSA_ACCESS_PERMISSION_WO = 2,
	HSA_ACCESS_PERMISSION_RW = 3,
} hsa_access_permission_t;

/* Visits the regions that the agent can reach, not only those that it owns. */
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t agent,
				       hsa_status_t (*callback)(hsa_region_t region, void *data),
				       void *data);
hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value);

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void **ptr);
hsa_status_t hsa_memory_free(void *ptr);
/* Returns when the bytes have arrived. Either side may be VRAM or any host memory. */
hsa_status_t hsa_memory_copy(void *dst, const void *src, size_t size);
/* Hands a coarse-grained buffer over to an agent. */
hsa_status_t hsa_memory_assign_agent(void *ptr, hsa_agent_t agent, hsa_access_permission_t access);

/* Hints for full-profile agents. To show host memory to a discrete GPU, use hsa_amd_memory_lock. */
hsa_status_t hsa_memory_register(void *ptr, size_t size);
hsa_status_t hsa_memory_deregister(void *ptr, size_t size);

HSA_END_DECLARATIONS

#endif
