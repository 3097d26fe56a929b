/*
 * The ioctls of /dev/kfd, ABI 1.17. Layouts and numbers are those of Linux 6.12,
 * include/uapi/linux/kfd_ioctl.h; the header that distributions ship is often older.
 */
#ifndef SIM_DRIVER_ABI_H
#define SIM_DRIVER_ABI_H

#include <assert.h>
#include <stdint.h>

/* The kernel's own ENOTSUPP, which leaks to user space and has no name there. */
#define KERNEL_ENOTSUPP 524

/* The offset of an mmap of /dev/kfd (amdkfd/kfd_priv.h). */
#define MMAP_TYPE_SHIFT 62
#define MMAP_GPU_SHIFT 46
enum {
	MMAP_MMIO,
	MMAP_RESERVED,
	MMAP_EVENTS,
	MMAP_DOORBELL
};

/* amdkfd/kfd_flat_memory.c */
#define LDS_APERTURE (1ULL << 48)
#define SCRATCH_APERTURE (2ULL << 48)
#define APERTURE_BYTES (1ULL << 32)
#define FIRST_GPU_ADDRESS 0x10000
#define GPU_ADDRESS_END (1ULL << 47)

struct version_args {
	uint32_t major, minor;
};

enum {
	QUEUE_PM4,
	QUEUE_SDMA,
	QUEUE_AQL,
	QUEUE_SDMA_XGMI,
	QUEUE_SDMA_BY_ENGINE
};

struct create_queue_args {
	uint64_t ring, write_pointer, read_pointer, doorbell_offset;
	uint32_t ring_size, gpu_id, type, percentage, priority, queue_id;
	uint64_t eop, eop_size, save_area;
	uint32_t save_size, stack_size, sdma_engine;
	uint32_t metadata_size; /* padding before ABI 1.22 */
};
static_assert(sizeof(struct create_queue_args) == 96, "kfd_ioctl_create_queue_args");

/* Of the calls that name one queue or one event. */
struct id_args {
	uint32_t id, pad;
};

struct update_queue_args {
	uint64_t ring;
	uint32_t queue_id, ring_size, percentage, priority;
};

struct cu_mask_args {
	uint32_t queue_id, bits;
	uint64_t mask;
};

struct gws_args {
	uint32_t queue_id, count, first, pad;
};

struct wave_state_args {
	uint64_t area;
	uint32_t stack_size, waves_size, queue_id, pad;
};

/* The start of a context save area. */
struct save_header {
	struct save_extent {
		uint32_t stack_offset, stack_size, waves_end, waves_size;
	} extent;
	uint32_t debug_offset, debug_size;
	uint64_t error_word;
	uint32_t error_event, reserved;
};
static_assert(sizeof(struct save_header) == 40, "kfd_context_save_area_header");

/* Exception code N is bit N - 1 of a mask. */
enum exception {
	EXCEPTION_DIMENSIONS = 16,
	EXCEPTION_GROUP_SEGMENT = 17,
	EXCEPTION_CODE = 18,
	EXCEPTION_PACKET = 20,
	EXCEPTION_GROUP_SIZE = 21,
	EXCEPTION_REGISTERS = 22,
	EXCEPTION_VENDOR_PACKET = 23,
	EXCEPTION_QUEUE_NEW = 31,
	EXCEPTION_QUEUE_DELETED = 32,
	EXCEPTION_PAGE_FAULT = 33,
	EXCEPTION_RUNTIME = 48,
};
#define EXCEPTION_BIT(code) (1ULL << ((code) - 1))
#define WAVE_EXCEPTIONS 0x3f
#define QUEUE_EXCEPTIONS 0x607f803fULL
#define DEVICE_EXCEPTIONS (0x1fULL << 31)
#define PROCESS_EXCEPTIONS (0x3ULL << 47)

struct policy_args {
	uint64_t alternate_base, alternate_size;
	uint32_t gpu_id, default_policy, alternate_policy, pad;
};

struct clock_args {
	uint64_t gpu_ticks, cpu_ns, system_ns, system_hz;
	uint32_t gpu_id, pad;
};

struct apertures {
	uint64_t lds_base, lds_limit, scratch_base, scratch_limit, vm_base, vm_limit;
	uint32_t gpu_id, pad;
};

struct apertures_args {
	uint64_t array;
	uint32_t count, pad;
};

