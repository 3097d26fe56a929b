/* Each kind of waste is measured as the cost that would go if it were gone, so they compare. */
#include "counters/report/advice.h"

#include <inttypes.h>

#define NOTABLE_PART 5	 /* waste matters from a fifth of the steps or lanes of its kind, */
#define NOTABLE_COST 50	 /* and a fiftieth of the kernel's cost */
#define LONG_RUN 16	 /* bytes: more than any one lane moves */
#define FEW_OPERATIONS 4 /* per byte */

struct waste {
	uint64_t amount;
	uint64_t out_of;
};

struct remedy {
	struct waste (*weigh)(const struct profile *profile, const struct counts *counts);
	struct words (*advise)(const struct profile *profile, const struct line *worst);
};

static struct waste extra_steps(const struct counts *counts, enum space space)
{
	const struct traffic *traffic = &counts->traffic[space];

	return (struct waste){ cost_of_step(space) * (traffic->steps - traffic->fewest_steps),
			       cost_of_step(space) * traffic->steps };
}

static struct waste weigh_segments(const struct profile *profile, const struct counts *counts)
{
	(void)profile;
	return extra_steps(counts, SPACE_GLOBAL);
}

static struct words advise_on_segments(const struct profile *profile, const struct line *worst)
{
	const struct traffic *traffic = &worst->counts.traffic[SPACE_GLOBAL];
	const struct words fact =
		say("an access at %s touches %s segments where %s would do", line_label(worst).text,
		    ratio(traffic->steps, traffic->accesses).text,
		    ratio(traffic->fewest_steps, traffic->accesses).text);
	/* A line may also have accesses that waste nothing, so only the gaps are judged. */
	const uint64_t gaps = traffic->runs - traffic->accesses;

	if (!gaps)
		return say("Start each wave's data at a multiple of %" PRIu32 " bytes: %s.",
			   profile->segment_bytes, fact.text);
	if (!traffic->atomics && bytes_of(traffic) > 2 * LONG_RUN * traffic->runs)
		return say("Let a row of threads cover whole segments of %" PRIu32
			   " bytes, as a block that is wider in x does: %s.",
			   profile->segment_bytes, fact.text);
	return say(
		"Give neighbouring threads neighbouring addresses, through a tile in LDS if need be: %s.",
		fact.text);
}

static struct waste weigh_conflicts(const struct profile *profile, const struct counts *counts)
{
	(void)profile;
	return extra_steps(counts, SPACE_LDS);
}

static struct words advise_on_conflicts(const struct profile *profile, const struct line *worst)
{
	const struct traffic *traffic = &worst->counts.traffic[SPACE_LDS];

	(void)profile;
	return say(
		"%s: an access at %s takes %s passes where %s would do.",
		traffic->atomics
			? "Spread the atomics over more words of LDS, or sum within the wave first"
			: "Pad the rows of the shared array, or index it so that neighbouring threads use different banks",
		line_label(worst).text, ratio(traffic->steps, traffic->accesses).text,
		ratio(traffic->fewest_steps, traffic->accesses).text);
}

static struct waste weigh_idle_lanes(const struct profile *profile, const struct counts *counts)
{
	const uint64_t instructions = lane_instructions_of(counts);

	return (struct waste){ instructions - counts->active_lanes / profile->wave_size,
			       instructions };
}

static struct words advise_on_idle_lanes(const struct profile *profile, const struct line *worst)
{
	const uint32_t items = profile->demand.group_items;
	const uint64_t lanes = divide_up(items, profile->wave_size) * profile->wave_size;
	const struct waste idle = weigh_idle_lanes(profile, &profile->total);

	/* The lanes that the block never fills are most of the idle ones. */
	if (2 * (lanes - items) * idle.out_of > idle.amount * lanes)
		return say("Make the block a multiple of %" PRIu32 " threads: with %" PRIu32
			   ", only %s of the lanes work.",
			   profile->wave_size, items, active_share(profile, &profile->total).text);
	return say(
		"Let the threads of a wave take the same branches, and loop equally often: only %s of the lanes work%s%s.",
		active_share(profile, worst->number ? &worst->counts : &profile->total).text,
		worst->number ? " at " : "", worst->number ? line_label(worst).text : "");
}

