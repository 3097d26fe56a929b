/*
 * AMD's extensions to the HSA API, as far as hsalite implements them. Those that share memory are
 * in hsa_ext_amd_sharing.h, which this includes. The rules at the top of hsa.h hold here too.
 */
#ifndef HSALITE_HSA_EXT_AMD_H
#define HSALITE_HSA_EXT_AMD_H

#include "hsa.h"
#include "hsa_ext_image.h"

#define HSA_AMD_INTERFACE_VERSION_MAJOR 1
#define HSA_AMD_INTERFACE_VERSION_MINOR 14

HSA_BEGIN_DECLARATIONS

/* More values of hsa_status_t. */
enum {
	HSA_STATUS_ERROR_INVALID_MEMORY_POOL = 40,
	HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION = 41, /* a kernel left the address space */
	HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION = 42,
	HSA_STATUS_ERROR_MEMORY_FAULT = 43,
	HSA_STATUS_CU_MASK_REDUCED = 44, /* no error: some of the CUs asked for are withheld */
	HSA_STATUS_ERROR_OUT_OF_REGISTERS = 45,
	HSA_STATUS_ERROR_RESOURCE_BUSY = 46,
	HSA_STATUS_ERROR_NOT_SUPPORTED = 47,
	HSA_STATUS_ERROR_XNACK_DISABLED = 48,
};

/* Agents */

/* Cast these to hsa_agent_info_t. */
typedef enum hsa_amd_agent_info_s {
	/* Identity */
	HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xA009,  /* char[64] */
	HSA_AMD_AGENT_INFO_UUID = 0xA011,	   /* char[21]: GPU- and 16 hex digits, or GPU-XX */
	HSA_AMD_AGENT_INFO_CHIP_ID = 0xA000,	   /* uint32_t, the PCI device id */
	HSA_AMD_AGENT_INFO_ASIC_REVISION = 0xA012, /* uint32_t */
	HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID = 0xA107, /* uint32_t */
	HSA_AMD_AGENT_INFO_DOMAIN = 0xA00F,	    /* uint32_t, the PCI domain */
	HSA_AMD_AGENT_INFO_BDFID = 0xA006, /* uint32_t, bus << 8 | device << 3 | function */
	HSA_AMD_AGENT_INFO_DRIVER_NODE_ID = 0xA004, /* uint32_t */
	HSA_AMD_AGENT_INFO_DRIVER_UID = 0xA112,	    /* uint32_t, KFD's gpu_id */
	HSA_AMD_AGENT_INFO_NEAREST_CPU = 0xA113,    /* hsa_agent_t */
	HSA_AMD_AGENT_INFO_LUID = 0xA11A,	    /* uint8_t[8], zeros but on Windows */
	HSA_AMD_AGENT_INFO_CUID = 0xA11C,	    /* uint8_t[16], zeros for unknown */

	/* Compute */
	HSA_AMD_AGENT_INFO_NUM_XCC = 0xA111,			    /* uint32_t, compute dies */
	HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES = 0xA00C,		    /* uint32_t */
	HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE = 0xA00D,	    /* uint32_t */
	HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT = 0xA002,		    /* uint32_t */
	HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU = 0xA00B,		    /* uint32_t */
	HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU = 0xA00A,		    /* uint32_t */
	HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY = 0xA003,	    /* uint32_t, MHz */
	HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY = 0xA016,	    /* uint64_t, Hz */
	HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS = 0xA005,	    /* uint32_t */
	HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES = 0xA010,		    /* bool */
	HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT = 0xA014, /* uint32_t */
	HSA_AMD_AGENT_INFO_UCODE_VERSION = 0xA108,	   /* uint32_t, of the packet processor */
	HSA_AMD_AGENT_INFO_AQL_EXTENSIONS = 0xA115,	   /* uint8_t[8], no bit defined */
	HSA_AMD_AGENT_INFO_CLOCK_COUNTERS = 0xA118,	   /* hsa_amd_clock_counters_t */
	HSA_AMD_AGENT_INFO_PM4_EMULATION = 0xA119,	   /* bool */
	HSA_AMD_AGENT_INFO_HAS_EXPERT_SCHED_MODE = 0xA11B, /* bool */
	HSA_AMD_AGENT_INFO_MAX_DATA_PREFETCH_REGIONS = 0xA123, /* uint32_t */

	/* The most work-groups in a grid, and in a cluster, which here is always one */
	HSA_AMD_AGENT_INFO_KERNEL_WG_MAX_SIZE = 0xA11D,	     /* uint64_t */
	HSA_AMD_AGENT_INFO_KERNEL_WG_MAX_DIM = 0xA122,	     /* hsa_amd_dim3_t */
	HSA_AMD_AGENT_INFO_KERNEL_CLUSTER_MAX_SIZE = 0xA11F, /* uint64_t */
	HSA_AMD_AGENT_INFO_KERNEL_CLUSTER_MAX_DIM = 0xA11E,  /* hsa_amd_dim3_t */
	HSA_AMD_AGENT_INFO_CLUSTER_MAX_SIZE = 0xA121,	     /* uint64_t */
	HSA_AMD_AGENT_INFO_CLUSTER_MAX_DIM = 0xA120,	     /* hsa_amd_dim3_t */

	/* Memory */
	HSA_AMD_AGENT_INFO_MEMORY_AVAIL = 0xA015,	    /* uint64_t, free bytes of VRAM */
	HSA_AMD_AGENT_INFO_MEMORY_WIDTH = 0xA007,	    /* uint32_t, bits */
	HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY = 0xA008,   /* uint32_t, MHz */
	HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES = 0xA114,	    /* uint8_t[8], for hsa_flag_isset64 */
	HSA_AMD_AGENT_INFO_CACHELINE_SIZE = 0xA001,	    /* uint32_t, bytes */
	HSA_AMD_AGENT_INFO_HDP_FLUSH = 0xA00E,		    /* hsa_amd_hdp_flush_t */
	HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS = 0xA013, /* bool */
	HSA_AMD_AGENT_INFO_IOMMU_SUPPORT = 0xA110,	    /* hsa_amd_iommu_version_t */
	HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX = 0xA116,	    /* uint64_t, bytes for one queue */
	HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT = 0xA117,  /* uint64_t, the most that one keeps */
	HSA_AMD_AGENT_INFO_HOST_ALLOC_DMABUF_SUPPORTED = 0xA124, /* bool: vmem from host pools */

	/* Copy engines */
	HSA_AMD_AGENT_INFO_NUM_SDMA_ENG = 0xA10A,	/* uint32_t */
	HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG = 0xA10B,	/* uint32_t */
	HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION = 0xA109, /* uint32_t */
} hsa_amd_agent_info_t;

