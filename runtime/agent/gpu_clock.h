/* Turns a GPU's ticks into the system clock. Any thread may call anything. */
#ifndef HSALITE_RUNTIME_AGENT_GPU_CLOCK_H
#define HSALITE_RUNTIME_AGENT_GPU_CLOCK_H

#include "runtime/agent/agent.h"

/* Call it before the work that is to be timed, so that no conversion has to wait. */
hsa_status_t gpu_clock_start(const struct agent *gpu);

/* Both ends use the same line, so that a duration is never negative. */
hsa_status_t gpu_clock_convert(const struct agent *gpu, uint64_t *start, uint64_t *end);

void gpu_clocks_forget(void);

#endif
