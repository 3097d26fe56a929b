/* The checks of bounds, freed memory, host pointers and uninitialised reads. For any thread. */
#ifndef SIM_CHECK_MEMORY_H
#define SIM_CHECK_MEMORY_H

#include <stdbool.h>

/* It takes the lanes that would fault out of an access, so it comes before other observers. */
extern const struct observer memory_observer;

/* Of the program's own. */
bool any_kernel_runs(void);

#endif
