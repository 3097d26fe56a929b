/*
 * What the GPU's firmware reads and writes in our memory, and what differs between GPU families.
 * Layouts and numbers only. The driver's side of things is in <linux/kfd_ioctl.h>.
 */
#ifndef LESSON_FIRMWARE_H
#define LESSON_FIRMWARE_H

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Packets: the HSA system architecture specification, "Architected Queuing Language". */

enum packet_type {
	PACKET_VENDOR = 0,
	PACKET_INVALID = 1,
	PACKET_DISPATCH = 2
};

#define HEADER_BARRIER (1 << 8)
#define HEADER_SYSTEM_FENCES (2 << 9 | 2 << 11) /* acquire before the packet, release after it */

struct dispatch_packet {
	uint16_t header, dimensions;
	uint16_t group_size[3], reserved0;
	uint32_t grid_size[3];
	uint32_t scratch_size, lds_size;
	uint64_t descriptor, arguments, reserved1, completion;
};

/* Runs commands in the GPU's older language, PM4. ROCr, AqlQueue::ExecutePM4. */
struct pm4_packet {
	uint16_t header, format;
	uint32_t jump, address_low, address_high, length, words_left, reserved[8];
	uint64_t completion;
};

#define VENDOR_FORMAT_PM4 1
#define PM4_INDIRECT_BUFFER 0xc0023f00
#define PM4_BUFFER_IS_VALID (1 << 23)
#define PM4_WORDS_LEFT 10

union packet {
	struct dispatch_packet dispatch;
	struct pm4_packet pm4;
	uint32_t words[16];
};

/* ROCr, inc/amd_hsa_signal.h. */
struct signal {
	_Alignas(64) int64_t kind;
	int64_t value;
	uint64_t mailbox; /* where to write the event's id, before raising an interrupt */
	uint32_t event_id;
};

#define SIGNAL_KIND_USER 1

/* ROCr, inc/amd_hsa_queue.h. */
struct queue_block {
	uint32_t type, features;
	uint64_t ring, doorbell_signal;
	uint32_t slots, unused0[7];
	uint64_t write_index;
	uint32_t lds_aperture_high, scratch_aperture_high, last_cu, last_wave, unused1[12];
	uint64_t read_index;
	uint32_t read_index_offset;
	uint32_t scratch_waves, scratch_resource[4], unused2[5];
	uint32_t properties;
	uint64_t scratch_last_used;
	uint64_t inactive_signal; /* the firmware stores here why it has stopped */
	uint64_t unused3, other_scratch_last_used, unused4[5];
};

#define QUEUE_TYPE_SINGLE_PRODUCER 1
#define QUEUE_TAKES_DISPATCHES 1
#define QUEUE_HAS_64_BIT_POINTERS (1 << 1)

/* The start of each XCC's part of the save area. Linux, uapi/linux/kfd_ioctl.h, from 6.5 on. */
struct save_header {
	uint32_t filled_by_driver[4];
	uint32_t debugger_offset, debugger_size;
	uint64_t error_word;
	uint32_t error_event, reserved;
};

static_assert(sizeof(union packet) == 64 && sizeof(struct signal) == 64, "fixed by the firmware");
static_assert(offsetof(struct queue_block, write_index) == 0x38, "fixed by the firmware");
static_assert(offsetof(struct queue_block, read_index) == 0x80, "fixed by the firmware");
static_assert(offsetof(struct queue_block, inactive_signal) == 0xc0, "fixed by the firmware");
static_assert(sizeof(struct queue_block) == 0x100, "fixed by the firmware");

/* What a preempted queue needs saved. Linux, amdkfd/kfd_queue.c. */
#define CONTROL_STACK_SPARE 8
#define DEBUGGER_BYTES_PER_WAVE 32
#define OTHER_BYTES_PER_CU (0x4000 + 0x1000) /* SGPRs and hardware registers */
#define EOP_SIZE 4096

struct family {
	uint32_t waves_per_cu, waves_per_engine, control_bytes_per_wave;
	uint32_t max_control_stack; /* or 0 */
	uint32_t eop_size;
	/* A buffer resource for no scratch at all. ROCr, AqlQueue::InitScratchSRD. */
	uint32_t no_scratch[4];
	/* ACQUIRE_MEM for all caches and addresses. ROCr, GpuAgent::InvalidateCodeCaches. */
	uint32_t flush_length, flush[8];
};

#define LIKE_GFX9                                                                 \
	.waves_per_cu = 40, .waves_per_engine = 512, .control_bytes_per_wave = 8, \
	.no_scratch = { 0, 1U << 31, 0, 0x00ea4fac }, .flush_length = 7,          \
	.flush = { 0xc0055800, 0x28840000, 0xffffffff, 0xff }

static const struct family gfx9 = { LIKE_GFX9, .eop_size = EOP_SIZE };
static const struct family gfx942 = { LIKE_GFX9, .eop_size = 0 };

#define LIKE_RDNA                                                                     \
	.waves_per_cu = 32, .waves_per_engine = 0xffff, .control_bytes_per_wave = 12, \
	.eop_size = EOP_SIZE, .flush_length = 8,                                      \
	.flush = { 0xc0065800, 0, 0xffffffff, 0xff, 0, 0, 0, 0x4381 }

static const struct family gfx103 = { LIKE_RDNA, .max_control_stack = 0x7000,
				      .no_scratch = { 0, 1U << 31, 0, 0x21814fac } };
static const struct family gfx11_and_12 = { LIKE_RDNA,
					    .no_scratch = { 0, 1U << 30, 0, 0x20814fac } };

/* The two functions below take a gfx_target_version, such as 90010 for gfx90a. */

static inline uint32_t vgpr_bytes_per_cu(uint32_t version)
{
	switch (version) {
	case 90008:
	case 90010:
	case 90402:
	case 90500:
		return 0x80000;
	case 110000:
	case 110001:
	case 110501:
	case 120000:
	case 120001:
		return 0x60000;
	default:
		return 0x40000;
	}
}

static inline const struct family *family_of(uint32_t version)
{
	if (version / 100 == 900 || version == 90500)
		return &gfx9;
	if (version == 90402)
		return &gfx942;
	if (version / 100 == 1003)
		return &gfx103;
	return version / 10000 == 11 || version / 100 == 1200 ? &gfx11_and_12 : NULL;
}

#endif