typedef struct hsa_amd_dim3_s {
	uint64_t x;
	uint64_t y;
	uint64_t z;
} hsa_amd_dim3_t;

/* One moment on three clocks. */
typedef struct hsa_amd_clock_counters_s {
	uint64_t gpu_clock_counter;
	uint64_t cpu_clock_counter;
	uint64_t system_clock_counter;
	uint64_t system_clock_frequency; /* Hz */
} hsa_amd_clock_counters_t;

/* A dispatch that needs more scratch than this gets it on loan, which costs two stops of its queue.
 */
hsa_status_t hsa_amd_agent_set_async_scratch_limit(hsa_agent_t agent, size_t threshold);

/* Bit numbers, not masks, in HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES. */
typedef enum hsa_amd_agent_memory_properties_s {
	HSA_AMD_MEMORY_PROPERTY_AGENT_IS_APU = 1,
} hsa_amd_agent_memory_properties_t;

static inline bool hsa_flag_isset64(uint8_t *flags, uint32_t bit)
{
	return (flags[bit >> 3] >> (bit & 7) & 1) != 0;
}

static inline void hsa_flag_set64(uint8_t *flags, uint32_t bit)
{
	flags[bit >> 3] |= (uint8_t)(1U << (bit & 7));
}

typedef enum {
	HSA_IOMMU_SUPPORT_NONE = 0,
	HSA_IOMMU_SUPPORT_V2 = 1,
} hsa_amd_iommu_version_t;

