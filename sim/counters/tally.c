/* The table of sites, and the counting of their accesses. */
#include "counters/tally.h"
#include "counters/operations.h"
#include "isa/code_cache.h"
#include "isa/memory/access.h"
#include "isa/schedule/objects.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 256

struct tally *tally_create(const struct target *target, bool keeps_samples)
{
	struct tally *tally = must(malloc(sizeof(*tally)));

	*tally = (struct tally){ .sites = must(calloc(FIRST_CAPACITY, sizeof(struct site))),
				 .capacity = FIRST_CAPACITY,
				 .system = memory_system_of(target),
				 .keeps_samples = keeps_samples };
	return tally;
}

void tally_destroy(struct tally *tally)
{
	if (!tally)
		return;
	for (size_t i = 0; i < tally->capacity; i++) {
		struct site_accesses *accesses = tally->sites[i].accesses;

		for (unsigned slot = 0; accesses && slot < SAMPLES; slot++)
			free(accesses->samples[slot]);
		free(accesses);
	}
	free(tally->sites);
	free(tally);
}

static void grow_tally(struct tally *tally)
{
	struct site *old = tally->sites;
	const size_t old_capacity = tally->capacity;

	tally->capacity *= 2;
	tally->sites = must(calloc(tally->capacity, sizeof(*old)));
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].is_used)
			*probe_sites(tally, old[i].address) = old[i];
	free(old);
}

/*
 * It may move the other sites. If a debugger changes an instruction, the first one keeps its site.
 */
static struct site *site_of(struct tally *tally, const struct instruction *in)
{
	struct site *site = probe_sites(tally, in->address);

	if (LIKELY(site->is_used))
		return site;
	if (2 * ++tally->count > tally->capacity) {
		grow_tally(tally);
		site = probe_sites(tally, in->address);
	}
	*site = (struct site){ .address = in->address,
			       .opcodes = { in->opcode, in->second_opcode },
			       .is_used = true };
	return site;
}

/* The wave has just run these, so they are in the instruction cache. */
static void learn_stretch(struct tally *tally, struct core *core,
			  const struct code_stretch *stretch)
{
	for (uint64_t address = stretch->first; address <= stretch->last;) {
		const struct instruction *in = must((void *)code_cache_at(core, address));
		struct site *site = site_of(tally, in);

		if (site->known_until < stretch->last)
			site->known_until = stretch->last;
		address += in->length;
	}
}

static void tell_ends(struct tally *tally, const struct known_stretch *known)
{
	if (!known->passage.waves)
		return;
	struct site *first = probe_sites(tally, known->first);
	struct site *last = probe_sites(tally, known->last);

	first->entered.waves += known->passage.waves;
	first->entered.lanes += known->passage.lanes;
	last->left.waves += known->passage.waves;
	last->left.lanes += known->passage.lanes;
}

void tally_stretch(struct tally *tally, struct core *core, const struct code_stretch *stretch)
{
	struct known_stretch *known = slot_of_stretch(tally, stretch);
	const struct site *first = probe_sites(tally, stretch->first);

	if (!first->is_used || !probe_sites(tally, stretch->last)->is_used ||
	    first->known_until < stretch->last)
		learn_stretch(tally, core, stretch);
	tell_ends(tally, known);
	*known = (struct known_stretch){ stretch->first,
					 stretch->last,
					 { 1, __builtin_popcountll(stretch->exec) } };
}

static void keep_if_worst(const struct tally *tally, struct site_accesses *accesses,
			  const struct core *core, const struct memory_access *access,
			  struct measure measure)
{
	struct sample **kept = &accesses->samples[sample_slot(access->space, access->kind)];
	const struct group *group = group_of(core);

	if (*kept && (*kept)->measure.steps - (*kept)->measure.fewest_steps >=
			     measure.steps - measure.fewest_steps)
		return;
	if (!*kept)
		*kept = must(malloc(sizeof(**kept)));
	**kept = (struct sample){ .group_number = group->number,
				  .wave = core->wave->index,
				  .size = access->size,
				  .kind = access->kind,
				  .lanes = access->lanes };
	memcpy((*kept)->group_id, group->state.id, sizeof(group->state.id));
	FOR_EACH_LANE(access->lanes)
		(*kept)->addresses[lane] = access->addresses[lane];
	(*kept)->measure = measure_access(tally->system, access, *kept);
}

