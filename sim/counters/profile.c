/* Sums of counts, of lines and of whole profiles. */
#include "counters/profile.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

uint64_t instructions_of(const struct counts *counts)
{
	uint64_t sum = 0;

	for (enum unit unit = 0; unit < UNITS; unit++)
		sum += counts->units[unit];
	return sum;
}

uint64_t lane_instructions_of(const struct counts *counts)
{
	uint64_t sum = 0;

	for (enum unit unit = 0; unit < UNITS; unit++)
		sum += has_lanes(unit) ? counts->units[unit] : 0;
	return sum;
}

uint64_t bytes_of(const struct traffic *traffic)
{
	return traffic->bytes_read + traffic->bytes_written;
}

uint64_t cost_of(const struct counts *counts)
{
	uint64_t cost = instructions_of(counts);

	for (enum space space = 0; space < SPACES; space++)
		cost += cost_of_step(space) * counts->traffic[space].steps;
	return cost;
}

size_t costliest_lines(const struct profile *profile, const struct line **lines, size_t room)
{
	size_t count = 0;

	for (size_t i = 0; i < profile->line_count; i++) {
		const uint64_t cost = cost_of(&profile->lines[i].counts);
		size_t rank = count;

		for (; rank && cost_of(&lines[rank - 1]->counts) < cost; rank--)
			if (rank < room)
				lines[rank] = lines[rank - 1];
		if (rank < room)
			lines[rank] = &profile->lines[i];
		count += count < room;
	}
	return count;
}

static void add_traffic(struct traffic *sum, const struct traffic *more)
{
	sum->accesses += more->accesses;
	sum->atomics += more->atomics;
	sum->bytes_read += more->bytes_read;
	sum->bytes_written += more->bytes_written;
	sum->steps += more->steps;
	sum->fewest_steps += more->fewest_steps;
	sum->runs += more->runs;
}

static void add_counts(struct counts *sum, const struct counts *more)
{
	for (enum unit unit = 0; unit < UNITS; unit++)
		sum->units[unit] += more->units[unit];
	sum->active_lanes += more->active_lanes;
	sum->operations += more->operations;
	sum->float_operations += more->float_operations;
	sum->scalar_bytes += more->scalar_bytes;
	for (enum space space = 0; space < SPACES; space++)
		add_traffic(&sum->traffic[space], &more->traffic[space]);
}

/* Among equals the earliest wave wins, so the picture does not depend on which thread ran it. */
static bool is_worse(const struct sample *a, const struct sample *b)
{
	const uint32_t wasted_by_a = a->measure.steps - a->measure.fewest_steps;
	const uint32_t wasted_by_b = b->measure.steps - b->measure.fewest_steps;

	if (wasted_by_a != wasted_by_b)
		return wasted_by_a > wasted_by_b;
	if (a->group_number != b->group_number)
		return a->group_number < b->group_number;
	return a->wave < b->wave;
}

static void absorb_line(struct line *line, struct line *other)
{
	add_counts(&line->counts, &other->counts);
	for (unsigned i = 0; i < SAMPLES; i++) {
		if (other->samples[i] &&
		    (!line->samples[i] || is_worse(other->samples[i], line->samples[i]))) {
			free(line->samples[i]);
			line->samples[i] = other->samples[i];
		} else {
			free(other->samples[i]);
		}
	}
}

static int compare_lines(const void *first, const void *second)
{
	const struct line *a = first, *b = second;
	const int by_name = a->name == b->name ? 0 : strcmp(a->name, b->name);

	if (by_name)
		return by_name;
	return a->number != b->number ? COMPARE(a->number, b->number)
				      : COMPARE(a->offset, b->offset);
}

void profile_settle(struct profile *profile)
{
	struct line *lines = profile->lines;
	size_t kept = 0;

	if (lines)
		qsort(lines, profile->line_count, sizeof(*lines), compare_lines);
	profile->total = (struct counts){ 0 };
	for (size_t i = 0; lines && i < profile->line_count; i++) {
		add_counts(&profile->total, &lines[i].counts);
		if (kept && compare_lines(&lines[kept - 1], &lines[i]) == 0)
			absorb_line(&lines[kept - 1], &lines[i]);
		else
			lines[kept++] = lines[i];
	}
	profile->line_count = kept;
}

int profile_compare(const struct profile *a, const struct profile *b)
{
	int order = strcmp(a->symbol, b->symbol);

	if (!order)
		order = strcmp(a->target, b->target);
	return order ? order : COMPARE(a->wave_size, b->wave_size);
}

bool profile_absorb(struct profile *profile, struct profile *other)
{
	if (other->line_count) {
		struct line *lines = reallocarray(
			profile->lines, profile->line_count + other->line_count, sizeof(*lines));

		if (!lines)
			return false;
		memcpy(lines + profile->line_count, other->lines,
		       other->line_count * sizeof(*lines));
		profile->lines = lines;
		profile->line_count += other->line_count;
		other->line_count = 0;
		profile_settle(profile);
	}
	profile->dispatches += other->dispatches;
	profile->waves += other->waves;
	if (other->demand.cost > profile->demand.cost)
		profile->demand = other->demand;
	profile_clear(other);
	return true;
}

void profile_clear(struct profile *profile)
{
	for (size_t i = 0; i < profile->line_count; i++)
		for (unsigned slot = 0; slot < SAMPLES; slot++)
			free(profile->lines[i].samples[slot]);
	free(profile->lines);
	profile->lines = NULL;
	profile->line_count = 0;
}
