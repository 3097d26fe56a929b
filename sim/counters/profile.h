/*
 * What a kernel has cost, line by line. The preloaded library fills these in, and the command adds
 * up those of all processes. A profile owns its lines and samples, but none of its texts. It
 * belongs to one thread at a time.
 */
#ifndef SIM_COUNTERS_PROFILE_H
#define SIM_COUNTERS_PROFILE_H

#include "isa/observer.h"
#include "isa/schedule/residency.h"
#include "isa/units.h"

#define SPACES (SPACE_SCRATCH + 1)
#define MAX_BANKS 64

/* A step is a segment of memory that an access touches, or a pass over the banks of LDS. */
struct traffic {
	uint64_t accesses; /* one is all that a wave's lanes do at once */
	uint64_t atomics;  /* of those */
	uint64_t bytes_read;
	uint64_t bytes_written;
	uint64_t steps;
	uint64_t fewest_steps;
	uint64_t runs; /* stretches of lanes with no gap between their addresses; not in LDS */
};

struct counts {
	uint64_t units[UNITS]; /* instructions, once for each wave. A VOPD pair is two */
	uint64_t active_lanes; /* summed over the instructions that have lanes */
	uint64_t operations;
	uint64_t float_operations; /* of those */
	uint64_t scalar_bytes;
	struct traffic traffic[SPACES];
};

/* What one access costs. */
struct measure {
	uint32_t steps;
	uint32_t fewest_steps;
	uint32_t runs;
	uint32_t bytes;
};

/* One wave's access, kept for a picture. */
struct sample {
	struct measure measure;
	uint64_t group_number;
	uint32_t group_id[3];
	uint8_t wave;
	uint8_t size;
	uint8_t kind;  /* enum isa_access */
	uint8_t banks; /* 0 in global memory */
	uint64_t lanes;
	uint64_t addresses[MAX_LANES];
	uint64_t phase; /* of the lanes that LDS serves together, those that take longest */
	uint8_t depths[MAX_BANKS]; /* the passes that they need of each bank */
};

/* A line keeps its worst load and its worst store, in global memory and in LDS. */
#define SAMPLES 4

static inline unsigned sample_slot(enum space space, enum isa_access kind)
{
	return 2 * (space == SPACE_LDS) + (kind != ISA_READ);
}

/* Code without a source line is known by its function, and an access also by its offset there. */
#define NO_OFFSET UINT64_MAX

struct line {
	const char *name; /* the file, or without a number the function */
	uint32_t number;
	uint64_t offset;
	struct counts counts;
	struct sample *samples[SAMPLES];
};

/* What a dispatch asks of a compute unit. */
struct demand {
	struct residency residency;
	uint32_t group_items;
	uint32_t vgprs;
	uint32_t sgprs;
	uint32_t lds_bytes;
	uint32_t scratch_bytes; /* for each work-item */
	uint64_t cost;		/* of that dispatch */
};

struct profile {
	const char *name;
	const char *symbol;
	const char *target;
	uint32_t wave_size;
	uint32_t segment_bytes;
	uint64_t dispatches;
	uint64_t waves;
	struct demand demand; /* of the costliest dispatch */
	struct counts total;
	size_t line_count;
	struct line *lines; /* by name, number and offset */
};

uint64_t instructions_of(const struct counts *counts);
uint64_t lane_instructions_of(const struct counts *counts);
uint64_t bytes_of(const struct traffic *traffic);

/*
 * Cost only ranks kernels, lines and kinds of waste, and is no time. An instruction and a pass are
 * one each. A segment is more, as it comes from outside the compute unit; the four is a convention.
 */
static inline unsigned cost_of_step(enum space space)
{
	return space == SPACE_LDS ? 1 : 4;
}

uint64_t cost_of(const struct counts *counts);

/* Fills in at most `room` lines, the costliest first, and returns how many. */
size_t costliest_lines(const struct profile *profile, const struct line **lines, size_t room);

/* Sorts the lines, makes one of those that are the same place, and sums them up. */
void profile_settle(struct profile *profile);

/* The same kernel, on the same target and with the same wave size, compares as 0. */
int profile_compare(const struct profile *a, const struct profile *b);

/* Moves all of a kernel's second profile into its first. False without memory. */
bool profile_absorb(struct profile *profile, struct profile *other);

/* Frees the lines. */
void profile_clear(struct profile *profile);

#endif
