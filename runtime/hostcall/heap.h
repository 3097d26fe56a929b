/*
 * The host's side of a kernel's malloc. The allocator runs on the GPU, and asks the host for 2 MiB
 * slabs and for large blocks. The hostcall worker serves it; the owner serialises the other calls.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_HEAP_H
#define HSALITE_RUNTIME_HOSTCALL_HEAP_H

#include "runtime/agent/agent.h"
#include "runtime/base/registry.h"

struct heap {
	struct agent *gpu;
	struct kfd_buffer state; /* the allocator's own, from V5 on */
	struct registry blocks;	 /* a kernel may free these, and nothing else of the program's */
};

void heap_init(struct heap *heap, struct agent *gpu);
hsa_status_t heap_prepare(struct heap *heap);

/* Frees the address or, if that is 0, allocates the size. Out of memory, it answers 0. */
hsa_status_t heap_serve(struct heap *heap, uint64_t address, uint64_t size, uint64_t *answer);

void heap_free(struct heap *heap);

#endif
