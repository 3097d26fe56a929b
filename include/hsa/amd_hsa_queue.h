/*
 * amd_queue_t, the block behind every hsa_queue_t. The GPU's command processor fixes the layout:
 * it is given the address of the read index, and finds the rest from there. Kernels read it too.
 *
 * Producers update the write index atomically, the command processor writes the read index, and
 * the runtime changes the scratch fields only while the queue is stopped.
 * Layout: ROCR-Runtime, inc/amd_hsa_queue.h.
 */
#ifndef HSALITE_AMD_HSA_QUEUE_H
#define HSALITE_AMD_HSA_QUEUE_H

#include <assert.h>

#include "hsa.h"

#define AMD_QUEUE_ALIGN_BYTES 64

/* A field of a flag word has three names: its mask, its first bit and its width. */
#define AMD_HSA_FIELD(name, shift, width) \
	name = ((1U << (width)) - 1) << (shift), name##_SHIFT = (shift), name##_WIDTH = (width)

typedef uint32_t amd_queue_properties32_t;

enum amd_queue_properties_t {
	AMD_HSA_FIELD(AMD_QUEUE_PROPERTIES_ENABLE_TRAP_HANDLER, 0, 1),
	AMD_HSA_FIELD(AMD_QUEUE_PROPERTIES_IS_PTR64, 1, 1),
	AMD_HSA_FIELD(AMD_QUEUE_PROPERTIES_ENABLE_TRAP_HANDLER_DEBUG_SGPRS, 2, 1),
	AMD_HSA_FIELD(AMD_QUEUE_PROPERTIES_ENABLE_PROFILING, 3, 1), /* timestamps in signals */
	AMD_HSA_FIELD(AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE, 4, 1), /* stop after one dispatch */
};

typedef uint32_t amd_queue_capabilities32_t;

/* Set by the firmware. */
enum amd_queue_capabilities_t {
	AMD_HSA_FIELD(AMD_QUEUE_CAPS_ASYNC_RECLAIM, 0, 1), /* scratch can be taken back mid-run */
};

#undef AMD_HSA_FIELD

typedef struct __attribute__((aligned(AMD_QUEUE_ALIGN_BYTES))) amd_queue_s {
	hsa_queue_t hsa_queue;
	uint32_t caps;
	uint32_t reserved1[3];
	volatile uint64_t write_dispatch_id;

	/* The high halves of the addresses at which flat instructions see LDS and scratch. */
	uint32_t group_segment_aperture_base_hi;
	uint32_t private_segment_aperture_base_hi;
	uint32_t max_cu_id;
	uint32_t max_wave_id;

	/* For the 32-bit doorbells of GPUs before gfx9. */
	volatile uint64_t max_legacy_doorbell_dispatch_id_plus_1;
	volatile uint32_t legacy_doorbell_lock;
	uint32_t reserved2[9];

	volatile uint64_t read_dispatch_id;
	uint32_t read_dispatch_id_field_base_byte_offset; /* the way back to the block's start */

	uint32_t compute_tmpring_size; /* how many waves have scratch, and how much each */
	uint32_t scratch_resource_descriptor[4];
	uint64_t scratch_backing_memory_location;
	uint64_t scratch_backing_memory_byte_size;
	uint32_t scratch_wave64_lane_byte_size;
	amd_queue_properties32_t queue_properties;
	volatile uint64_t scratch_last_used_index;

	/* The command processor stores here why it has stopped: an error, or too little scratch. */
	hsa_signal_t queue_inactive_signal;
	uint32_t reserved4[2];

	/* A second block of scratch for small grids, with AMD_QUEUE_CAPS_ASYNC_RECLAIM. */
	volatile uint64_t alt_scratch_last_used_index;
	uint64_t alt_scratch_backing_memory_location;
	uint64_t alt_scratch_backing_memory_byte_size;
	uint32_t alt_scratch_dispatch_limit_x;
	uint32_t alt_scratch_dispatch_limit_y;
	uint32_t alt_scratch_dispatch_limit_z;
	uint32_t alt_scratch_wave64_lane_byte_size;
	uint32_t alt_compute_tmpring_size;
	uint32_t reserved5;
} amd_queue_t;

static_assert(sizeof(amd_queue_t) == 0x100, "fixed by the firmware");
static_assert(offsetof(amd_queue_t, write_dispatch_id) == 0x38, "fixed by the firmware");
static_assert(offsetof(amd_queue_t, group_segment_aperture_base_hi) == 0x40, "read by kernels");
static_assert(offsetof(amd_queue_t, read_dispatch_id) == 0x80, "fixed by the firmware");
static_assert(offsetof(amd_queue_t, compute_tmpring_size) == 0x8c, "fixed by the firmware");
static_assert(offsetof(amd_queue_t, queue_properties) == 0xb4, "fixed by the firmware");
static_assert(offsetof(amd_queue_t, queue_inactive_signal) == 0xc0, "fixed by the firmware");

#endif
