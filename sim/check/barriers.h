/* Finds divergent barriers: those that some of a group's work-items skip, and then work on. */
#ifndef SIM_CHECK_BARRIERS_H
#define SIM_CHECK_BARRIERS_H

#include "isa/observer.h"

/* Call once, before the first dispatch. */
const struct observer *barrier_observer(void);

#endif
