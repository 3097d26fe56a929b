/* What one access costs on a target, by its lanes' addresses alone. For any thread. */
#ifndef SIM_COUNTERS_MEASURE_H
#define SIM_COUNTERS_MEASURE_H

#include "counters/profile.h"

struct memory_system {
	unsigned instruction_sets;
	uint8_t segment_bytes; /* a line of the first vector cache */
	uint8_t banks;	       /* of LDS, as one wave sees them. Each is a word wide */
	/*
	 * LDS serves a wave in phases, each with as many lanes as could fill the banks. They are
	 * neighbours, but for these: the phases of 32 lanes that read more than 8 bytes each.
	 */
	uint32_t wide_read_phases[4];
};

const struct memory_system *memory_system_of(const struct target *target);

/*
 * The result stays the same if all addresses move by a multiple of period_of. With a sample, it
 * also fills in that sample's banks, phase and depths.
 */
struct measure measure_access(const struct memory_system *system,
			      const struct memory_access *access, struct sample *sample);

/* A power of two. */
static inline unsigned period_of(const struct memory_system *system, enum space space)
{
	return space == SPACE_LDS ? 4 : system->segment_bytes;
}

#endif
