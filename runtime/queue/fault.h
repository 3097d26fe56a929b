/*
 * Faults that cost the process a whole GPU: a wild memory access, and a reset. The service thread
 * reports them here, and the program's system event handlers hear of them on the callback thread.
 */
#ifndef HSALITE_RUNTIME_QUEUE_FAULT_H
#define HSALITE_RUNTIME_QUEUE_FAULT_H

#include "runtime/agent/agent.h"

/* With the service's lock held. */
void fault_report_memory(const struct kfd_memory_fault *fault);

void fault_report_reset(const struct kfd_reset *reset);

/* Fails, with the story, if the GPU has had either. */
hsa_status_t fault_check(const struct agent *gpu);

/* The library's only abort: the program would otherwise wait for ever for work that has died. */
__attribute__((noreturn)) void fault_abort(void);

void fault_handlers_forget(void);

#endif
