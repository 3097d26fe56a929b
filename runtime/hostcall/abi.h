/*
 * The hostcall buffer, as ROCm's device library 5.2 to 6.4 uses it (ockl/src/hostcall_impl.cl).
 * Layouts only. Waves write all of it, so the host trusts none of it.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_ABI_H
#define HSALITE_RUNTIME_HOSTCALL_ABI_H

#include <assert.h>
#include <stdint.h>

#define HOSTCALL_LANES 64 /* also in wave32, which uses the first half */
#define HOSTCALL_WORDS 8

enum hostcall_service {
	HOSTCALL_FUNCTION = 1,
	HOSTCALL_PRINTF = 2,
	HOSTCALL_MEMORY = 3
};

/* A link is a packet's index below a tag, which waves raise at each reuse. 0 ends a stack. */
struct hostcall_control {
	uint64_t headers;
	uint64_t payloads;
	uint64_t doorbell; /* a signal's handle */
	uint64_t free_stack;
	uint64_t ready_stack;
	uint64_t index_mask;
};

#define HOSTCALL_AWAITS_ANSWER 1 /* in a header's control word */

struct hostcall_header {
	uint64_t next;
	uint64_t active_lanes;
	uint32_t service;
	uint32_t control;
};

/* A lane sends all its words, and reads the first two back. */
struct hostcall_payload {
	uint64_t lanes[HOSTCALL_LANES][HOSTCALL_WORDS];
};

static_assert(sizeof(struct hostcall_control) == 48, "fixed by the device library");
static_assert(sizeof(struct hostcall_header) == 24, "fixed by the device library");
static_assert(sizeof(struct hostcall_payload) == 4096, "fixed by the device library");

#endif
