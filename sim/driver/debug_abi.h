/* The arguments of DBG_TRAP. Layouts and numbers are those of Linux 6.12, uapi kfd_ioctl.h. */
#ifndef SIM_DRIVER_DEBUG_ABI_H
#define SIM_DRIVER_DEBUG_ABI_H

#include "driver/abi.h"

enum debug_operation {
	DEBUG_ENABLE,
	DEBUG_DISABLE,
	DEBUG_SEND_RUNTIME_EVENT,
	DEBUG_SET_EXCEPTIONS,
	DEBUG_SET_LAUNCH_OVERRIDE, /* from here to DEBUG_SET_FLAGS, they touch the hardware */
	DEBUG_SET_LAUNCH_MODE,
	DEBUG_SUSPEND_QUEUES,
	DEBUG_RESUME_QUEUES,
	DEBUG_SET_WATCH,
	DEBUG_CLEAR_WATCH,
	DEBUG_SET_FLAGS,
	DEBUG_QUERY_EVENT,
	DEBUG_QUERY_INFO,
	DEBUG_QUEUE_SNAPSHOT,
	DEBUG_DEVICE_SNAPSHOT,
	DEBUG_OPERATIONS
};

enum {
	OVERRIDE_OR,
	OVERRIDE_REPLACE
};
#define TRAP_ON_MATH 0x7fU
#define TRAP_ON_WATCH 0x80U
#define TRAP_ON_VIOLATION 0x100U
#define TRAP_ON_WAVE_START (1U << 30)
#define TRAP_ON_WAVE_END (1U << 31)

enum {
	LAUNCH_NORMAL = 0,
	LAUNCH_HALTED = 1,
	LAUNCH_STEPPING = 3
};

#define DEBUG_PRECISE_MEMORY 1U
#define DEBUG_PRECISE_ALU 2U
#define QUEUE_ID_INVALID (1U << 31)
#define WATCH_ADDRESS_BITS ((1ULL << 48) - 1)

/* The topology's capability and debug_prop (uapi kfd_sysfs.h). */
#define CAN_PRECISE_MEMORY 0x00040000U
#define CAN_PRECISE_ALU 0x40000000U
#define ALWAYS_SETS_TTMPS 0x400U
#define WATCH_LOWEST_BIT(debug_prop) ((debug_prop) & 0xf)
#define WATCH_HIGHEST_BIT(debug_prop) ((debug_prop) >> 4 & 0x3f)

struct debug_args {
	uint32_t pid, operation;
	union {
		struct {
			uint64_t exceptions, runtime_info;
			uint32_t info_size, fd;
		} enable;
		struct {
			uint64_t exceptions;
			uint32_t gpu_id, queue_id;
		} event;
		struct {
			uint32_t mode, enabled, supported;
		} override;
		struct {
			uint64_t clear, ids;
			uint32_t count, grace_period;
		} suspend;
		struct {
			uint64_t ids;
			uint32_t count;
		} resume;
		struct {
			uint64_t address;
			uint32_t mode, mask, gpu_id, id;
		} watch;
		struct {
			uint32_t gpu_id, id;
		} unwatch;
		struct {
			uint64_t buffer;
			uint32_t size, source, code, clear;
		} info;
		struct {
			uint64_t clear, buffer;
			uint32_t count, entry_size;
		} snapshot;
		uint64_t exceptions;
		uint32_t launch_mode, flags;
	};
};
static_assert(sizeof(struct debug_args) == 32, "kfd_ioctl_dbg_trap_args");

struct queue_entry {
	uint64_t exceptions, ring, write_pointer, read_pointer, save_area;
	uint32_t queue_id, gpu_id, ring_size, type, save_size, reserved;
};
static_assert(sizeof(struct queue_entry) == 64, "kfd_queue_snapshot_entry");

struct device_entry {
	uint64_t exceptions, lds_base, lds_limit, scratch_base, scratch_limit, vm_base, vm_limit;
	uint32_t gpu_id, location, vendor, device_id, revision, subsystem_vendor, subsystem_device;
	uint32_t firmware, version, simds, waves_per_simd, arrays, arrays_per_engine, xccs;
	uint32_t capability, debug_properties;
};
static_assert(sizeof(struct device_entry) == 120, "kfd_dbg_device_info_entry");

#endif
