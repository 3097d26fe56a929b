/*
 * The short cut for loads and stores. If all active lanes point into LDS, or into one span
 * of memory, the wave needs one translation, and lanes that lie side by side one move. All else
 * goes lane by lane, which must give the same. For any thread.
 */
#ifndef SIM_ISA_MEMORY_WHOLE_H
#define SIM_ISA_MEMORY_WHOLE_H

#include "isa/step.h"

/* Gives a decoded instruction the short cut, if it can take it. */
void plan_whole_access(struct plan *plan);

#endif
