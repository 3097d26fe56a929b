/* Each worker counts a dispatch in a tally of its own. At the end they become one profile. */
#include "counters/counters.h"
#include "counters/ledger.h"
#include "counters/statistics.h"
#include "counters/tally.h"
#include "isa/schedule/scheduler.h"
#include "program/code.h"
#include "report/report.h"

#include <stdlib.h>

struct counted_dispatch {
	struct tally *tallies[MAX_WORKERS];
	struct profile profile; /* it has no name until it is made */
};

static void *begin_counting(const struct dispatch *dispatch)
{
	if (dispatch->launch.program_kernel->is_runtimes)
		return NULL;
	return must(calloc(1, sizeof(struct counted_dispatch)));
}

/* It is NULL until the core's worker has counted something. */
ALWAYS_INLINE struct tally **slot_of_tally(const struct core *core, const struct observation *own)
{
	return &((struct counted_dispatch *)own->dispatch)->tallies[core->worker];
}

static struct tally *tally_of(const struct core *core, const struct observation *own)
{
	struct tally **tally = slot_of_tally(core, own);

	if (!*tally)
		*tally = tally_create(core->target, run_machine()->counters_page[0]);
	return *tally;
}

NEVER_INLINE void count_new_stretch(struct core *core, struct observation *own,
				    const struct code_stretch *stretch)
{
	tally_stretch(tally_of(core, own), core, stretch);
}

static void count_stretch(struct core *core, struct observation *own,
			  const struct code_stretch *stretch)
{
	struct tally *tally = *slot_of_tally(core, own);

	if (!tally || !tally_repeated_stretch(tally, stretch))
		count_new_stretch(core, own, stretch);
}

NEVER_INLINE void count_new_access(struct core *core, struct observation *own,
				   const struct memory_access *access)
{
	tally_access(tally_of(core, own), core, access);
}

static void count_lanes_access(struct core *core, struct observation *own,
			       struct memory_access *access)
{
	struct tally *tally = *slot_of_tally(core, own);

	if (!access->is_scalar && (!tally || !tally_repeated_access(tally, access)))
		count_new_access(core, own, access);
}

static struct line line_of_site(const struct program_kernel *kernel, struct site *site,
				struct passage *running)
{
	const struct place *place = place_in_kernel(kernel, site->address);
	const bool has_line = place->file && place->line;
	struct line line = { .name = has_line ? place->file : place->function,
			     .number = has_line ? place->line : 0,
			     .offset = !has_line && site->accesses ? place->offset : NO_OFFSET,
			     .counts = counts_of_site(site, running) };

	for (unsigned slot = 0; site->accesses && slot < SAMPLES; slot++) {
		line.samples[slot] = site->accesses->samples[slot];
		site->accesses->samples[slot] = NULL;
	}
	return line;
}

static void collect_lines(struct counted_dispatch *counted, const struct program_kernel *kernel)
{
	struct profile *profile = &counted->profile;
	size_t sites = 0;

	for (unsigned worker = 0; worker < MAX_WORKERS; worker++)
		sites += counted->tallies[worker] ? counted->tallies[worker]->count : 0;
	profile->lines = must(reallocarray(NULL, sites + 1, sizeof(*profile->lines)));
	for (unsigned worker = 0; worker < MAX_WORKERS; worker++) {
		struct tally *tally = counted->tallies[worker];
		struct passage running = { 0 };

		if (!tally)
			continue;
		tally_close(tally);
		for (size_t i = 0; i < tally->count; i++)
			profile->lines[profile->line_count++] =
				line_of_site(kernel, &tally->sites[i], &running);
	}
	profile_settle(profile);
}

static struct demand demand_of(const struct dispatch *dispatch)
{
	const struct kernel *kernel = &dispatch->kernel;

	return (struct demand){
		.residency = residency_of(dispatch->queue->gpu, kernel),
		.group_items =
			kernel->group_size[0] * kernel->group_size[1] * kernel->group_size[2],
		.vgprs = kernel->vgpr_count,
		.sgprs = kernel->sgpr_slots,
		.lds_bytes = kernel->asked_lds_bytes,
		.scratch_bytes = kernel->private_bytes,
	};
}

static struct profile *profile_of(struct counted_dispatch *counted, const struct dispatch *dispatch)
{
	const struct program_kernel *kernel = dispatch->launch.program_kernel;
	const struct target *target = dispatch->queue->gpu->target;
	struct profile *profile = &counted->profile;

	if (profile->name)
		return profile;
	*profile = (struct profile){ .name = kernel->name,
				     .symbol = kernel->symbol,
				     .target = target->name,
				     .wave_size = dispatch->kernel.lanes,
				     .segment_bytes = memory_system_of(target)->segment_bytes,
				     .dispatches = 1,
				     .waves = dispatch->waves_started,
				     .demand = demand_of(dispatch) };
	collect_lines(counted, kernel);
	profile->demand.cost = cost_of(&profile->total);
	return profile;
}

static void add_statistics(FILE *out, void *state, const struct dispatch *dispatch)
{
	print_profile_members(out, profile_of(state, dispatch));
}

static void end_counting(void *state, const struct dispatch *dispatch, bool finished)
{
	struct counted_dispatch *counted = state;

	if (finished && run_machine()->counters)
		ledger_enter(profile_of(counted, dispatch));
	profile_clear(&counted->profile);
	for (unsigned worker = 0; worker < MAX_WORKERS; worker++)
		tally_destroy(counted->tallies[worker]);
	free(counted);
}

const struct observer counting_observer = {
	.dispatch_begins = begin_counting,
	.add_statistics = add_statistics,
	.dispatch_ends = end_counting,
	.stretch = count_stretch,
	.access = count_lanes_access,
};
