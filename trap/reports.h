/*
 * The memory through which a direct or a first-level handler reports, without the driver's help.
 * It lies at a fixed distance from the handler's first byte. Assembly can include this too.
 */
#ifndef HSALITE_TRAP_REPORTS_H
#define HSALITE_TRAP_REPORTS_H

#include "trap/registers.h"

#define REPORTS_DISTANCE 2048

#define REPORTS_MAILBOX 0
#define REPORTS_EVENT_ID 8
#define REPORTS_SLOTS 16
#define SLOT_SIZE_LOG2 3
#define SLOT_MAY_END 4

#ifndef __ASSEMBLER__
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

/* Each word has one writer, so a link without PCIe atomics will do. */
struct trap_slot {
	_Atomic uint32_t report;  /* from the last wave that stopped: the REPORT_ bits */
	_Atomic uint32_t may_end; /* from the host, for waves that wait in a first-level handler */
};

struct trap_reports {
	uint64_t mailbox; /* of the event that a wave fires after it has written its report */
	uint32_t event_id, unused;
	struct trap_slot slots[1 << REPORT_DOORBELL_WIDTH]; /* by the queue's doorbell id */
};

static_assert(offsetof(struct trap_reports, mailbox) == REPORTS_MAILBOX, "as the handler has it");
static_assert(offsetof(struct trap_reports, event_id) == REPORTS_EVENT_ID, "as the handler has it");
static_assert(offsetof(struct trap_reports, slots) == REPORTS_SLOTS, "as the handler has it");
static_assert(offsetof(struct trap_slot, may_end) == SLOT_MAY_END, "as the handler has it");
static_assert(sizeof(struct trap_slot) == 1 << SLOT_SIZE_LOG2, "as the handler has it");
#endif

#endif
