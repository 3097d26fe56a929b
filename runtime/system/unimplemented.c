/*
 * The functions of AMD's runtime that hsalite leaves out. They exist so that programs which import
 * them still load. Each fails, and says so once. docs/compatibility.md lists them from this table.
 */
#include "runtime/base/error.h"

/* The caller's arguments are ignored, which every calling convention that we run on allows. */
#define UNIMPLEMENTED(name, feature)                  \
	hsa_status_t name(void);                      \
	hsa_status_t name(void)                       \
	{                                             \
		static bool said;                     \
		return refuse(#name, feature, &said); \
	}

static hsa_status_t refuse(const char *name, const char *feature, bool *said)
{
	set_last_error("%s is not implemented: hsalite leaves out %s. Use AMD's runtime if the "
		       "program needs it",
		       name, feature);
	if (!__atomic_exchange_n(said, true, __ATOMIC_RELAXED))
		log_warning("%s", hsalite_last_error());
	return HSALITE_STATUS_NOT_IMPLEMENTED;
}

UNIMPLEMENTED(hsa_amd_image_create, "images")
UNIMPLEMENTED(hsa_amd_image_get_info_max_dim, "images")
UNIMPLEMENTED(hsa_ext_image_clear, "images")
UNIMPLEMENTED(hsa_ext_image_copy, "images")
UNIMPLEMENTED(hsa_ext_image_create, "images")
UNIMPLEMENTED(hsa_ext_image_create_v2, "images")
UNIMPLEMENTED(hsa_ext_image_create_with_layout, "images")
UNIMPLEMENTED(hsa_ext_image_data_get_info, "images")
UNIMPLEMENTED(hsa_ext_image_data_get_info_v2, "images")
UNIMPLEMENTED(hsa_ext_image_data_get_info_with_layout, "images")
UNIMPLEMENTED(hsa_ext_image_destroy, "images")
UNIMPLEMENTED(hsa_ext_image_destroy_v2, "images")
UNIMPLEMENTED(hsa_ext_image_export, "images")
UNIMPLEMENTED(hsa_ext_image_get_capability, "images")
UNIMPLEMENTED(hsa_ext_image_get_capability_with_layout, "images")
UNIMPLEMENTED(hsa_ext_image_import, "images")
UNIMPLEMENTED(hsa_ext_image_mipmap_array_get_level, "images")
UNIMPLEMENTED(hsa_ext_sampler_create, "images")
UNIMPLEMENTED(hsa_ext_sampler_create_v2, "images")
UNIMPLEMENTED(hsa_ext_sampler_destroy, "images")

UNIMPLEMENTED(hsa_ext_program_add_module, "the HSAIL finalizer")
UNIMPLEMENTED(hsa_ext_program_create, "the HSAIL finalizer")
UNIMPLEMENTED(hsa_ext_program_destroy, "the HSAIL finalizer")
UNIMPLEMENTED(hsa_ext_program_finalize, "the HSAIL finalizer")
UNIMPLEMENTED(hsa_ext_program_get_info, "the HSAIL finalizer")
UNIMPLEMENTED(hsa_ext_program_iterate_modules, "the HSAIL finalizer")

UNIMPLEMENTED(hsa_amd_ipc_memory_attach, "sharing between processes")
UNIMPLEMENTED(hsa_amd_ipc_memory_create, "sharing between processes")
UNIMPLEMENTED(hsa_amd_ipc_memory_detach, "sharing between processes")
UNIMPLEMENTED(hsa_amd_ipc_signal_attach, "sharing between processes")
UNIMPLEMENTED(hsa_amd_ipc_signal_create, "sharing between processes")

UNIMPLEMENTED(hsa_amd_interop_map_buffer, "dmabuf and graphics interop")
UNIMPLEMENTED(hsa_amd_interop_unmap_buffer, "dmabuf and graphics interop")
UNIMPLEMENTED(hsa_amd_portable_close_dmabuf, "dmabuf and graphics interop")
UNIMPLEMENTED(hsa_amd_portable_export_dmabuf, "dmabuf and graphics interop")
UNIMPLEMENTED(hsa_amd_portable_export_dmabuf_v2, "dmabuf and graphics interop")

UNIMPLEMENTED(hsa_amd_memory_migrate, "shared virtual memory")
UNIMPLEMENTED(hsa_amd_memory_pool_can_migrate, "shared virtual memory")
UNIMPLEMENTED(hsa_amd_svm_attributes_get, "shared virtual memory")
UNIMPLEMENTED(hsa_amd_svm_attributes_set, "shared virtual memory")
UNIMPLEMENTED(hsa_amd_svm_discard_batch_async, "shared virtual memory")
UNIMPLEMENTED(hsa_amd_svm_prefetch_async, "shared virtual memory")

UNIMPLEMENTED(hsa_amd_vmem_address_free, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_address_reserve, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_address_reserve_align, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_export_shareable_handle, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_get_access, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_get_alloc_properties_from_handle, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_handle_create, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_handle_release, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_import_shareable_handle, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_map, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_retain_alloc_handle, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_set_access, "virtual memory management")
UNIMPLEMENTED(hsa_amd_vmem_unmap, "virtual memory management")

UNIMPLEMENTED(hsa_amd_spm_acquire, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_amd_spm_release, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_amd_spm_set_dest_buffer, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_create, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_create_from_id, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_destroy, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_flush, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_iterate_configuration, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_start, "performance counters and PC sampling")
UNIMPLEMENTED(hsa_ven_amd_pcs_stop, "performance counters and PC sampling")

UNIMPLEMENTED(hsa_amd_deregister_deallocation_callback, "hooks for tools")
UNIMPLEMENTED(hsa_amd_enable_logging, "hooks for tools")
UNIMPLEMENTED(hsa_amd_register_deallocation_callback, "hooks for tools")
UNIMPLEMENTED(hsa_amd_signal_get_event_id, "hooks for tools")

UNIMPLEMENTED(hsa_amd_agent_preload, "tuning of scratch and queues")
UNIMPLEMENTED(hsa_amd_agent_set_async_scratch_limit, "tuning of scratch and queues")
UNIMPLEMENTED(hsa_amd_counted_queue_acquire, "tuning of scratch and queues")
UNIMPLEMENTED(hsa_amd_counted_queue_release, "tuning of scratch and queues")

UNIMPLEMENTED(hsa_amd_memory_async_batch_copy, "direct control of the copy engines")
UNIMPLEMENTED(hsa_amd_memory_get_preferred_copy_engine, "direct control of the copy engines")
UNIMPLEMENTED(hsa_amd_sdma_queue_create, "direct control of the copy engines")
UNIMPLEMENTED(hsa_amd_sdma_queue_destroy, "direct control of the copy engines")
UNIMPLEMENTED(hsa_amd_sdma_queue_get_info, "direct control of the copy engines")
UNIMPLEMENTED(hsa_amd_sdma_queue_ring_doorbell, "direct control of the copy engines")

UNIMPLEMENTED(hsa_amd_ais_file_read, "direct storage")
UNIMPLEMENTED(hsa_amd_ais_file_write, "direct storage")
