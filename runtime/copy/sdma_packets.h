/* Writes the packets of a copy into an SDMA ring. The caller holds the lane's lock. */
#ifndef HSALITE_RUNTIME_COPY_SDMA_PACKETS_H
#define HSALITE_RUNTIME_COPY_SDMA_PACKETS_H

#include "runtime/copy/lane.h"
#include "runtime/copy/sdma_ring.h"

/* The lane has added the copy. The GPU must be able to reach both sides. */
void sdma_write_copy(struct sdma_ring *ring, const struct lane *lane,
		     const struct async_copy *async);

#endif