/* Registers that push CPU stores through to VRAM when written. Null if the GPU has none. */
typedef struct hsa_amd_hdp_flush_s {
	uint32_t *HDP_MEM_FLUSH_CNTL;
	uint32_t *HDP_REG_FLUSH_CNTL;
} hsa_amd_hdp_flush_t;

typedef enum hsa_amd_coherency_type_s {
	HSA_AMD_COHERENCY_TYPE_COHERENT = 0,
	HSA_AMD_COHERENCY_TYPE_NONCOHERENT = 1,
} hsa_amd_coherency_type_t;

/* The cache policy for fine-grained memory. From gfx9 on the hardware ignores it. */
hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t agent, hsa_amd_coherency_type_t *type);
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t type);

/* Regions and pools */

/* Cast these to hsa_region_info_t. */
typedef enum hsa_amd_region_info_s {
	HSA_AMD_REGION_INFO_HOST_ACCESSIBLE = 0xA000,	  /* bool */
	HSA_AMD_REGION_INFO_BASE = 0xA001,		  /* void * */
	HSA_AMD_REGION_INFO_BUS_WIDTH = 0xA002,		  /* uint32_t, bits */
	HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY = 0xA003, /* uint32_t, MHz */
} hsa_amd_region_info_t;

typedef struct hsa_amd_memory_pool_s {
	uint64_t handle;
} hsa_amd_memory_pool_t;

typedef enum {
	HSA_AMD_SEGMENT_GLOBAL = 0,
	HSA_AMD_SEGMENT_READONLY = 1,
	HSA_AMD_SEGMENT_PRIVATE = 2,
	HSA_AMD_SEGMENT_GROUP = 3,
} hsa_amd_segment_t;

/* The same bits as hsa_region_global_flag_t. */
typedef enum hsa_amd_memory_pool_global_flag_s {
	HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT = 1,
	HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2,
	HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4,
	HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED = 8,
} hsa_amd_memory_pool_global_flag_t;

typedef enum hsa_amd_memory_pool_location_s {
	HSA_AMD_MEMORY_POOL_LOCATION_CPU = 0,
	HSA_AMD_MEMORY_POOL_LOCATION_GPU = 1,
} hsa_amd_memory_pool_location_t;

typedef enum {
	HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0,		      /* hsa_amd_segment_t */
	HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1,	      /* uint32_t */
	HSA_AMD_MEMORY_POOL_INFO_LOCATION = 17,		      /* hsa_amd_memory_pool_location_t */
	HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL = 15,      /* bool */
	HSA_AMD_MEMORY_POOL_INFO_SIZE = 2,		      /* size_t */
	HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE = 16,	      /* size_t */
	HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED = 5,   /* bool */
	HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT = 7, /* size_t */
	HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE = 6,   /* size_t */
	HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE = 18, /* size_t, the recommended one */
} hsa_amd_memory_pool_info_t;

/* Bits for hsa_amd_memory_pool_allocate. */
typedef enum hsa_amd_memory_pool_flag_s {
	HSA_AMD_MEMORY_POOL_STANDARD_FLAG = 0,
	HSA_AMD_MEMORY_POOL_PCIE_FLAG = 1,	 /* fine-grained VRAM with PCIe's ordering rules */
	HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG = 2, /* physically contiguous */
	HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG = 4,
	HSA_AMD_MEMORY_POOL_UNCACHED_FLAG = 8, /* no GPU caches it */
} hsa_amd_memory_pool_flag_t;

/* Visits only the pools that the agent owns. */
hsa_status_t hsa_amd_agent_iterate_memory_pools(
	hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t memory_pool, void *data),
	void *data);
hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
					  hsa_amd_memory_pool_info_t attribute, void *value);
/* At first only the pool's owner can reach the buffer: see hsa_amd_agents_allow_access. */
hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
					  uint32_t flags, void **ptr);
hsa_status_t hsa_amd_memory_pool_free(void *ptr);

typedef void (*hsa_amd_deallocation_callback_t)(void *ptr, void *user_data);

