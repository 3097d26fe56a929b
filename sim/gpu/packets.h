/*
 * What a program and the command processor share in memory. Packets follow the HSA Platform System
 * Architecture Specification; the rest follows ROCr's inc/amd_hsa_queue.h, amd_hsa_signal.h and
 * hsa_ext_amd.h, and LLVM's AMDGPUUsage.
 */
#ifndef SIM_GPU_PACKETS_H
#define SIM_GPU_PACKETS_H

#include <assert.h>
#include <stdint.h>

#define PACKET_BYTES 64

enum {
	PACKET_VENDOR,
	PACKET_INVALID,
	PACKET_DISPATCH,
	PACKET_AND,
	PACKET_AGENT,
	PACKET_OR
};
enum {
	VENDOR_PM4 = 1,
	VENDOR_BARRIER_VALUE = 2
};
enum {
	SCOPE_NONE,
	SCOPE_AGENT,
	SCOPE_SYSTEM
};
enum {
	CONDITION_EQUAL,
	CONDITION_UNEQUAL,
	CONDITION_LESS,
	CONDITION_NOT_LESS
};

struct packet {
	union {
		struct {
			uint16_t type : 8, barrier : 1, acquire : 2, release : 2;
			uint8_t format; /* of a vendor packet */
		};
		struct {
			uint32_t first_word;
			uint16_t group[3], reserved;
			uint32_t grid[3], private_bytes, group_bytes;
			uint64_t kernel, arguments;
		};
		struct {
			uint64_t header, dependencies[5];
		} barrier_packet;
		struct {
			uint64_t header, signal;
			int64_t value, mask;
			uint32_t condition;
		} barrier_value;
		struct {
			uint32_t header, jump, address_low, address_high, size, dwords_left;
		} pm4;
		uint8_t body[56];
	};
	uint64_t completion;
};
static_assert(sizeof(struct packet) == PACKET_BYTES, "an AQL packet");

struct kernel_descriptor {
	uint32_t group_bytes, private_bytes, argument_bytes, reserved;
	int64_t entry_offset;
	uint8_t resources[32];
	uint16_t properties, preload;
	uint32_t reserved_too;
};
static_assert(sizeof(struct kernel_descriptor) == 64, "a kernel descriptor");

enum {
	KERNEL_USES_DISPATCH_POINTER = 1 << 1,
	KERNEL_WAVE32 = 1 << 10
};

/* Offsets in amd_queue_t. */
enum {
	QUEUE_TYPE = 0x00,
	QUEUE_SIZE = 0x18,
	QUEUE_CAPS = 0x28,
	QUEUE_WRITE_INDEX = 0x38,
	QUEUE_GROUP_APERTURE = 0x40,
	QUEUE_PRIVATE_APERTURE = 0x44,
	QUEUE_MAX_CU = 0x48,
	QUEUE_MAX_WAVE = 0x4c,
	QUEUE_READ_INDEX = 0x80,
	QUEUE_READ_INDEX_OFFSET = 0x88,
	QUEUE_TMPRING = 0x8c,
	QUEUE_SCRATCH_DESCRIPTOR = 0x90,
	QUEUE_SCRATCH_BASE = 0xa0,
	QUEUE_PROPERTIES = 0xb4,
	QUEUE_INACTIVE_SIGNAL = 0xc0,
};

/* What amd_queue_v2_t adds, and the bits of caps that announce it (ROCr, amd_hsa_queue.h). */
enum {
	QUEUE_SCRATCH_MAX_USE = 0xb8,
	QUEUE_SCRATCH_LAST_USED = 0x100,
	LAST_USED_BYTES_PER_XCC = 16
};
enum {
	CAPS_CP_ASYNC_RECLAIM = 1 << 0,
	CAPS_SW_ASYNC_RECLAIM = 1 << 1
};

enum {
	QUEUE_SINGLE_PRODUCER = 1
};
enum {
	QUEUE_POINTERS_64 = 1 << 1,
	QUEUE_PROFILING = 1 << 3,
	QUEUE_SCRATCH_ONCE = 1 << 4
};

/* Offsets in amd_signal_t. */
enum {
	SIGNAL_VALUE = 0x08,
	SIGNAL_MAILBOX = 0x10,
	SIGNAL_EVENT = 0x18,
	SIGNAL_START = 0x20,
	SIGNAL_END = 0x28,
};

#endif
