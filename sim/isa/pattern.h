/*
 * How the lanes of an access lie to one another, wherever that is in memory. A kernel repeats a few
 * such patterns millions of times, so each is worked out once and then only recognised. A table
 * belongs to one thread.
 */
#ifndef SIM_ISA_PATTERN_H
#define SIM_ISA_PATTERN_H

#include "isa/simd.h"

#define PATTERN_SLOT_BITS 7

/* Neighbouring lanes whose bytes follow one another. */
struct lane_run {
	uint64_t distance;
	uint16_t length; /* in bytes */
	uint8_t first_lane;
};

/* Distances are from the address of the first lane, and wrap around if they are negative. */
struct pattern {
	uint64_t lanes;
	uint64_t serial; /* no other pattern of its table has had it, and it is never 0 */
	uint64_t lowest; /* the distance of the lowest byte */
	uint64_t extent; /* the bytes from that one to the highest */
	unsigned size;	 /* of each lane's bytes */
	unsigned run_count, new_run_count;
	_Alignas(64) uint64_t distances[MAX_LANES];
	uint32_t low_distances[MAX_LANES];   /* their low words */
	struct lane_run runs[MAX_LANES];     /* they cover all lanes, in their order */
	struct lane_run new_runs[MAX_LANES]; /* without lanes that only repeat their neighbours */
};

/* All zero is an empty one. */
struct pattern_table {
	uint64_t last_serial;
	struct pattern slots[1 << PATTERN_SLOT_BITS];
};

void learn_pattern(struct pattern *pattern, uint64_t serial, const uint64_t *addresses,
		   uint64_t lanes, unsigned size);

ALWAYS_INLINE bool has_distances(const struct pattern *pattern, const uint64_t *addresses,
				 uint64_t base)
{
	const uint64_t *distances = pattern->distances;
	uint64_t differences = 0;

	for (uint64_t lanes = pattern->lanes; lanes;
	     lanes >>= BATCH, addresses += BATCH, distances += BATCH) {
		if ((uint32_t)lanes == UINT32_MAX)
			for (size_t place = 0; place < LANES_IN_LOOP; place++)
				differences |= addresses[place] - base - distances[place];
		else
			for (size_t place = 0; place < LANES_IN_LOOP; place++)
				differences |= (addresses[place] - base - distances[place]) &
					       -(uint64_t)((lanes & lane_bits[place]) != 0);
	}
	return !differences;
}

/* From the low words of the distances of the second lane and the last. */
ALWAYS_INLINE unsigned slot_of_pattern(uint64_t lanes, unsigned size, uint32_t step, uint32_t reach)
{
	return hash_to_bits(lanes + ((uint64_t)reach << 8) + ((uint64_t)step << 28) + size,
			    PATTERN_SLOT_BITS);
}

ALWAYS_INLINE unsigned second_lane(uint64_t lanes)
{
	return __builtin_ctzll(lanes & (lanes - 1) ?: lanes);
}

ALWAYS_INLINE unsigned last_lane(uint64_t lanes)
{
	return MAX_LANES - 1 - __builtin_clzll(lanes);
}

/* There must be a lane. The result holds until the next call. */
ALWAYS_INLINE const struct pattern *recognise_pattern(struct pattern_table *table,
						      const uint64_t *addresses, uint64_t lanes,
						      unsigned size)
{
	const uint64_t base = addresses[__builtin_ctzll(lanes)];
	struct pattern *pattern =
		&table->slots[slot_of_pattern(lanes, size, addresses[second_lane(lanes)] - base,
					      addresses[last_lane(lanes)] - base)];

	if (UNLIKELY(pattern->lanes != lanes || pattern->size != size ||
		     !has_distances(pattern, addresses, base)))
		learn_pattern(pattern, ++table->last_serial, addresses, lanes, size);
	return pattern;
}

/* The same for a register of offsets, but it learns nothing. NULL if the pattern is not known. */
ALWAYS_INLINE const struct pattern *recall_pattern(const struct pattern_table *table,
						   const uint32_t *offsets, uint64_t lanes,
						   unsigned size)
{
	const uint32_t base = offsets[__builtin_ctzll(lanes)];
	const struct pattern *pattern = &table->slots[slot_of_pattern(
		lanes, size, offsets[second_lane(lanes)] - base, offsets[last_lane(lanes)] - base)];
	const uint64_t lowest = base + pattern->lowest;
	const uint32_t *distances = pattern->low_distances;

	/* Equal low words prove equal distances only if no offset has wrapped around. */
	if (pattern->lanes != lanes || pattern->size != size || lowest > UINT32_MAX ||
	    lowest + pattern->extent > UINT32_MAX)
		return NULL;
	if (mask_of_strays(offsets, base, distances) & lanes)
		return NULL;
	if (lanes >> BATCH &&
	    (mask_of_strays(offsets + BATCH, base, distances + BATCH) & lanes >> BATCH))
		return NULL;
	return pattern;
}

#endif
