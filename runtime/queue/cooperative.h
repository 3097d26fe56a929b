/*
 * Cooperative queues, on which all the work-groups of a dispatch run at once and may wait for each
 * other. The driver allows a process one on each GPU, so all who ask share it. Any thread may call
 * anything, with no lock held.
 */
#ifndef HSALITE_RUNTIME_QUEUE_COOPERATIVE_H
#define HSALITE_RUNTIME_QUEUE_COOPERATIVE_H

#include "runtime/queue/queue.h"

bool has_cooperative_queue(const struct agent *gpu);

/* The CUs on which such a launch can count. */
uint32_t cooperative_cus(const struct agent *gpu);

hsa_status_t cooperative_queue_take(struct agent *gpu, struct queue **queue);
void cooperative_queue_give_back(struct queue *queue);

#endif
