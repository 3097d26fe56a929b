/* A resident work-group: its memory, its wave slots, and whose turn it is among its waves. */
#ifndef SIM_ISA_SCHEDULE_GROUP_H
#define SIM_ISA_SCHEDULE_GROUP_H

#include "isa/schedule/objects.h"

/* These three need the scheduler's lock. Admission gives NULL if the host is out of memory. */
bool has_room_for_group(const struct dispatch *dispatch);
struct group *admit_group(struct dispatch *dispatch);
void release_group(struct group *group);

/* After a fork: leaves the spare waves to the parent, which may have been changing their list. */
void forget_spare_waves(void);

enum progress {
	GROUP_BUSY,
	GROUP_SLEEPING, /* every wave that could run is waiting in s_sleep, or for GWS */
	GROUP_STUCK,	/* the waves that are left are halted, or wait for one that is */
	GROUP_FINISHED
};

/* Gives the waves turns until about `budget` instructions have run. For the worker that has it. */
enum progress run_group(struct core *core, struct group *group, uint32_t budget);

/* Whether nothing but a GWS barrier's release can move any of its waves. Likewise. */
bool is_held_by_gws_barrier(const struct group *group);

#endif
