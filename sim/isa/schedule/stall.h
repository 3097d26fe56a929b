/*
 * Finds a grid-wide barrier that can never be passed. Only time tells that from a long wait, so a
 * dispatch is given up once nothing on its GPU has got any further for the options' patience.
 */
#ifndef SIM_ISA_SCHEDULE_STALL_H
#define SIM_ISA_SCHEDULE_STALL_H

#include "isa/schedule/objects.h"

/* With the scheduler's lock: something has happened that may end the waits on this GPU. */
static inline void note_progress(struct isa_gpu *gpu)
{
	gpu->progress++;
}

/*
 * With the lock, for the worker that has the group: its turn has only waited. Returns the report
 * that is due, or NULL.
 */
dispatch_report *note_idle_turn(struct group *group);

#endif
