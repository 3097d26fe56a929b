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
#define HALF_WAVE 32

/* Code fills long runs of slots, so a search jumps far. Being odd, it reaches every slot. */
#define PROBE_STEP 0x9e3779b1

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

/* The site, or the free slot where it belongs. */
static struct site *probe_sites(const struct tally *tally, uint64_t address)
{
	for (uint64_t slot = address / 4;; slot += PROBE_STEP) {
		struct site *site = &tally->sites[slot & (tally->capacity - 1)];

		if (site->address == address || !site->is_used)
			return site;
	}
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

void tally_stretch(struct tally *tally, struct core *core, const struct code_stretch *stretch)
{
	const unsigned lanes = __builtin_popcountll(stretch->exec);
	struct site *first = probe_sites(tally, stretch->first);
	struct site *last = probe_sites(tally, stretch->last);

	if (UNLIKELY(!first->is_used || !last->is_used || first->known_until < stretch->last)) {
		learn_stretch(tally, core, stretch);
		first = probe_sites(tally, stretch->first);
		last = probe_sites(tally, stretch->last);
	}
	first->entered.waves++;
	first->entered.lanes += lanes;
	last->left.waves++;
	last->left.lanes += lanes;
}

static bool has_distances(const struct pattern *pattern, const uint64_t *addresses, uint64_t base)
{
	uint64_t differences = 0;
	uint64_t others = pattern->lanes;

	/* Loops of a fixed length become SIMD. */
	for (unsigned first = 0; first < MAX_LANES; first += HALF_WAVE) {
		const uint64_t *half = addresses + first, *distances = pattern->distances + first;

		if (bits_at(others, first, HALF_WAVE) != UINT32_MAX)
			continue;
		for (unsigned lane = 0; lane < HALF_WAVE; lane++)
			differences |= half[lane] - base - distances[lane];
		others &= ~(low_bits(HALF_WAVE) << first);
	}
	FOR_EACH_LANE(others)
		differences |= addresses[lane] - base - pattern->distances[lane];
	return !differences;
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

static struct measure measure_or_recall(const struct tally *tally, struct site_accesses *accesses,
					const struct core *core, const struct memory_access *access)
{
	struct pattern *last = &accesses->last;
	const uint64_t base = access->addresses[__builtin_ctzll(access->lanes)];
	const uint64_t key = (base & (period_of(tally->system, access->space) - 1)) |
			     access->size << 8 | access->space << 16 | access->kind << 18 |
			     access->places->element << 20 | (uint64_t)access->places->stride << 32;
	const bool is_whole = !(access->places->clipped & access->lanes);

	if (is_whole && last->lanes == access->lanes && last->key == key &&
	    has_distances(last, access->addresses, base))
		return last->measure;
	last->lanes = is_whole ? access->lanes : 0;
	last->key = key;
	FOR_EACH_LANE(last->lanes)
		last->distances[lane] = access->addresses[lane] - base;
	last->measure = measure_access(tally->system, access, NULL);
	if (tally->keeps_samples && access->space != SPACE_SCRATCH)
		keep_if_worst(tally, accesses, core, access, last->measure);
	return last->measure;
}

void tally_access(struct tally *tally, const struct core *core, const struct memory_access *access)
{
	struct site *site = site_of(tally, access->in);

	if (UNLIKELY(!site->accesses))
		site->accesses = must(calloc(1, sizeof(*site->accesses)));

	const struct measure measure = measure_or_recall(tally, site->accesses, core, access);
	struct traffic *traffic = &site->accesses->traffic[access->space];

	traffic->accesses++;
	traffic->atomics += access->kind == ISA_ATOMIC;
	traffic->bytes_read += access->kind != ISA_WRITE ? measure.bytes : 0;
	traffic->bytes_written += access->kind != ISA_READ ? measure.bytes : 0;
	traffic->steps += measure.steps;
	traffic->fewest_steps += measure.fewest_steps;
	traffic->runs += measure.runs;
}

static int compare_sites(const void *first, const void *second)
{
	const struct site *a = first, *b = second;

	return (a->address > b->address) - (a->address < b->address);
}

void tally_close(struct tally *tally)
{
	for (size_t i = 0, kept = 0; kept < tally->count; i++)
		if (tally->sites[i].is_used)
			tally->sites[kept++] = tally->sites[i];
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
