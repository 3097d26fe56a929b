/* Cuts an access into the pieces that are marked. For the thread that owns the core. */
#ifndef SIM_CHECK_RACES_PIECES_H
#define SIM_CHECK_RACES_PIECES_H

#include "check/races/conflicts.h"
#include "isa/memory/access.h"
#include "isa/pattern.h"

/* Each lane may lie across two pages. */
struct pieces {
	unsigned count;
	struct piece items[2 * MAX_LANES];
};

/* The runs are those of a pattern, whose first lane points to `base`. */
void cut_runs(const struct lane_run *runs, unsigned count, uint64_t base, unsigned lane_bytes,
	      struct pieces *pieces);

/* Except in a store, a lane that only does what its neighbours do may be left out. */
void cut_into_pieces(const struct wave *wave, const struct memory_access *access,
		     struct pieces *pieces);

/* What a store writes, lane after lane, perhaps in `room`. NULL if that is not in registers. */
const uint8_t *stored_bytes(struct wave *wave, const struct memory_access *access,
			    uint8_t room[MAX_LANES * MAX_LANE_BYTES]);

#endif
