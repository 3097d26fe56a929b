/*
 * Hostcall: how a running wave asks the host to do something, and waits for the answer. Waves pass
 * packets on two lock-free stacks in host memory, and ring a signal. The hostcall worker serves
 * them.
 *
 * A buffer serves one dispatch at a time, on one GPU, which must have PCIe atomics. Its owner
 * serialises creating and destroying it; any thread may take its error.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_HOSTCALL_H
#define HSALITE_RUNTIME_HOSTCALL_HOSTCALL_H

#include "runtime/agent.h"

struct hostcall;

hsa_status_t hostcall_create(struct agent *gpu, struct hostcall **hostcall);
/* Takes NULL too. No wave may be using the buffer. */
void hostcall_destroy(struct hostcall *hostcall);

/* What goes into a kernel's hidden_hostcall_buffer. */
uint64_t hostcall_address(const struct hostcall *hostcall);

/* Fails if a call could not be served since the last time that this was asked. */
hsa_status_t hostcall_take_error(struct hostcall *hostcall);

#endif
