/*
 * The notes of a GPU core file. This is a stored format: docs/core-files.md says what may change.
 * AMD's note is from ROCr, amd_core_dump.cpp, and its entries from Linux, uapi/linux/kfd_ioctl.h.
 */
#ifndef HSALITE_RUNTIME_INSPECT_CORE_FORMAT_H
#define HSALITE_RUNTIME_INSPECT_CORE_FORMAT_H

#include <assert.h>
#include <stdint.h>

#define CORE_MACHINE 224 /* EM_AMDGPU */
#define CORE_OS_ABI 64	 /* ELFOSABI_AMDGPU_HSA */

#define CORE_MAX_SEGMENTS (1 << 22)
#define CORE_MAX_NOTE_BYTES (64 << 20) /* of one segment */
#define CORE_MAX_GPUS 256

#define AMD_NOTE_NAME "AMDGPU"
#define AMD_NOTE_TYPE 33 /* NT_AMDGPU_CORE_STATE */
#define AMD_NOTE_VERSION 1
#define RUNTIME_STATE_ENABLED 1
#define QUEUE_TYPE_AQL 2

/* The runtime's entry, the GPUs' and the queues' follow, each kind padded to 8 bytes. */
struct amd_note {
	uint64_t version;
	uint32_t kfd_major, kfd_minor;
	uint64_t runtime_size;
	uint32_t gpu_count, gpu_size, queue_count, queue_size;
};

struct runtime_entry {
	uint64_t r_debug;
	uint32_t runtime_state, ttmp_setup;
};

struct gpu_entry {
	uint64_t exception_status;
	uint64_t lds_base, lds_limit, scratch_base, scratch_limit, gpuvm_base, gpuvm_limit;
	uint32_t gpu_id, location_id, vendor_id, device_id, revision_id;
	uint32_t subsystem_vendor_id, subsystem_device_id, fw_version, gfx_target_version;
	uint32_t simd_count, max_waves_per_simd;
	uint32_t array_count; /* of one XCC */
	uint32_t simd_arrays_per_engine, num_xcc, capability, debug_prop;
};

struct queue_entry {
	uint64_t exception_status;
	uint64_t ring_base_address, write_pointer_address, read_pointer_address;
	uint64_t ctx_save_restore_address;
	uint32_t queue_id, gpu_id, ring_size, queue_type;
	uint32_t ctx_save_restore_area_size; /* of one XCC */
	uint32_t reserved;
};

/* What AMD's debugger takes from the host's core file. A reader skips the types it does not know.
 */
#define OWN_NOTE_NAME "HSALITE"

/* ELF tools take a small number for one of Linux's types, whatever the name. */
enum own_note_type {
	NOTE_PROCESS = 0x48534101,
	NOTE_PROGRAM = 0x48534102, /* these two are text that ends in a zero */
	NOTE_REPORT = 0x48534103,
	NOTE_CODE = 0x48534104, /* one for each code object, in the order of loading */
};

struct process_note {
	uint32_t process;
	uint32_t unread_queues; /* which AMD's note leaves out */
};

/* The URI follows, and ends in a zero. */
struct code_note {
	uint64_t id, address, load_delta;
	uint64_t file_address, file_size; /* of the ELF file, in the core file's memory */
	uint32_t gpu_id, reserved;
};

static_assert(sizeof(struct amd_note) == 40 && sizeof(struct runtime_entry) == 16 &&
		      sizeof(struct gpu_entry) == 120 && sizeof(struct queue_entry) == 64 &&
		      sizeof(struct process_note) == 8 && sizeof(struct code_note) == 48,
	      "a stored format");

#endif
