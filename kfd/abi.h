/*
 * The argument blocks of the KFD ioctls that hsalite uses, as of interface 1.17 (Linux 6.12,
 * include/uapi/linux/kfd_ioctl.h). They are declared here because a distribution's copy of that
 * header is often older than its kernel. An older kernel ignores the fields that it lacks.
 *
 * Layouts only. Members have the kernel's names, so that one search finds both.
 */
#ifndef HSALITE_KFD_ABI_H
#define HSALITE_KFD_ABI_H

#include <assert.h>
#include <stdint.h>
#include <sys/ioctl.h>

/* The first minor version with each feature. */
enum {
	KFD_MINOR_OLDEST_SUPPORTED = 9, /* AVAILABLE_MEMORY */
	KFD_MINOR_SVM_ALWAYS_MAPPED = 11,
	KFD_MINOR_DMABUF = 12,
	KFD_MINOR_RUNTIME_ENABLE = 13,
	KFD_MINOR_EVENT_AGE = 14,
	KFD_MINOR_GEM_VA = 15, /* in the address spaces that KFD has acquired */
	KFD_MINOR_CONTIGUOUS = 16,
	KFD_MINOR_SDMA_BY_ENGINE = 17,
};

struct kfd_version_args {
	uint32_t major_version, minor_version;
};

struct kfd_aperture {
	uint64_t lds_base, lds_limit;
	uint64_t scratch_base, scratch_limit;
	uint64_t gpuvm_base, gpuvm_limit;
	uint32_t gpu_id, pad;
};

struct kfd_apertures_args {
	uint64_t kfd_process_device_apertures_ptr;
	uint32_t num_of_nodes, pad;
};

struct kfd_acquire_args {
	uint32_t drm_fd, gpu_id;
};

enum {
	KFD_POLICY_COHERENT = 0,
	KFD_POLICY_NONCOHERENT = 1
};

struct kfd_policy_args {
	uint64_t alternate_aperture_base, alternate_aperture_size;
	uint32_t gpu_id, default_policy, alternate_policy, pad;
};

struct kfd_xnack_args {
	int32_t xnack_enabled; /* negative to ask */
};

enum {
	KFD_RUNTIME_ENABLED = 1
};

struct kfd_runtime_args {
	uint64_t r_debug;
	uint32_t mode_mask, capabilities_mask;
};

struct kfd_trap_args {
	uint64_t tba_addr, tma_addr;
	uint32_t gpu_id, pad;
};

struct kfd_clock_args {
	uint64_t gpu_clock_counter, cpu_clock_counter, system_clock_counter, system_clock_freq;
	uint32_t gpu_id, pad;
};

struct kfd_available_args {
	uint64_t available;
	uint32_t gpu_id, pad;
};

/* Where a buffer lives: exactly one of these. */
#define KFD_ALLOC_VRAM (1U << 0)
#define KFD_ALLOC_GTT (1U << 1)	    /* host pages that the driver owns */
#define KFD_ALLOC_USERPTR (1U << 2) /* host pages that the process owns */
#define KFD_ALLOC_DOORBELL (1U << 3)
#define KFD_ALLOC_REGISTERS (1U << 4) /* the page with the host data path's flush registers */
/* How it is mapped. */
#define KFD_ALLOC_CONTIGUOUS (1U << 23)
#define KFD_ALLOC_EXT_COHERENT (1U << 24)
#define KFD_ALLOC_UNCACHED (1U << 25)
#define KFD_ALLOC_COHERENT (1U << 26)
#define KFD_ALLOC_PUBLIC (1U << 29) /* VRAM that the CPU can reach */
#define KFD_ALLOC_EXECUTABLE (1U << 30)
#define KFD_ALLOC_WRITABLE (1U << 31)

struct kfd_alloc_args {
	uint64_t va_addr, size, handle;
	uint64_t mmap_offset; /* in: a USERPTR's host address; out: where to mmap the others */
	uint32_t gpu_id, flags;
};

struct kfd_free_args {
	uint64_t handle;
};

struct kfd_map_args {
	uint64_t handle, device_ids_array_ptr;
	uint32_t n_devices, n_success;
};

struct kfd_export_args {
	uint64_t handle;
	uint32_t flags, dmabuf_fd;
};

struct kfd_dmabuf_info_args {
	uint64_t size, metadata_ptr;
	uint32_t metadata_size, gpu_id, flags, dmabuf_fd;
};

