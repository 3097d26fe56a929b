/*
 * AMD's extensions that share memory: between addresses, with other drivers, between processes,
 * and with the host's own pages. A minimal build of hsalite leaves them out.
 */
#ifndef HSALITE_HSA_EXT_AMD_SHARING_H
#define HSALITE_HSA_EXT_AMD_SHARING_H

/* NOLINTNEXTLINE(misc-header-include-cycle): a program may include either of the two. */
#include "hsa_ext_amd.h"

HSA_BEGIN_DECLARATIONS

/*
 * Virtual memory: reserve addresses, create memory, map the one onto the other, and grant access.
 * Sizes and offsets are whole pages. It needs HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED.
 */

typedef enum hsa_amd_vmem_address_reserve_flag_s {
	HSA_AMD_VMEM_ADDRESS_NO_REGISTER = 1, /* ordinary host memory, for the SVM calls */
} hsa_amd_vmem_address_reserve_flag_t;

typedef struct hsa_amd_vmem_alloc_handle_s {
	uint64_t handle;
} hsa_amd_vmem_alloc_handle_t;

typedef enum {
	MEMORY_TYPE_NONE,
	MEMORY_TYPE_PINNED,
} hsa_amd_memory_type_t;

typedef struct hsa_amd_memory_access_desc_s {
	hsa_access_permission_t permissions;
	hsa_agent_t agent_handle;
} hsa_amd_memory_access_desc_t;

/* The address is a hint, and 0 is none. */
hsa_status_t hsa_amd_vmem_address_reserve(void **va, size_t size, uint64_t address, uint64_t flags);
hsa_status_t hsa_amd_vmem_address_reserve_align(void **va, size_t size, uint64_t address,
						uint64_t alignment, uint64_t flags);
/* Takes a whole reservation in which nothing is mapped. */
hsa_status_t hsa_amd_vmem_address_free(void *va, size_t size);

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size,
					hsa_amd_memory_type_t type, uint64_t flags,
					hsa_amd_vmem_alloc_handle_t *memory_handle);
/* The memory lasts until its mappings are gone too. */
hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t memory_handle);
/* Gives the handle that is mapped at addr, which must then be released once more. */
hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *memory_handle,
					      void *addr);
/* An imported handle has the pool 0. */
hsa_status_t
hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t memory_handle,
					      hsa_amd_memory_pool_t *pool,
					      hsa_amd_memory_type_t *type);

/* No agent can reach a new mapping, not even the pool's owner. */
hsa_status_t hsa_amd_vmem_map(void *va, size_t size, size_t in_offset,
			      hsa_amd_vmem_alloc_handle_t memory_handle, uint64_t flags);
/* These two take a run of mappings with no gap. Agents that are not listed keep their rights. */
hsa_status_t hsa_amd_vmem_unmap(void *va, size_t size);
hsa_status_t hsa_amd_vmem_set_access(void *va, size_t size,
				     const hsa_amd_memory_access_desc_t *desc, size_t desc_cnt);
hsa_status_t hsa_amd_vmem_get_access(void *va, hsa_access_permission_t *perms,
				     hsa_agent_t agent_handle);

/* The descriptor is a dmabuf, which the caller closes. */
hsa_status_t hsa_amd_vmem_export_shareable_handle(int *dmabuf_fd,
						  hsa_amd_vmem_alloc_handle_t handle,
						  uint64_t flags);
hsa_status_t hsa_amd_vmem_import_shareable_handle(int dmabuf_fd,
						  hsa_amd_vmem_alloc_handle_t *handle);

/* dmabuf: a file descriptor that keeps a buffer alive. It needs
 * HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED. */

typedef enum hsa_amd_dma_buf_mapping_type_s {
	HSA_AMD_DMABUF_MAPPING_TYPE_NONE = 0,
	HSA_AMD_DMABUF_MAPPING_TYPE_PCIE = 1, /* fail unless other PCIe devices can reach it */
} hsa_amd_dma_buf_mapping_type_t;

/* For VRAM. The dmabuf may hold more than these bytes, which begin at *offset. */
hsa_status_t hsa_amd_portable_export_dmabuf(const void *ptr, size_t size, int *dmabuf,
					    uint64_t *offset);
hsa_status_t hsa_amd_portable_export_dmabuf_v2(const void *ptr, size_t size, int *dmabuf,
					       uint64_t *offset, uint64_t flags);
hsa_status_t hsa_amd_portable_close_dmabuf(int dmabuf);

/* Maps all of an AMD GPU's dmabuf. The caller keeps its descriptor; the metadata lasts until the
 * unmap. */
