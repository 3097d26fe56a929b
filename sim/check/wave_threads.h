/*
 * Kernels in which a whole wave is one thread, and its lanes are only a vector unit. GCC builds
 * OpenMP and OpenACC that way. For the thread that owns the core.
 */
#ifndef SIM_CHECK_WAVE_THREADS_H
#define SIM_CHECK_WAVE_THREADS_H

#include "isa/core.h"

/* It reads the kernel's code from its entry on, so keep the answer. */
bool are_waves_threads(struct core *core, uint64_t entry);

#endif