struct kfd_import_args {
	uint64_t va_addr, handle;
	uint32_t gpu_id, dmabuf_fd;
};

/* Shared virtual memory (SVM): ordinary host pages, which GPUs reach at the host's own address. */
enum kfd_svm_attribute_type {
	KFD_SVM_PREFERRED_LOC = 0, /* these two take a gpu_id, or 0 for the host */
	KFD_SVM_PREFETCH_LOC = 1,
	KFD_SVM_ACCESS = 2, /* these three take a gpu_id */
	KFD_SVM_ACCESS_IN_PLACE = 3,
	KFD_SVM_NO_ACCESS = 4,
	KFD_SVM_SET_FLAGS = 5,
	KFD_SVM_CLR_FLAGS = 6,
	KFD_SVM_GRANULARITY = 7, /* the logarithm of the pages that move together */
};

#define KFD_SVM_NO_LOCATION UINT32_MAX

#define KFD_SVM_FLAG_HOST_ACCESS (1U << 0)
#define KFD_SVM_FLAG_COHERENT (1U << 1)
#define KFD_SVM_FLAG_HIVE_LOCAL (1U << 2)
#define KFD_SVM_FLAG_GPU_RO (1U << 3)
#define KFD_SVM_FLAG_GPU_EXEC (1U << 4)
#define KFD_SVM_FLAG_GPU_READ_MOSTLY (1U << 5)
#define KFD_SVM_FLAG_GPU_ALWAYS_MAPPED (1U << 6)
#define KFD_SVM_FLAG_EXT_COHERENT (1U << 7)

enum kfd_svm_operation {
	KFD_SVM_SET,
	KFD_SVM_GET
};

struct kfd_svm_attribute {
	uint32_t type, value;
};

/* The attributes follow it, and count towards the size in the ioctl's number. */
struct kfd_svm_args {
	uint64_t start_addr, size;
	uint32_t op, nattr;
};

enum kfd_event_type {
	KFD_EVENT_SIGNAL = 0,
	KFD_EVENT_RESET = 3,
	KFD_EVENT_MEMORY = 8
};
enum {
	KFD_EVENT_PAGE_SLOTS = 4096
};
#define KFD_WAIT_FOREVER UINT32_MAX
#define KFD_FIRST_EVENT_AGE 1

struct kfd_create_event_args {
	uint64_t event_page_offset;
	uint32_t event_trigger_data, event_type, auto_reset, node_id, event_id, event_slot_index;
};

/* For every ioctl that takes only the id of an event or a queue. */
struct kfd_id_args {
	uint32_t id, pad;
};

enum kfd_memory_error {
	KFD_NO_ECC_ERROR,
	KFD_SRAM_ECC,
	KFD_POISON_CONSUMED,
	KFD_GPU_HANG
};

struct kfd_memory_fault {
	uint32_t NotPresent, ReadOnly, NoExecute, imprecise;
	uint64_t va; /* of the page */
	uint32_t gpu_id, ErrorType;
};

enum kfd_reset_cause {
	KFD_RESET_BY_HANG,
	KFD_RESET_BY_ECC
};

struct kfd_reset {
	uint32_t reset_type, reset_cause, memory_lost, gpu_id;
};

struct kfd_wait_entry {
	union {
		struct kfd_memory_fault memory_exception_data;
		struct kfd_reset hw_exception_data;
		uint64_t last_event_age; /* in: the last one seen, or 0; out: the present one */
	};
	uint64_t kfd_event_data_ext;
	uint32_t event_id, pad;
};

struct kfd_wait_args {
	uint64_t events_ptr;
	uint32_t num_events, wait_for_all, timeout, wait_result;
};

enum kfd_queue_type {
	KFD_QUEUE_SDMA = 1, /* on any engine that faces the host */
	KFD_QUEUE_AQL = 2,
	KFD_QUEUE_SDMA_XGMI = 3, /* on any of the others */
	KFD_QUEUE_SDMA_BY_ENG_ID = 4,
};

struct kfd_create_queue_args {
	uint64_t ring_base_address, write_pointer_address, read_pointer_address, doorbell_offset;
	uint32_t ring_size, gpu_id, queue_type, queue_percentage, queue_priority, queue_id;
	uint64_t eop_buffer_address, eop_buffer_size, ctx_save_restore_address;
	uint32_t ctx_save_restore_size, ctl_stack_size, sdma_engine_id, pad;
};

