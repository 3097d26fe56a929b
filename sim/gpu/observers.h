/* Chooses who watches the waves of this run. Needs the driver lock. */
#ifndef SIM_GPU_OBSERVERS_H
#define SIM_GPU_OBSERVERS_H

#include "isa/dispatch.h"

/* Call when the process opens the driver, on the program's thread. Later calls do nothing. */
void observers_start(void);

/* The kernel that a launch runs, or NULL if nobody watches. */
const struct program_kernel *observed_kernel(uint64_t descriptor_address, int64_t entry_offset);

#endif