/* Calls back with ptr, any address in a pool's buffer, on the thread that frees it and before it
 * goes. */
hsa_status_t hsa_amd_register_deallocation_callback(void *ptr,
						    hsa_amd_deallocation_callback_t callback,
						    void *user_data);
hsa_status_t hsa_amd_deregister_deallocation_callback(void *ptr,
						      hsa_amd_deallocation_callback_t callback);

/* Access and links */

typedef enum {
	HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED = 0,
	HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT = 1,
	HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT = 2, /* until allowed, buffer by buffer */
} hsa_amd_memory_pool_access_t;

typedef enum {
	HSA_AMD_LINK_INFO_TYPE_HYPERTRANSPORT = 0,
	HSA_AMD_LINK_INFO_TYPE_QPI = 1,
	HSA_AMD_LINK_INFO_TYPE_PCIE = 2,
	HSA_AMD_LINK_INFO_TYPE_INFINBAND = 3, /* spelled so in the ABI */
	HSA_AMD_LINK_INFO_TYPE_XGMI = 4,
} hsa_amd_link_info_type_t;

/* One hop from an agent toward a pool. */
typedef struct hsa_amd_memory_pool_link_info_s {
	uint32_t min_latency; /* ns */
	uint32_t max_latency;
	uint32_t min_bandwidth; /* MB/s */
	uint32_t max_bandwidth;
	bool atomic_support_32bit;
	bool atomic_support_64bit;
	bool coherent_support;
	hsa_amd_link_info_type_t link_type;
	uint32_t numa_distance;
} hsa_amd_memory_pool_link_info_t;

typedef enum {
	HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS = 0,	  /* hsa_amd_memory_pool_access_t */
	HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS = 1, /* uint32_t; 0 for the owner */
	HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO = 2,	  /* hsa_amd_memory_pool_link_info_t[] */
} hsa_amd_agent_memory_pool_info_t;

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent,
						hsa_amd_memory_pool_t memory_pool,
						hsa_amd_agent_memory_pool_info_t attribute,
						void *value);
/* Opens a pool's buffer to these agents besides its owner. flags must be null. */
hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t *agents,
					 const uint32_t *flags, const void *ptr);

/* Maps the program's own memory for these agents (none means all), which must use *agent_ptr. */
hsa_status_t hsa_amd_memory_lock(void *host_ptr, size_t size, hsa_agent_t *agents, int num_agent,
				 void **agent_ptr);
/* The same, with the coherence of one of the CPU's pools. flags is 0 or the uncached flag. */
hsa_status_t hsa_amd_memory_lock_to_pool(void *host_ptr, size_t size, hsa_agent_t *agents,
					 int num_agent, hsa_amd_memory_pool_t pool, uint32_t flags,
					 void **agent_ptr);
hsa_status_t hsa_amd_memory_unlock(void *host_ptr);

/* What an address belongs to */

typedef enum {
	HSA_EXT_POINTER_TYPE_UNKNOWN = 0,
	HSA_EXT_POINTER_TYPE_HSA = 1, /* allocated from a pool or a region */
	HSA_EXT_POINTER_TYPE_LOCKED = 2,
	HSA_EXT_POINTER_TYPE_GRAPHICS = 3,
	HSA_EXT_POINTER_TYPE_IPC = 4,
	HSA_EXT_POINTER_TYPE_RESERVED_ADDR =
		5, /* by hsa_amd_vmem_address_reserve, and not mapped */
	HSA_EXT_POINTER_TYPE_HSA_VMEM = 6,
} hsa_amd_pointer_type_t;

typedef struct hsa_amd_pointer_info_s {
	uint32_t size; /* set by the caller: nothing past this many bytes is written */
	hsa_amd_pointer_type_t type;
	void *agentBaseAddress;
	void *hostBaseAddress; /* null if the CPU cannot reach the buffer */
	size_t sizeInBytes;
	void *userData;
	hsa_agent_t agentOwner;
	uint32_t global_flags; /* bits of hsa_amd_memory_pool_global_flag_t */
	bool registered;       /* false for a reservation with HSA_AMD_VMEM_ADDRESS_NO_REGISTER */
} hsa_amd_pointer_info_t;

