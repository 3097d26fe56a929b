/*
 * A race reads the same whichever side ran first: the one that takes data comes before the other.
 */
#include "check/races/reports.h"
#include "check/findings.h"
#include "report/report.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

struct race {
	struct mark first, second;
	uint64_t address;
	uint64_t count;
	bool in_lds;
};

enum distance {
	BETWEEN_LANES,
	BETWEEN_WAVES,
	BETWEEN_GROUPS
};

static const struct {
	const char *verb, *label;
	unsigned rank; /* the lower one is the subject */
} deeds[] = {
	[DEED_READ] = { "reads", "read by", 0 },
	[DEED_UPDATE] = { "atomically changes", "changed atomically by", 1 },
	[DEED_SIGNAL] = { "writes", "written by", 2 },
	[DEED_WRITE] = { "writes", "written by", 2 },
};

static const struct {
	const char *rival, *circumstance, *advice;
} distances[] = {
	[BETWEEN_LANES] = { "another thread of its wave", "at the same moment",
			    "Only one of the values is kept. Use an atomic, let one thread write, or give each an element of its own." },
	[BETWEEN_WAVES] = { "another wave of its block", "with no barrier between",
			    "Put a barrier (__syncthreads) between the two, or use atomics for both." },
	[BETWEEN_GROUPS] = { "another block", "before or afterwards",
			     "Blocks run in any order, and no barrier joins them. Use atomics for both, or two launches. Data that is handed over by a flag needs __threadfence on both sides." },
};

static struct site site_of_mark(const struct race_reports *reports, const struct mark *mark,
				uint64_t address)
{
	const struct kernel *kernel = &reports->dispatch->kernel;
	const unsigned wave = mark->wave % reports->stride - 1;
	uint64_t group = mark->wave / reports->stride;
	struct site site = { .kernel = reports->dispatch->launch.program_kernel,
			     .address = kernel->entry + mark->code };

	for (unsigned i = 0; i < 3; i++) {
		site.block[i] = group % kernel->groups[i];
		group /= kernel->groups[i];
	}
	item_id_in(kernel, site.block, wave * kernel->lanes + lane_of_mark(mark, address),
		   site.thread);
	return site;
}

static enum distance distance_of(const struct race_reports *reports, const struct race *race)
{
	if (race->first.wave == race->second.wave)
		return BETWEEN_LANES;
	return race->first.wave / reports->stride == race->second.wave / reports->stride
		       ? BETWEEN_WAVES
		       : BETWEEN_GROUPS;
}

/* The core is that of the later access, or NULL if the race was held back. */
static void report_race(const struct race_reports *reports, const struct race *race,
			const struct core *core)
{
	const enum distance distance = distance_of(reports, race);
	const struct site other = site_of_mark(reports, &race->second, race->address);
	char memory[48] = "memory";

	if (race->in_lds)
		snprintf(memory, sizeof(memory), "byte %" PRIu64 " of shared memory",
			 race->address);
	report_finding(
		&(struct finding){ .kind = race->in_lds ? FINDING_LDS_RACE : FINDING_RACE,
				   .site = site_of_mark(reports, &race->first, race->address),
				   .other = &other,
				   .other_label = deeds[race->second.deed].label,
				   .address = race->in_lds ? 0 : race->address,
				   .count = race->count,
				   .advice = distances[distance].advice,
				   .core = core,
				   .wave = core ? core->wave : NULL },
		"%s %s that %s %s %s", deeds[race->first.deed].verb, memory,
		distances[distance].rival, deeds[race->second.deed].verb,
		distances[distance].circumstance);
}

static int compare_codes(const void *first, const void *second)
{
	return ((intptr_t)first > (intptr_t)second) - ((intptr_t)first < (intptr_t)second);
}

static void *key_of_code(int32_t code)
{
	return (void *)(intptr_t)code;
}

static int compare_races(const void *first, const void *second)
{
	const struct race *a = first, *b = second;

	return compare_codes(key_of_code(a->first.code), key_of_code(b->first.code))
		       ?: compare_codes(key_of_code(a->second.code), key_of_code(b->second.code));
}

static void hold_back(struct race_reports *reports, const struct race *race)
{
	pthread_mutex_lock(&reports->lock);

	struct race **known = tfind(race, &reports->held, compare_races);

	if (known) {
		(*known)->count += race->count;
	} else {
		struct race *copy = must(malloc(sizeof(*copy)));

		*copy = *race;
		must(tsearch(copy, &reports->held, compare_races));
	}
	pthread_mutex_unlock(&reports->lock);
}

static bool comes_first(const struct mark *a, const struct mark *b)
{
	if (deeds[a->deed].rank != deeds[b->deed].rank)
		return deeds[a->deed].rank < deeds[b->deed].rank;
	return a->code != b->code ? a->code > b->code : a->wave >= b->wave;
}

void report_conflict(struct race_reports *reports, const struct core *core,
		     const struct conflict *conflict, bool in_lds)
{
	const bool is_own_first = comes_first(&conflict->own, &conflict->rival);
	const struct race race = { .first = is_own_first ? conflict->own : conflict->rival,
				   .second = is_own_first ? conflict->rival : conflict->own,
				   .address = conflict->address,
				   .count = __builtin_popcountll(conflict->lanes),
				   .in_lds = in_lds };

	if (race.first.deed == DEED_READ && race.second.deed != DEED_WRITE)
		hold_back(reports, &race);
	else
		report_race(reports, &race, core);
}

void note_guess(struct race_reports *reports, int32_t code)
{
	pthread_mutex_lock(&reports->lock);
	must(tsearch(key_of_code(code), &reports->guesses, compare_codes));
	pthread_mutex_unlock(&reports->lock);
}

void reports_begin(struct race_reports *reports, const struct dispatch *dispatch, uint32_t stride)
{
	*reports = (struct race_reports){ .dispatch = dispatch,
					  .stride = stride,
					  .lock = PTHREAD_MUTEX_INITIALIZER };
}

static void release_race(const void *node, VISIT visit, void *context)
{
	struct race_reports *reports = context;
	const struct race *race = *(const struct race *const *)node;

	if ((visit == postorder || visit == leaf) &&
	    !tfind(key_of_code(race->first.code), &reports->guesses, compare_codes))
		report_race(reports, race, NULL);
}

static void keep_key(void *key)
{
	(void)key;
}

void reports_end(struct race_reports *reports)
{
	twalk_r(reports->held, release_race, reports);
	tdestroy(reports->held, free);
	tdestroy(reports->guesses, keep_key);
}

void report_unchecked(const struct dispatch *dispatch, const char *reason)
{
	report_finding(&(struct finding){ .kind = FINDING_RACES_UNCHECKED,
					  .site = { .kernel = dispatch->launch.program_kernel,
						    .address = dispatch->kernel.entry,
						    .lacks_thread = true } },
		       "%s", reason);
}
