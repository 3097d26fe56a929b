/*
 * Faults that cost the process a whole GPU: a wild memory access, and a reset. After either, no
 * queue of this process runs on that GPU again. The service thread records them, and the program's
 * system event handlers hear of them on the callback thread. Any thread may ask.
 */
#ifndef HSALITE_RUNTIME_QUEUE_FAULT_H
#define HSALITE_RUNTIME_QUEUE_FAULT_H

#include "runtime/agent/agent.h"

struct queue;

/* Both under LOCK_RUNTIME. */
void faults_start(void);
void faults_stop(void);

/* How the GPU was lost since hsa_init, or NULL. */
const struct failure *fault_of(const struct agent *gpu);

/* Fails if the GPU is lost, also from before the last hsa_shut_down. */
hsa_status_t fault_check(const struct agent *gpu);

/*
 * For a launcher's queue whose kernels have completed. If the driver has a memory fault of that GPU
 * which the service thread has not got to yet, this waits until the queue has failed.
 */
void fault_catch_up(const struct queue *queue);

/* Counts the GPU's open hsalite_gpu objects, whose waits report a fault without any handler. */
void fault_count_launchers(const struct agent *gpu, int change);

/* The library's only abort: the program would otherwise wait for ever for work that has died. */
__attribute__((noreturn)) void fault_abort(void);

#endif
