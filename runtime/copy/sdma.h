/*
 * A GPU's copy engines. It has a route in, a route out, and one for each of its xGMI engines, so
 * that all of these can run at once. Any thread may call sdma_copy(), under any lock above
 * LOCK_LANE.
 */
#ifndef HSALITE_RUNTIME_COPY_SDMA_H
#define HSALITE_RUNTIME_COPY_SDMA_H

#include "runtime/copy/lane.h"

enum lane_answer sdma_copy(struct async_copy *async);

void sdma_stop(struct agent *gpu);

#endif
