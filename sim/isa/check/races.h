/*
 * Finds LDS races: two waves of a group touch one byte with no barrier between, and not both only
 * read, nor both use atomics. The thread that runs the group owns its history.
 */
#ifndef SIM_ISA_CHECK_RACES_H
#define SIM_ISA_CHECK_RACES_H

#include "isa/core.h"

/* For one byte of LDS: the waves that have touched it since a barrier, by kind of access. */
struct lds_history {
	uint32_t barriers; /* the group's count, when the masks were begun */
	uint32_t waves[ISA_EXECUTE];
};

/* Records an access by the core's wave, or breaks the rule. */
void check_lds_access(struct core *core, const struct instruction *in, uint64_t address,
		      unsigned size, enum isa_access access);

#endif