/* Takes any address. With the last three arguments it also lists who has access, using alloc. */
hsa_status_t hsa_amd_pointer_info(const void *ptr, hsa_amd_pointer_info_t *info,
				  void *(*alloc)(size_t), uint32_t *num_agents_accessible,
				  hsa_agent_t **accessible);
hsa_status_t hsa_amd_pointer_info_set_userdata(const void *ptr, void *userdata);

/*
 * Copies. An asynchronous one starts once every dependency is 0, and decrements its completion
 * signal at the end. Both buffers must be mapped for the GPU that does the work.
 */

typedef enum hsa_amd_sdma_engine_id {
	HSA_AMD_SDMA_ENGINE_0 = 1 << 0,
	HSA_AMD_SDMA_ENGINE_1 = 1 << 1,
	HSA_AMD_SDMA_ENGINE_2 = 1 << 2,
	HSA_AMD_SDMA_ENGINE_3 = 1 << 3,
	HSA_AMD_SDMA_ENGINE_4 = 1 << 4,
	HSA_AMD_SDMA_ENGINE_5 = 1 << 5,
	HSA_AMD_SDMA_ENGINE_6 = 1 << 6,
	HSA_AMD_SDMA_ENGINE_7 = 1 << 7,
	HSA_AMD_SDMA_ENGINE_8 = 1 << 8,
	HSA_AMD_SDMA_ENGINE_9 = 1 << 9,
	HSA_AMD_SDMA_ENGINE_10 = 1 << 10,
	HSA_AMD_SDMA_ENGINE_11 = 1 << 11,
	HSA_AMD_SDMA_ENGINE_12 = 1 << 12,
	HSA_AMD_SDMA_ENGINE_13 = 1 << 13,
	HSA_AMD_SDMA_ENGINE_14 = 1 << 14,
	HSA_AMD_SDMA_ENGINE_15 = 1 << 15,
} hsa_amd_sdma_engine_id_t;

typedef enum {
	hsaHostToHost = 0,
	hsaHostToDevice = 1,
	hsaDeviceToHost = 2,
	hsaDeviceToDevice = 3,
} hsa_amd_copy_direction_t;

typedef struct hsa_pitched_ptr_s {
	void *base;
	size_t pitch; /* bytes from one row to the next */
	size_t slice; /* bytes from one plane to the next */
} hsa_pitched_ptr_t;

hsa_status_t hsa_amd_memory_async_copy(void *dst, hsa_agent_t dst_agent, const void *src,
				       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
				       const hsa_signal_t *dep_signals,
				       hsa_signal_t completion_signal);
/* Gives the engines that are free for this direction, as bits of hsa_amd_sdma_engine_id_t. */
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t dst_agent, hsa_agent_t src_agent,
					       uint32_t *engine_ids_mask);
/* Gives 0, for no preference: the addresses of each copy choose its engine. */
hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t dst_agent, hsa_agent_t src_agent,
						      uint32_t *recommended_ids_mask);
hsa_status_t
hsa_amd_memory_async_copy_on_engine(void *dst, hsa_agent_t dst_agent, const void *src,
				    hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
				    const hsa_signal_t *dep_signals, hsa_signal_t completion_signal,
				    hsa_amd_sdma_engine_id_t engine_id, bool force_copy_on_sdma);
/* x counts bytes, y rows and z planes. Bases, pitches and slices are multiples of 4. */
hsa_status_t
hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *dst, const hsa_dim3_t *dst_offset,
			       const hsa_pitched_ptr_t *src, const hsa_dim3_t *src_offset,
			       const hsa_dim3_t *range, hsa_agent_t copy_agent,
			       hsa_amd_copy_direction_t dir, uint32_t num_dep_signals,
			       const hsa_signal_t *dep_signals, hsa_signal_t completion_signal);
/* Stores value to count 32-bit words, and returns when that is done. */
hsa_status_t hsa_amd_memory_fill(void *ptr, uint32_t value, size_t count);