/* Of SET_SCRATCH_BACKING_VA and AVAILABLE_MEMORY. */
struct gpu_value_args {
	uint64_t value;
	uint32_t gpu_id, pad;
};

struct tile_args {
	uint64_t tiles, macro_tiles;
	uint32_t tile_count, macro_tile_count, gpu_id, address_config, banks, ranks;
};

struct trap_args {
	uint64_t handler, memory;
	uint32_t gpu_id, pad;
};

struct acquire_args {
	uint32_t fd, gpu_id;
};

struct xnack_args {
	int32_t enabled;
};

#define RUNTIME_ON 1U
#define RUNTIME_SAVES_TTMPS 2U

struct runtime_args {
	uint64_t r_debug;
	uint32_t mode, capabilities;
};

enum {
	RUNTIME_DISABLED,
	RUNTIME_ENABLED,
	RUNTIME_BUSY /* enabled, but a debugger could not set the GPUs up */
};

struct runtime_info {
	uint64_t r_debug;
	uint32_t state, saves_ttmps;
};

#define ALLOC_VRAM (1U << 0)
#define ALLOC_GTT (1U << 1)
#define ALLOC_USERPTR (1U << 2)
#define ALLOC_DOORBELL (1U << 3)
#define ALLOC_MMIO (1U << 4)
#define ALLOC_EXT_COHERENT (1U << 24)
#define ALLOC_UNCACHED (1U << 25)
#define ALLOC_COHERENT (1U << 26)
#define ALLOC_AQL_QUEUE (1U << 27)
#define ALLOC_PUBLIC (1U << 29)
#define ALLOC_EXECUTABLE (1U << 30)
#define ALLOC_WRITABLE (1U << 31)

struct alloc_args {
	uint64_t address, size, handle, mmap_offset;
	uint32_t gpu_id, flags;
};

struct free_args {
	uint64_t handle;
};

struct map_args {
	uint64_t handle, gpu_ids;
	uint32_t count, done;
};

struct export_args {
	uint64_t handle;
	uint32_t flags, fd;
};

struct dmabuf_info_args {
	uint64_t size, metadata;
	uint32_t metadata_size, gpu_id, flags, fd;
};

struct import_args {
	uint64_t address, handle;
	uint32_t gpu_id, fd;
};

enum {
	SVM_SET,
	SVM_GET
};
enum {
	SVM_PREFERRED,
	SVM_PREFETCH,
	SVM_ACCESS,
	SVM_ACCESS_IN_PLACE,
	SVM_NO_ACCESS,
	SVM_SET_FLAGS,
	SVM_CLEAR_FLAGS,
	SVM_GRANULARITY,
};
enum {
	SVM_HOST_ACCESS = 0x01,
	SVM_COHERENT = 0x02,
	SVM_READ_ONLY = 0x08,
	SVM_EXECUTABLE = 0x10,
	SVM_ALWAYS_MAPPED = 0x40,
	SVM_EXT_COHERENT = 0x80,
};
#define SVM_HOST 0 /* as a location */
#define SVM_NOWHERE UINT32_MAX
#define SVM_DEFAULT_GRANULARITY 9

struct svm_args {
	uint64_t address, size;
	uint32_t operation, count;
	struct svm_attribute {
		uint32_t type, value;
	} attributes[];
};

enum {
	EVENT_SIGNAL = 0,
	EVENT_HARDWARE = 3,
	EVENT_DEBUG = 5,
	EVENT_MEMORY = 8
};
enum {
	WAIT_COMPLETE,
	WAIT_TIMEOUT,
	WAIT_FAILED
};
#define WAIT_FOREVER UINT32_MAX
#define SIGNAL_EVENTS 4096
#define FIRST_OTHER_EVENT 0x40000000U

struct create_event_args {
	uint64_t page;
	uint32_t trigger, type, auto_reset, node, id, slot;
};

struct fault_data {
	uint32_t not_present, read_only, no_execute, imprecise;
	uint64_t address;
	uint32_t gpu_id, error_type;
};

struct reset_data {
	uint32_t type, cause, memory_lost, gpu_id;
};

struct event_data {
	union {
		struct reset_data reset;
		struct fault_data fault;
		uint64_t age;
	};
	uint64_t extension;
	uint32_t id, pad;
};
static_assert(sizeof(struct event_data) == 48, "kfd_event_data");

struct wait_args {
	uint64_t events;
	uint32_t count, all, timeout_ms, result;
};

#endif
