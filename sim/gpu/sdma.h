/*
 * The copy engines' packet processor. Only the scheduler's thread runs it, under the driver lock.
 */
#ifndef SIM_GPU_SDMA_H
#define SIM_GPU_SDMA_H

#include "gpu/scheduler.h"

/* Freed with free(). */
struct sdma *sdma_create(void);
enum turn sdma_turn(struct queue *queue);

#endif
