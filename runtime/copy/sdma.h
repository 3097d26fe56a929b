/*
 * A GPU's copy engines. Each GPU gets two SDMA queues on first use, so that a copy in and a copy
 * out can run at once. Any thread may call anything; a queue has its own locks.
 */
#ifndef HSALITE_RUNTIME_COPY_SDMA_H
#define HSALITE_RUNTIME_COPY_SDMA_H

#include "runtime/copy/copy.h"

enum sdma_direction {
	SDMA_IN,
	SDMA_OUT
};

/* Returns NULL if SDMA is switched off, or the driver has no queue left. */
struct sdma *sdma_for(struct agent *gpu, enum sdma_direction direction);

/* The GPU must be able to reach both sides. */
hsa_status_t sdma_copy(struct sdma *sdma, const struct copy *copy, const struct copy_order *order);

void sdma_stop(struct agent *gpu);

#endif