typedef enum {
	HSA_AMD_MEMORY_COPY_OP_LINEAR = 0,
	HSA_AMD_MEMORY_COPY_OP_LINEAR_BROADCAST = 1, /* from src and size to each of dst_list */
	HSA_AMD_MEMORY_COPY_OP_LINEAR_SWAP = 2,
	HSA_AMD_MEMORY_COPY_OP_LINEAR_INDIRECT_SRC = 3, /* these three are refused */
	HSA_AMD_MEMORY_COPY_OP_LINEAR_INDIRECT_DST = 4,
	HSA_AMD_MEMORY_COPY_OP_LINEAR_INDIRECT_SRCDST = 5,
} hsa_amd_memory_copy_op_type_t;

#define HSA_AMD_MEMORY_COPY_OP_VERSION 1

/* One copy if num_entries is 0. Otherwise that many, from the lists, with one decrement for all. */
typedef struct hsa_amd_memory_copy_op_s {
	uint16_t version;
	uint16_t type;
	uint16_t num_entries;
	uint16_t traffic_class; /* a hint */
	hsa_signal_t completion_signal;
	union {
		void *src;
		void **src_list;
	};
	hsa_agent_t src_agent;
	union {
		hsa_agent_t dst_agent;
		hsa_agent_t *dst_agent_list;
	};
	union {
		void *dst;
		void **dst_list;
	};
	union {
		size_t size;
		size_t src_size;
		size_t *size_list;
	};
	size_t dst_size;      /* for a single swap, src_size again; else 0 */
	uint64_t reserved[8]; /* 0. Newer GPUs take words to wait for and to write here. */
} hsa_amd_memory_copy_op_t;

/* Starts nothing if any operation is invalid. They run in any order. */
hsa_status_t hsa_amd_memory_async_batch_copy(const hsa_amd_memory_copy_op_t *copy_ops,
					     uint32_t num_copy_ops, uint32_t num_dep_signals,
					     const hsa_signal_t *dep_signals);

/* Signals */

/* Bits for hsa_amd_signal_create. */
typedef enum {
	HSA_AMD_SIGNAL_AMD_GPU_ONLY = 1, /* raises no interrupt, so the host can only poll it */
	HSA_AMD_SIGNAL_IPC = 2,
} hsa_amd_signal_attribute_t;

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
				   const hsa_agent_t *consumers, uint64_t attributes,
				   hsa_signal_t *signal);
/* Only for a signal without interrupts, since a store through the pointer wakes nobody. */
hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal,
					  volatile hsa_signal_value_t **value_ptr);

/* Returns the index of a signal that meets its condition, or UINT32_MAX after the timeout. */
uint32_t hsa_amd_signal_wait_any(uint32_t signal_count, hsa_signal_t *signals,
				 hsa_signal_condition_t *conds, hsa_signal_value_t *values,
				 uint64_t timeout_hint, hsa_wait_state_t wait_hint,
				 hsa_signal_value_t *satisfying_value);
/* Returns 0 once each has met its condition, or UINT32_MAX. */
uint32_t hsa_amd_signal_wait_all(uint32_t signal_count, hsa_signal_t *signals,
				 hsa_signal_condition_t *conds, hsa_signal_value_t *values,
				 uint64_t timeout_hint, hsa_wait_state_t wait_hint,
				 hsa_signal_value_t *satisfying_values);

/* Returns true to stay registered. */
typedef bool (*hsa_amd_signal_handler)(hsa_signal_value_t value, void *arg);

/* Calls the handler when the condition holds. Handlers run one at a time on a runtime thread. */
hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t cond,
					  hsa_signal_value_t value, hsa_amd_signal_handler handler,
					  void *arg);
/* Calls the function once, soon, on that same thread. */
hsa_status_t hsa_amd_async_function(void (*callback)(void *arg), void *arg);

/* Queues */

typedef enum hsa_amd_queue_priority_s {
	HSA_AMD_QUEUE_PRIORITY_LOW = 0,
	HSA_AMD_QUEUE_PRIORITY_NORMAL = 1,
	HSA_AMD_QUEUE_PRIORITY_HIGH = 2,
} hsa_amd_queue_priority_t;

