/* What the calls that change a live queue share. The caller holds the queue's lock. */
#ifndef HSALITE_RUNTIME_QUEUE_CONTROL_H
#define HSALITE_RUNTIME_QUEUE_CONTROL_H

#include "runtime/queue/queue.h"

/* Rescheduling a queue that has failed would let it run on. */
hsa_status_t queue_check_running(const struct queue *queue);

/* After the driver has refused to set `what`. */
hsa_status_t queue_fail_to_change(const struct queue *queue, const char *what);

#endif