hsa_status_t hsa_amd_interop_map_buffer(uint32_t num_agents, hsa_agent_t *agents,
					int interop_handle, uint32_t flags, size_t *size,
					void **ptr, size_t *metadata_size, const void **metadata);
hsa_status_t hsa_amd_interop_map_buffer_with_size(uint32_t num_agents, hsa_agent_t *agents,
						  int interop_handle, uint32_t flags,
						  size_t size_hint, size_t *size, void **ptr,
						  size_t *metadata_size, const void **metadata);
hsa_status_t hsa_amd_interop_unmap_buffer(void *ptr);

/*
 * IPC. A handle is plain bytes, to be sent in any way. It serves processes of the same user that
 * run on hsalite, for as long as the exporter has the object. What is attached outlasts both.
 */

typedef struct hsa_amd_ipc_memory_s {
	uint32_t handle[8];
} hsa_amd_ipc_memory_t;

typedef hsa_amd_ipc_memory_t hsa_amd_ipc_signal_t;

/* Takes the start and the size of a whole allocation of VRAM. */
hsa_status_t hsa_amd_ipc_memory_create(void *ptr, size_t len, hsa_amd_ipc_memory_t *handle);
/* No agents means all that can reach the memory. */
hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t len,
				       uint32_t num_agents, const hsa_agent_t *mapping_agents,
				       void **mapped_ptr);
hsa_status_t hsa_amd_ipc_memory_detach(void *mapped_ptr);

/* For a signal that was created with HSA_AMD_SIGNAL_IPC. Waits on one poll. */
hsa_status_t hsa_amd_ipc_signal_create(hsa_signal_t signal, hsa_amd_ipc_signal_t *handle);
/* Undone by hsa_signal_destroy. */
hsa_status_t hsa_amd_ipc_signal_attach(const hsa_amd_ipc_signal_t *handle, hsa_signal_t *signal);

/*
 * Shared virtual memory: GPUs reach the host's own pages, at the host's address. A range is rounded
 * out to pages, and keeps its attributes until it is unmapped. It needs
 * HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED.
 */

typedef enum hsa_amd_svm_model_s {
	HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED = 0,
	HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED = 1,
	HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE = 2, /* an answer: the range has some of each */
} hsa_amd_svm_model_t;

typedef enum hsa_amd_svm_attribute_s {
	HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG = 0,	      /* hsa_amd_svm_model_t */
	HSA_AMD_SVM_ATTRIB_READ_ONLY = 1,	      /* 0 or not */
	HSA_AMD_SVM_ATTRIB_HIVE_LOCAL = 2,	      /* 0 or not */
	HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY = 3, /* the logarithm of a count of pages */
	HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION = 4,    /* an agent, or 0 */
	HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION = 5,     /* likewise, and only to be asked */
	HSA_AMD_SVM_ATTRIB_READ_MOSTLY = 6,	      /* 0 or not */
	HSA_AMD_SVM_ATTRIB_GPU_EXEC = 7,	      /* 0 or not */
	/* These take an agent. The answer to the last is one of the others, in place of it. */
	HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE = 0x200,
	HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE = 0x201,
	HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS = 0x202,
	HSA_AMD_SVM_ATTRIB_ACCESS_QUERY = 0x203,
} hsa_amd_svm_attribute_t;

typedef struct hsa_amd_svm_attribute_pair_s {
	uint64_t attribute;
	uint64_t value;
} hsa_amd_svm_attribute_pair_t;

hsa_status_t hsa_amd_svm_attributes_set(void *ptr, size_t size,
					hsa_amd_svm_attribute_pair_t *attribute_list,
					size_t attribute_count);
hsa_status_t hsa_amd_svm_attributes_get(void *ptr, size_t size,
					hsa_amd_svm_attribute_pair_t *attribute_list,
					size_t attribute_count);

/* These two start once every dependency is 0, and decrement the completion signal unless it is 0.
 */
hsa_status_t hsa_amd_svm_prefetch_async(void *ptr, size_t size, hsa_agent_t agent,
					uint32_t num_dep_signals, const hsa_signal_t *dep_signals,
					hsa_signal_t completion_signal);
/* Lets the host take back the whole pages in ranges of NO_REGISTER reservations. It needs XNACK. */
hsa_status_t hsa_amd_svm_discard_batch_async(void **ptrs, size_t *sizes, uint32_t count,
					     uint32_t num_dep_signals,
					     const hsa_signal_t *dep_signals,
					     hsa_signal_t completion_signal);

HSA_END_DECLARATIONS

#endif
