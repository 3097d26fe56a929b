/*
 * Hostcall: how a running wave asks the host to do something, and waits for the answer. Waves pass
 * packets on two lock-free stacks in host memory, and ring a signal. The hostcall worker serves
 * them.
 *
 * A buffer serves one dispatch at a time. Its services' lock serialises the calls here.
 */
#ifndef HSALITE_RUNTIME_HOSTCALL_HOSTCALL_H
#define HSALITE_RUNTIME_HOSTCALL_HOSTCALL_H

#include "runtime/hostcall/services.h"

/* Gives the services a buffer for the queue's waves, unless they have one. */
hsa_status_t hostcall_attach(hsalite_services *services, struct queue *queue);

/* The rest take NULL too. */

/*
 * After a dispatch: fails, once, if a kernel has overwritten the buffer, which is then replaced, or
 * as assertion_settle() does.
 */
hsa_status_t hostcall_check(struct hostcall *hostcall, bool have_all_ended);

/* After this the worker is not serving it and will not, unless it is the caller. */
void hostcall_stop(struct hostcall *hostcall);

/* No wave may be using it. */
void hostcall_destroy(struct hostcall *hostcall);

uint64_t hostcall_address(const struct hostcall *hostcall);

#endif
