/* The table of sites, and the counting of their accesses. */
#include "counters/tally.h"
#include "counters/operations.h"
#include "isa/memory/access.h"
#include "isa/schedule/objects.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 128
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
static struct site *probe_sites(const struct tally *tally, uint64_t address,
				const struct opcode *opcode)
{
	for (uint64_t slot = address / 4;; slot += PROBE_STEP) {
		struct site *site = &tally->sites[slot & (tally->capacity - 1)];

		if (!site->opcode || (site->address == address && site->opcode == opcode))
			return site;
	}
}

static void grow_tally(struct tally *tally)
{
	struct site *old = tally->sites;
	const size_t old_capacity = tally->capacity;

	tally->capacity *= 4;
	tally->sites = must(calloc(tally->capacity, sizeof(*old)));
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].opcode)
			*probe_sites(tally, old[i].address, old[i].opcode) = old[i];
	free(old);
}

struct site *tally_search(struct tally *tally, const struct instruction *in)
{
	if (2 * tally->count >= tally->capacity)
		grow_tally(tally);

	struct site *site = probe_sites(tally, in->address, in->opcode);

	if (!site->opcode) {
		*site = (struct site){ .address = in->address,
				       .opcode = in->opcode,
				       .second_opcode = in->second_opcode };
		tally->count++;
	}
	return site;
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
	struct site *site = tally_find(tally, access->in);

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

static void count_opcode(struct counts *counts, const struct site *site,
			 const struct opcode *opcode)
{
	const enum unit unit = unit_of(opcode->format);

	counts->units[unit] += site->executions;
	if (has_lanes(unit))
		counts->active_lanes += site->active_lanes;
	if (unit == UNIT_VECTOR_ALU)
		count_operations(counts, opcode, site->executions, site->active_lanes);
	if (unit == UNIT_SCALAR_MEMORY)
		counts->scalar_bytes += site->executions * opcode->bytes;
}

struct counts counts_of_site(const struct site *site)
{
	struct counts counts = { 0 };

	count_opcode(&counts, site, site->opcode);
	if (site->second_opcode)
		count_opcode(&counts, site, site->second_opcode);
	if (site->accesses)
		memcpy(counts.traffic, site->accesses->traffic, sizeof(counts.traffic));
	return counts;
}