typedef enum {
	HSA_AMD_QUEUE_INFO_AGENT = 0,	    /* hsa_agent_t */
	HSA_AMD_QUEUE_INFO_DOORBELL_ID = 1, /* uint64_t */
	/* No queue has a second ring for metadata, so each version is 0xff, in a uint8_t. */
	HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_DISPATCH_PKT_VERSION_MAJOR = 4,
	HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_DISPATCH_PKT_VERSION_MINOR = 5,
	HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_BARRIER_PKT_VERSION_MAJOR = 6,
	HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_BARRIER_PKT_VERSION_MINOR = 7,
	HSA_AMD_QUEUE_INFO_PREFETCH_METADATA_RING_BUFFER = 8, /* uint64_t, 0 */
	HSA_AMD_QUEUE_INFO_VM_FAULT_STATUS = 10, /* bool: a wave of it has had a memory fault */
} hsa_queue_info_attribute_t;

#define HSA_AMD_QUEUE_CREATE_DESC_VERSION 1

typedef struct hsa_amd_compute_queue_params_s {
	const uint32_t *cu_mask;
	hsa_queue_type32_t type;
	uint32_t private_segment_size;
	uint32_t cu_mask_count; /* bits; 0 for all CUs */
	uint32_t reserved[3];
} hsa_amd_compute_queue_params_t;

typedef struct hsa_amd_queue_create_desc_s {
	uint16_t version;
	uint16_t flags;	     /* 0: a ring or a descriptor in VRAM is refused */
	uint8_t engine_type; /* 0, for compute: the others are refused */
	uint8_t reserved_header[3];
	uint32_t queue_size_bytes;
	hsa_amd_queue_priority_t priority;
	void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data);
	void *callback_data;
	hsa_queue_t *queue; /* the result; null if this one has failed */
	union {
		hsa_amd_compute_queue_params_t compute;
	} engine;
	uint32_t traffic_class; /* a hint */
	uint8_t reserved[20];
} hsa_amd_queue_create_desc_t;

/* Tries each, and returns the first failure. */
hsa_status_t hsa_amd_queue_create(hsa_agent_t agent, hsa_amd_queue_create_desc_t *descs,
				  uint32_t num_descs);

hsa_status_t hsa_amd_queue_get_info(hsa_queue_t *queue, hsa_queue_info_attribute_t attribute,
				    void *value);
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority);
/* A bit per compute unit. The count is in bits, a multiple of 32; setting 0 bits allows all. */
hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t *queue, uint32_t num_cu_mask_count,
				       const uint32_t *cu_mask);
hsa_status_t hsa_amd_queue_cu_get_mask(const hsa_queue_t *queue, uint32_t num_cu_mask_count,
				       uint32_t *cu_mask);

/* Vendor packets: HSA_PACKET_TYPE_VENDOR_SPECIFIC in the header, and a format beside it */

typedef enum {
	HSA_AMD_PACKET_TYPE_BARRIER_VALUE = 2,
	HSA_AMD_PACKET_TYPE_AIE_ERT = 3, /* for NPUs, not GPUs */
} hsa_amd_packet_type_t;

typedef uint8_t hsa_amd_packet_type8_t;
typedef uint32_t hsa_signal_condition32_t;

typedef struct hsa_amd_packet_header_s {
	uint16_t header;
	hsa_amd_packet_type8_t AmdFormat;
	uint8_t reserved;
} hsa_amd_vendor_packet_header_t;

/* Holds back later packets until (signal & mask) cond value. HIP uses it from gfx90a on. */
typedef struct hsa_amd_barrier_value_packet_s {
	hsa_amd_vendor_packet_header_t header;
	uint32_t reserved0;
	hsa_signal_t signal;
	hsa_signal_value_t value;
	hsa_signal_value_t mask;
	hsa_signal_condition32_t cond;
	uint32_t reserved1;
	uint64_t reserved2;
	uint64_t reserved3;
	hsa_signal_t completion_signal;
} hsa_amd_barrier_value_packet_t;

/* Profiling. Times are read from a finished completion signal, in ticks of the system clock. */

