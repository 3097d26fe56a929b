/*
 * Which work-group starts next. Workers that took turns at short groups would fight over the
 * counter, and over the lines of memory that neighbouring groups share. So a resident group may
 * *claim* the next few numbers for its successors. While no worker has it, any new group may take
 * that claim over, so that a group which waits keeps no other from starting.
 */
#ifndef SIM_ISA_SCHEDULE_CLAIMS_H
#define SIM_ISA_SCHEDULE_CLAIMS_H

#include "isa/schedule/objects.h"

/* These two are for the worker that has the group. */

static inline bool has_claim(const struct group *group)
{
	return group->claim.next < group->claim.end;
}

/*
 * Gives the group its next number. `finished` is how many have ended in this slice. False if none
 * is left, or if an earlier claim is on offer.
 */
bool take_number(struct group *group, uint64_t finished);

/* The others need the scheduler's lock. */

bool has_unstarted_groups(const struct dispatch *dispatch);

/* For a group that a worker gives back, and one that a worker takes. */
void offer_claim(struct group *group);
void withdraw_offer(struct group *group);

/* For a new group. */
void take_over_claim(struct group *group);

#endif
