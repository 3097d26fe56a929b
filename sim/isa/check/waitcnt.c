/* Keeps each wave's list of outstanding loads. */
#include "isa/check/waitcnt.h"
#include "isa/check/report.h"

#include <inttypes.h>
#include <string.h>

/* With so many outstanding, hardware would have stalled until the oldest was back. */
void make_room_for_load(struct pending_loads *pending, enum counter counter)
{
	struct load_queue *queue = &pending->queues[counter];
	struct pending_load *loads = pending->loads[counter];
	const unsigned gone = queue->oldest ? queue->oldest : 1;

	queue->oldest = 0;
	queue->end -= gone;
	memmove(loads, loads + gone, queue->end * sizeof(*loads));
}

void retire_loads(struct pending_loads *pending, enum counter counter, uint32_t allowed)
{
	struct load_queue *queue = &pending->queues[counter];
	const struct pending_load *loads = pending->loads[counter];
	register_set summary = 0;
	unsigned oldest = queue->end;

	while (oldest > queue->oldest && queue->issued - loads[oldest - 1].ticket < allowed)
		summary |= loads[--oldest].summary;
	queue->summary = summary;
	queue->oldest = oldest;
	if (!summary)
		empty_load_queue(queue);
}

static void report(struct core *core, const struct instruction *in, const struct register_use *use,
		   const struct pending_load *load, enum counter queue)
{
	static const char *const waits[2][COUNTERS] = {
		{ "s_waitcnt vmcnt(", "s_waitcnt lgkmcnt(" },
		{ "s_wait_loadcnt ", "s_wait_dscnt ", "s_wait_kmcnt " }
	};
	const bool is_split = core->target->family->has_split_counters;
	const unsigned reg = use->first > load->first ? use->first : load->first;
	const struct pending_loads *pending = &core->wave->pending;
	const enum counter counter = queue == COUNTER_KM ? pending->scalar_counter : queue;
	const uint32_t younger =
		queue == COUNTER_KM ? 0 : pending->queues[queue].issued - load->ticket;

	break_named_rule(core, in, ISA_RULE_WAITCNT,
			 "it %s %s before any %s has covered the load at 0x%" PRIx64
			 ". Hardware would %s, now and then. Put %s%u%s before it",
			 use->written ? "writes" : "reads", register_name(reg).text,
			 is_split ? "wait" : "s_waitcnt", load->address,
			 use->written ? "let the load overwrite the result" : "give the old value",
			 waits[is_split][counter], younger, is_split ? "" : ")");
}

/* Registers as a run of halves, of which a spared one can only be the first or the last. */
struct halves {
	unsigned first, end;
};

static struct halves halves_of(unsigned first, unsigned count, enum spared_half spared)
{
	return (struct halves){ 2 * first + (spared == SPARES_LOW),
				2 * (first + count) - (spared == SPARES_HIGH) };
}

static bool touches(const struct register_use *use, const struct pending_load *load)
{
	const struct halves used = halves_of(use->first, use->count, use->spared);
	const struct halves loaded = halves_of(load->first, load->count, load->spared);

	return used.first < loaded.end && loaded.first < used.end;
}

/*
 * Since its pull request 157795 LLVM waits here, for any kind of load. Optimised libraries that
 * clang 21 built do not, and are in use. So only flat loads count, which is what that clang makes
 * at -O0.
 */
static void report_d16_hazard(struct core *core, const struct instruction *in,
			      const struct pending_load *load)
{
	break_named_rule(
		core, in, ISA_RULE_D16_HAZARD,
		"it writes one half of %s while the flat load at 0x%" PRIx64
		" is on its way to the other. Hardware may lose one of the two. clang 21 has this fault: "
		"compile with -Xclang -target-feature -Xclang -real-true16, or with clang 22",
		register_name(load->first + load->count - 1).text, load->address);
}

static bool shares_a_register(const struct register_use *use, const struct pending_load *load)
{
	return use->first < load->first + load->count && load->first < use->first + use->count;
}

static void check_load(struct core *core, const struct instruction *in,
		       const struct pending_load *load, enum counter queue)
{
	for (const struct register_use *use = in->uses;
	     use < in->uses + in->use_count && !core->stop; use++) {
		if (!shares_a_register(use, load))
			continue;
		if (touches(use, load))
			report(core, in, use, load, queue);
		else if (use->written && load->is_flat && core->target->family->has_d16_hazard)
			report_d16_hazard(core, in, load);
	}
}

void check_pending_loads(struct core *core, const struct instruction *in)
{
	const struct pending_loads *pending = &core->wave->pending;

	for (enum counter counter = 0; counter < COUNTERS; counter++) {
		const struct load_queue *queue = &pending->queues[counter];

		if (!(queue->summary & in->use_summary))
			continue;
		for (unsigned i = queue->oldest; i < queue->end; i++)
			if (pending->loads[counter][i].summary & in->use_summary)
				check_load(core, in, &pending->loads[counter][i], counter);
	}
}