static struct waste weigh_scratch(const struct profile *profile, const struct counts *counts)
{
	const uint64_t cost = cost_of_step(SPACE_SCRATCH) * counts->traffic[SPACE_SCRATCH].steps;

	(void)profile;
	return (struct waste){ cost, cost };
}

static struct words advise_on_scratch(const struct profile *profile, const struct line *worst)
{
	return say(
		"Keep variables in registers, by compiling with -O2 and indexing local arrays with constants: each thread has %" PRIu32
		" bytes of scratch memory, used most at %s.",
		profile->demand.scratch_bytes, line_label(worst).text);
}

static const struct remedy remedies[] = {
	{ weigh_segments, advise_on_segments },
	{ weigh_conflicts, advise_on_conflicts },
	{ weigh_idle_lanes, advise_on_idle_lanes },
	{ weigh_scratch, advise_on_scratch },
};

/* NULL if no waste is worth a word. */
static const struct remedy *choose_remedy(const struct profile *profile)
{
	const struct remedy *chosen = NULL;
	uint64_t most = cost_of(&profile->total) / NOTABLE_COST;

	for (const struct remedy *remedy = remedies; remedy < remedies + COUNT_OF(remedies);
	     remedy++) {
		const struct waste waste = remedy->weigh(profile, &profile->total);

		if (waste.amount > most && NOTABLE_PART * waste.amount >= waste.out_of) {
			most = waste.amount;
			chosen = remedy;
		}
	}
	return chosen;
}

static const struct line *worst_line(const struct profile *profile, const struct remedy *remedy)
{
	const struct line *worst = profile->lines;

	for (size_t i = 1; i < profile->line_count; i++)
		if (remedy->weigh(profile, &profile->lines[i].counts).amount >
		    remedy->weigh(profile, &worst->counts).amount)
			worst = &profile->lines[i];
	return worst;
}

static struct words advise_on_occupancy(const struct residency *residency)
{
	static const char *const changes[LIMITS] = {
		[LIMITED_BY_GROUP_SIZE] = "Choose another size of block, such as 256 threads",
		[LIMITED_BY_VGPRS] = "Keep fewer values alive at once, or unroll less",
		[LIMITED_BY_SGPRS] = "Keep fewer uniform values alive at once",
		[LIMITED_BY_LDS] = "Use less LDS for each thread",
	};

	return say(
		"%s: only %s of the wave slots can be filled, which leaves few waves to run while one waits for memory.",
		changes[residency->limit], percentage(residency->waves, residency->slots).text);
}

struct words advice_for(const struct profile *profile)
{
	const struct counts *total = &profile->total;
	const struct residency *residency = &profile->demand.residency;
	const struct remedy *remedy = choose_remedy(profile);
	const struct line *costliest;

	if (!costliest_lines(profile, &costliest, 1))
		return say("Launch it with a grid that is not empty: no instruction ran.");
	if (remedy)
		return remedy->advise(profile, worst_line(profile, remedy));
	if (2 * residency->waves < residency->slots)
		return advise_on_occupancy(residency);
	if (total->operations < FEW_OPERATIONS * bytes_of(&total->traffic[SPACE_GLOBAL]))
		return say(
			"Little is wasted, so move fewer bytes if you can, by reusing data or fusing kernels: there are only %s operations for each.",
			operations_per_byte(total).text);
	if (!costliest->number)
		return say("Little is wasted, so look for a way with fewer instructions.");
	return say(
		"Little is wasted, so look for a way with less work at %s, which has %s of the cost.",
		line_label(costliest).text,
		percentage(cost_of(&costliest->counts), cost_of(total)).text);
}
