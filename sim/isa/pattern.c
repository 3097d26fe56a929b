/* Works out what observers want to know of a pattern: its extent and its runs. */
#include "isa/pattern.h"

static void find_extent(struct pattern *pattern)
{
	int64_t lowest = 0, highest = 0;

	for (unsigned lane = 0; lane < MAX_LANES; lane++) {
		const int64_t distance = (int64_t)pattern->distances[lane];

		lowest = distance < lowest ? distance : lowest;
		highest = distance > highest ? distance : highest;
	}
	pattern->lowest = (uint64_t)lowest;
	pattern->extent =
		smaller_of((uint64_t)highest - (uint64_t)lowest, INT64_MAX) + pattern->size;
}

static void find_runs(struct pattern *pattern)
{
	struct lane_run *run = NULL;

	pattern->run_count = 0;
	FOR_EACH_LANE(pattern->lanes) {
		const uint64_t distance = pattern->distances[lane];

		if (!run || !bit_at(pattern->lanes, lane - 1) ||
		    distance != run->distance + run->length) {
			run = &pattern->runs[pattern->run_count++];
			*run = (struct lane_run){ .distance = distance, .first_lane = lane };
		}
		run->length += pattern->size;
	}
}

/* Such as a lane of a broadcast, or a row of a tile that several rows of lanes read. */
static bool repeats_end_of(const struct lane_run *run, const struct lane_run *earlier,
			   unsigned size)
{
	return (run->length == size || run->length == earlier->length) &&
	       run->distance + run->length == earlier->distance + earlier->length;
}

/* A run's first lane may repeat the last of the run before, and the rest still be new. */
static void find_new_runs(struct pattern *pattern)
{
	struct lane_run *last = NULL;

	pattern->new_run_count = 0;
	for (unsigned i = 0; i < pattern->run_count; i++) {
		struct lane_run run = pattern->runs[i];

		if (last && repeats_end_of(&run, last, pattern->size))
			continue;
		if (last && run.distance + pattern->size == last->distance + last->length) {
			run.distance += pattern->size;
			run.length -= pattern->size;
			run.first_lane++;
		}
		last = &pattern->new_runs[pattern->new_run_count++];
		*last = run;
	}
}

void learn_pattern(struct pattern *pattern, uint64_t serial, const uint64_t *addresses,
		   uint64_t lanes, unsigned size)
{
	const uint64_t base = addresses[__builtin_ctzll(lanes)];

	pattern->lanes = lanes;
	pattern->size = size;
	pattern->serial = serial;
	memset(pattern->distances, 0, sizeof(pattern->distances));
	FOR_EACH_LANE(lanes)
		pattern->distances[lane] = addresses[lane] - base;
	for (unsigned lane = 0; lane < MAX_LANES; lane++)
		pattern->low_distances[lane] = (uint32_t)pattern->distances[lane];
	find_extent(pattern);
	find_runs(pattern);
	find_new_runs(pattern);
}