static struct known_measure measure_or_recall(struct tally *tally,
					      const struct memory_access *access)
{
	if (!access->pattern)
		return (struct known_measure){ .measure = measure_access(tally->system, access,
									 NULL) };
	const uint64_t serial = access->pattern->serial, key = key_of(tally, access);
	struct known_measure *known =
		&tally->measures[hash_to_bits(key + (serial << 8), MEASURE_SLOT_BITS)];

	if (known->serial != serial || known->key != key)
		*known = (struct known_measure){ serial, key,
						 measure_access(tally->system, access, NULL) };
	return *known;
}

static void add_repeats(struct site_accesses *accesses)
{
	const struct measure measure = accesses->latest.measure;
	const uint64_t repeats = accesses->repeats;
	struct traffic *traffic = &accesses->traffic[accesses->space];

	traffic->accesses += repeats;
	traffic->atomics += accesses->kind == ISA_ATOMIC ? repeats : 0;
	traffic->bytes_read += accesses->kind != ISA_WRITE ? repeats * measure.bytes : 0;
	traffic->bytes_written += accesses->kind != ISA_READ ? repeats * measure.bytes : 0;
	traffic->steps += repeats * measure.steps;
	traffic->fewest_steps += repeats * measure.fewest_steps;
	traffic->runs += repeats * measure.runs;
	accesses->repeats = 0;
}

void tally_access(struct tally *tally, const struct core *core, const struct memory_access *access)
{
	struct site *site = site_of(tally, access->in);

	if (!site->accesses)
		site->accesses = must(calloc(1, sizeof(*site->accesses)));

	struct site_accesses *accesses = site->accesses;

	add_repeats(accesses);
	accesses->latest = measure_or_recall(tally, access);
	accesses->repeats = 1;
	accesses->space = access->space;
	accesses->kind = access->kind;
	if (tally->keeps_samples && access->space != SPACE_SCRATCH)
		keep_if_worst(tally, accesses, core, access, accesses->latest.measure);
}

static int compare_sites(const void *first, const void *second)
{
	const struct site *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

void tally_close(struct tally *tally)
{
	for (unsigned slot = 0; slot < STRETCH_SLOTS; slot++)
		tell_ends(tally, &tally->stretches[slot]);
	for (size_t i = 0, kept = 0; kept < tally->count; i++)
		if (tally->sites[i].is_used)
			tally->sites[kept++] = tally->sites[i];
	for (size_t i = 0; i < tally->count; i++)
		if (tally->sites[i].accesses)
			add_repeats(tally->sites[i].accesses);
	tally->capacity = tally->count;
	qsort(tally->sites, tally->count, sizeof(*tally->sites), compare_sites);
}

static void count_opcode(struct counts *counts, const struct opcode *opcode, struct passage passage)
{
	const enum unit unit = unit_of(opcode->format);

	counts->units[unit] += passage.waves;
	if (has_lanes(unit))
		counts->active_lanes += passage.lanes;
	if (unit == UNIT_VECTOR_ALU)
		count_operations(counts, opcode, passage.waves, passage.lanes);
	if (unit == UNIT_SCALAR_MEMORY)
		counts->scalar_bytes += passage.waves * opcode->bytes;
}

struct counts counts_of_site(const struct site *site, struct passage *running)
{
	struct counts counts = { 0 };

	running->waves += site->entered.waves;
	running->lanes += site->entered.lanes;
	for (unsigned i = 0; i < COUNT_OF(site->opcodes) && site->opcodes[i]; i++)
		count_opcode(&counts, site->opcodes[i], *running);
	running->waves -= site->left.waves;
	running->lanes -= site->left.lanes;
	if (site->accesses)
		memcpy(counts.traffic, site->accesses->traffic, sizeof(counts.traffic));
	return counts;
}
