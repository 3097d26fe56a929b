/* Keeps each wave's list of outstanding loads. */
#include "isa/check/waitcnt.h"
#include "isa/check/report.h"

#include <inttypes.h>
#include <string.h>

void expect_result(struct wave *wave, const struct instruction *in, struct register_use registers,
		   enum counter counter, bool out_of_order)
{
	struct pending_loads *pending = &wave->pending;

	if (registers.first == REG_DISCARD)
		return;
	/* Hardware would have stalled until the oldest was back. */
	if (pending->count == MAX_PENDING_LOADS)
		memmove(pending->loads, pending->loads + 1,
			--pending->count * sizeof(*pending->loads));
	pending->loads[pending->count++] =
		(struct pending_load){ .address = in->address,
				       .ticket = pending->issued[counter],
				       .first = registers.first,
				       .count = registers.count,
				       .counter = counter,
				       .spared = registers.spared,
				       .is_flat = in->opcode->format == FLAT,
				       .out_of_order = out_of_order };
	pending->summary |= register_summary(registers.first, registers.count);
}

void wait_for_loads(struct wave *wave, enum counter counter, uint32_t allowed)
{
	struct pending_loads *pending = &wave->pending;
	uint64_t summary = 0;
	unsigned kept = 0;

	for (unsigned i = 0; i < pending->count; i++) {
		const struct pending_load *load = &pending->loads[i];
		const uint32_t younger =
			load->out_of_order ? 0 : pending->issued[load->counter] - load->ticket;

		if (load->counter == counter && younger >= allowed)
			continue;
		summary |= register_summary(load->first, load->count);
		pending->loads[kept++] = *load;
	}
	pending->count = kept;
	pending->summary = summary;
}

static void report(struct core *core, const struct instruction *in, const struct register_use *use,
		   const struct pending_load *load)
{
	static const char *const waits[2][COUNTERS] = {
		{ "s_waitcnt vmcnt(", "s_waitcnt lgkmcnt(" },
		{ "s_wait_loadcnt ", "s_wait_dscnt ", "s_wait_kmcnt " }
	};
	const bool is_split = core->target->family->has_split_counters;
	const unsigned reg = use->first > load->first ? use->first : load->first;
	const uint32_t younger = core->wave->pending.issued[load->counter] - load->ticket;

	break_named_rule(core, in, ISA_RULE_WAITCNT,
			 "it %s %s before any %s has covered the load at 0x%" PRIx64
			 ". Hardware would %s, now and then. Put %s%u%s before it",
			 use->written ? "writes" : "reads", register_name(reg).text,
			 is_split ? "wait" : "s_waitcnt", load->address,
			 use->written ? "let the load overwrite the result" : "give the old value",
			 waits[is_split][load->counter], load->out_of_order ? 0 : younger,
			 is_split ? "" : ")");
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

void check_pending_loads(struct core *core, const struct instruction *in)
{
	const struct pending_loads *pending = &core->wave->pending;

	for (const struct pending_load *load = pending->loads;
	     load < pending->loads + pending->count; load++) {
		for (const struct register_use *use = in->uses; use < in->uses + in->use_count;
		     use++) {
			if (!shares_a_register(use, load))
				continue;
			if (touches(use, load))
				report(core, in, use, load);
			else if (use->written && load->is_flat &&
				 core->target->family->has_d16_hazard)
				report_d16_hazard(core, in, load);
			if (core->stop)
				return;
		}
	}
}
