/*
 * Gives a GPU our trap handler, before its first queue, and reads what that reports where the
 * driver does not pass it on. Any thread may call these. A doorbell id must be that of a queue
 * which the driver still has.
 */
#ifndef HSALITE_RUNTIME_AGENT_TRAP_HANDLER_H
#define HSALITE_RUNTIME_AGENT_TRAP_HANDLER_H

#include "kfd/event.h"
#include "runtime/agent/agent.h"

/* A wave fires the event when it has written a report. Does nothing the second time. */
hsa_status_t trap_handler_install(struct agent *gpu, const struct kfd_event *event);

/* For a new queue, whose doorbell may have been that of one which failed. */
void trap_handler_forget(const struct agent *gpu, uint32_t doorbell_id);

/* The KFD_WAVE_ bits that a wave of the queue has reported, other than through the driver. */
uint64_t trap_handler_exceptions(const struct agent *gpu, uint32_t doorbell_id);

/* Whether a wave that has stopped waits, unsaved, until it is told to end. */
bool trap_handler_holds_waves(const struct agent *gpu);

/* Tells them, and those that stop later. Their kernel then completes. */
void trap_handler_end_waves(const struct agent *gpu, uint32_t doorbell_id);

#endif