struct kfd_update_queue_args {
	uint64_t ring_base_address;
	uint32_t queue_id, ring_size, queue_percentage, queue_priority;
};

struct kfd_cu_mask_args {
	uint32_t queue_id, num_cu_mask;
	uint64_t cu_mask_ptr;
};

struct kfd_gws_args {
	uint32_t queue_id, num_gws, first_gws, pad;
};

/* The start of each XCC's part of a queue's save area. */
struct kfd_save_header {
	uint32_t control_stack_offset, control_stack_size; /* these four are the driver's */
	uint32_t wave_state_offset, wave_state_size;
	uint32_t debug_offset, debug_size;
	uint64_t err_payload_addr;
	uint32_t err_event_id, reserved1;
};

static_assert(sizeof(struct kfd_aperture) == 56, "KFD ABI");
static_assert(sizeof(struct kfd_alloc_args) == 40, "KFD ABI");
static_assert(sizeof(struct kfd_create_event_args) == 32, "KFD ABI");
static_assert(sizeof(struct kfd_wait_entry) == 48, "KFD ABI");
static_assert(sizeof(struct kfd_create_queue_args) == 96, "KFD ABI");
static_assert(sizeof(struct kfd_save_header) == 40, "KFD ABI");

#define KFD_GET_VERSION _IOR('K', 0x01, struct kfd_version_args)
#define KFD_CREATE_QUEUE _IOWR('K', 0x02, struct kfd_create_queue_args)
#define KFD_DESTROY_QUEUE _IOWR('K', 0x03, struct kfd_id_args)
#define KFD_SET_MEMORY_POLICY _IOW('K', 0x04, struct kfd_policy_args)
#define KFD_GET_CLOCK_COUNTERS _IOWR('K', 0x05, struct kfd_clock_args)
#define KFD_UPDATE_QUEUE _IOW('K', 0x07, struct kfd_update_queue_args)
#define KFD_CREATE_EVENT _IOWR('K', 0x08, struct kfd_create_event_args)
#define KFD_DESTROY_EVENT _IOW('K', 0x09, struct kfd_id_args)
#define KFD_SET_EVENT _IOW('K', 0x0a, struct kfd_id_args)
#define KFD_WAIT_EVENTS _IOWR('K', 0x0c, struct kfd_wait_args)
#define KFD_SET_TRAP_HANDLER _IOW('K', 0x13, struct kfd_trap_args)
#define KFD_GET_PROCESS_APERTURES_NEW _IOWR('K', 0x14, struct kfd_apertures_args)
#define KFD_ACQUIRE_VM _IOW('K', 0x15, struct kfd_acquire_args)
#define KFD_ALLOC_MEMORY_OF_GPU _IOWR('K', 0x16, struct kfd_alloc_args)
#define KFD_FREE_MEMORY_OF_GPU _IOW('K', 0x17, struct kfd_free_args)
#define KFD_MAP_MEMORY_TO_GPU _IOWR('K', 0x18, struct kfd_map_args)
#define KFD_UNMAP_MEMORY_FROM_GPU _IOWR('K', 0x19, struct kfd_map_args)
#define KFD_SET_CU_MASK _IOW('K', 0x1a, struct kfd_cu_mask_args)
#define KFD_GET_DMABUF_INFO _IOWR('K', 0x1c, struct kfd_dmabuf_info_args)
#define KFD_IMPORT_DMABUF _IOWR('K', 0x1d, struct kfd_import_args)
#define KFD_ALLOC_QUEUE_GWS _IOWR('K', 0x1e, struct kfd_gws_args)
#define KFD_SVM(attributes)                     \
	_IOC(_IOC_READ | _IOC_WRITE, 'K', 0x20, \
	     sizeof(struct kfd_svm_args) + (attributes) * sizeof(struct kfd_svm_attribute))
#define KFD_SET_XNACK_MODE _IOWR('K', 0x21, struct kfd_xnack_args)
#define KFD_AVAILABLE_MEMORY _IOWR('K', 0x23, struct kfd_available_args)
#define KFD_EXPORT_DMABUF _IOWR('K', 0x24, struct kfd_export_args)
#define KFD_RUNTIME_ENABLE _IOWR('K', 0x25, struct kfd_runtime_args)

#endif