typedef struct hsa_amd_profiling_dispatch_time_s {
	uint64_t start;
	uint64_t end;
} hsa_amd_profiling_dispatch_time_t;

typedef struct hsa_amd_profiling_async_copy_time_s {
	uint64_t start;
	uint64_t end;
} hsa_amd_profiling_async_copy_time_t;

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enable);
hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
						 hsa_amd_profiling_dispatch_time_t *time);
hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable);
hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
						   hsa_amd_profiling_async_copy_time_t *time);
hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
							     uint64_t *system_tick);

/* System events: failures that belong to a GPU and to no one queue */

typedef enum hsa_amd_event_type_s {
	HSA_AMD_GPU_MEMORY_FAULT_EVENT = 0,
	HSA_AMD_GPU_HW_EXCEPTION_EVENT = 1, /* the GPU was reset */
	HSA_AMD_GPU_MEMORY_ERROR_EVENT = 2, /* a buffer could not be freed */
} hsa_amd_event_type_t;

typedef enum {
	HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT = 1 << 0,
	HSA_AMD_MEMORY_FAULT_READ_ONLY = 1 << 1,
	HSA_AMD_MEMORY_FAULT_NX = 1 << 2,
	HSA_AMD_MEMORY_FAULT_HOST_ONLY = 1 << 3,
	HSA_AMD_MEMORY_FAULT_DRAMECC = 1 << 4,
	HSA_AMD_MEMORY_FAULT_IMPRECISE = 1 << 5, /* the address cannot be trusted */
	HSA_AMD_MEMORY_FAULT_SRAMECC = 1 << 6,
	HSA_AMD_MEMORY_FAULT_HANG = 1U << 31,
} hsa_amd_memory_fault_reason_t;

typedef struct hsa_amd_gpu_memory_fault_info_s {
	hsa_agent_t agent;
	uint64_t virtual_address;   /* of the page */
	uint32_t fault_reason_mask; /* bits of hsa_amd_memory_fault_reason_t */
} hsa_amd_gpu_memory_fault_info_t;

typedef enum {
	HSA_AMD_HW_EXCEPTION_RESET_TYPE_OTHER = 1,
} hsa_amd_hw_exception_reset_type_t;

typedef enum {
	HSA_AMD_HW_EXCEPTION_CAUSE_GPU_HANG = 1,
	HSA_AMD_HW_EXCEPTION_CAUSE_ECC = 2,
} hsa_amd_hw_exception_reset_cause_t;

typedef struct hsa_amd_gpu_hw_exception_info_s {
	hsa_agent_t agent;
	hsa_amd_hw_exception_reset_type_t reset_type;
	hsa_amd_hw_exception_reset_cause_t reset_cause;
} hsa_amd_gpu_hw_exception_info_t;

typedef enum {
	HSA_AMD_MEMORY_ERROR_MEMORY_IN_USE = 1,
} hsa_amd_memory_error_reason_t;

typedef struct hsa_amd_gpu_memory_error_info_s {
	hsa_agent_t agent;
	uint64_t virtual_address;
	uint32_t error_reason_mask; /* bits of hsa_amd_memory_error_reason_t */
} hsa_amd_gpu_memory_error_info_t;

typedef struct hsa_amd_event_s {
	hsa_amd_event_type_t event_type;
	union {
		hsa_amd_gpu_memory_fault_info_t memory_fault;
		hsa_amd_gpu_hw_exception_info_t hw_exception;
		hsa_amd_gpu_memory_error_info_t memory_error;
	};
} hsa_amd_event_t;

/* Runs on a runtime thread. Unless some handler returns success, the process is aborted. */
typedef hsa_status_t (*hsa_amd_system_event_callback_t)(const hsa_amd_event_t *event, void *data);

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback,
						   void *data);

/* With any of the 64 bits of flags set, logs steps as HSALITE_LOG=1 does. file is a FILE *, or
 * null. */
hsa_status_t hsa_amd_enable_logging(uint8_t *flags, void *file);

HSA_END_DECLARATIONS

#include "hsa_ext_amd_sharing.h"

#endif
