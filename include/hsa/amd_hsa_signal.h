/*
 * amd_signal_t, the block whose address is an hsa_signal_t's handle. The host, the command
 * processor, the copy engines and kernels all update the value atomically. A device that changes it
 * then writes the event id to the mailbox, if there is one, and raises an interrupt.
 * Layout: ROCR-Runtime, inc/amd_hsa_signal.h.
 */
#ifndef HSALITE_AMD_HSA_SIGNAL_H
#define HSALITE_AMD_HSA_SIGNAL_H

#include "amd_hsa_queue.h"

#define AMD_SIGNAL_ALIGN_BYTES 64

typedef int64_t amd_signal_kind64_t;

enum amd_signal_kind_t {
	AMD_SIGNAL_KIND_INVALID = 0,
	AMD_SIGNAL_KIND_USER = 1,
	AMD_SIGNAL_KIND_DOORBELL = -1,	      /* has no value: a store goes to the GPU's doorbell */
	AMD_SIGNAL_KIND_LEGACY_DOORBELL = -2, /* the same before gfx9 */
};

typedef struct __attribute__((aligned(AMD_SIGNAL_ALIGN_BYTES))) amd_signal_s {
	amd_signal_kind64_t kind;
	union {
		volatile int64_t value;
		volatile uint64_t *hardware_doorbell_ptr;
		volatile uint32_t *legacy_hardware_doorbell_ptr;
	};
	uint64_t event_mailbox_ptr; /* a slot of KFD's event page, or 0 */
	uint32_t event_id;
	uint32_t reserved1;
	uint64_t start_ts; /* in GPU ticks, written by a queue that has profiling on */
	uint64_t end_ts;
	union {
		amd_queue_t *queue_ptr; /* of a doorbell */
		uint64_t reserved2;
	};
	uint32_t reserved3[2];
} amd_signal_t;

static_assert(sizeof(amd_signal_t) == 0x40, "fixed by the firmware");
static_assert(offsetof(amd_signal_t, value) == 0x08, "fixed by the firmware");
static_assert(offsetof(amd_signal_t, event_mailbox_ptr) == 0x10, "fixed by the firmware");
static_assert(offsetof(amd_signal_t, event_id) == 0x18, "fixed by the firmware");
static_assert(offsetof(amd_signal_t, start_ts) == 0x20, "fixed by the firmware");
static_assert(offsetof(amd_signal_t, queue_ptr) == 0x30, "read by kernels");

#endif
