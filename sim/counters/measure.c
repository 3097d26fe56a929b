/* Segments of memory, and passes over the banks of LDS. */
#include "counters/measure.h"
#include "isa/memory/access.h"

#include <string.h>

#define WORD 4
#define MAX_PIECES (MAX_LANES * (MAX_LANE_BYTES / WORD + 1)) /* of a swizzled access */
#define SLOT_BITS 9

/*
 * Line sizes are from Linux's kfd_crat.c, and for gfx942 and gfx950 from the kernel optimization
 * guide in nod-ai/amd-shark-ai. Banks and phases are those that AMD measured for reads on gfx942,
 * gfx950, gfx1100 and gfx1201 (the same repository, docs/empirical-lds/lds_summary.md). Older GPUs
 * are taken to be like the next of those.
 */
#define CROSSED_PHASES { 0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000 }

static const struct memory_system systems[] = {
	{ UNTIL_90A, 64, 32, CROSSED_PHASES },
	{ GFX950, 128, 64, { 0x0ff0f00f, 0xf00f0ff0 } },
	{ GFX942 | GFX103 | GFX11, 128, 32, CROSSED_PHASES },
	{ GFX12, 128, 32, { 0x000000ff, 0x0000ff00, 0x00ff0000, 0xff000000 } },
};

/* A newer target counts as the newest here, until it has a row. */
const struct memory_system *memory_system_of(const struct target *target)
{
	size_t i = 0;

	while (i + 1 < COUNT_OF(systems) &&
	       !(systems[i].instruction_sets & target->instruction_set))
		i++;
	return &systems[i];
}

struct segment {
	uint64_t number;
	unsigned __int128 used; /* a bit for each byte */
};

struct segment_set {
	unsigned count;
	uint16_t slots[1 << SLOT_BITS]; /* a hash table of indexes, counted from 1 */
	struct segment segments[MAX_PIECES];
};

static struct segment *find_segment(struct segment_set *set, uint64_t number)
{
	unsigned slot = hash_to_bits(number, SLOT_BITS);

	for (; set->slots[slot]; slot = (slot + 1) % COUNT_OF(set->slots))
		if (set->segments[set->slots[slot] - 1].number == number)
			return &set->segments[set->slots[slot] - 1];
	set->segments[set->count] = (struct segment){ .number = number };
	set->slots[slot] = ++set->count;
	return &set->segments[set->count - 1];
}

/* In a swizzled space, a lane's bytes come in elements that lie a stride apart. */
static void touch_segments(struct segment_set *set, unsigned segment_bytes,
			   const struct places *places, uint64_t address, unsigned size)
{
	const unsigned shift = __builtin_ctz(segment_bytes);
	const unsigned border = places->element ? places->element : segment_bytes;

	while (size) {
		const unsigned piece = smaller_of(size, border - (address & (border - 1)));

		find_segment(set, address >> shift)->used |= (unsigned __int128)low_bits(piece)
							     << (address & (segment_bytes - 1));
		size -= piece;
		address += piece + (places->element ? places->stride - places->element : 0);
	}
}

/* The fewest segments are those that the distinct bytes would fill if they lay side by side. */
static struct measure measure_segments(const struct memory_system *system,
				       const struct memory_access *access)
{
	struct measure measure = { 0 };
	struct segment_set set;
	uint64_t previous = 0;
	unsigned distinct = 0;

	set.count = 0;
	memset(set.slots, 0, sizeof(set.slots));
	FOR_EACH_LANE(access->lanes) {
		const uint64_t address = access->addresses[lane];
		const unsigned size = bytes_of_lane(access, lane);

		touch_segments(&set, system->segment_bytes, access->places, address, size);
		measure.runs += !measure.runs || address - previous > access->size;
		measure.bytes += size;
		previous = address;
	}
	for (unsigned i = 0; i < set.count; i++)
		distinct += __builtin_popcountll((uint64_t)set.segments[i].used) +
			    __builtin_popcountll((uint64_t)(set.segments[i].used >> 64));
	measure.steps = set.count;
	measure.fewest_steps = divide_up(distinct, system->segment_bytes);
	return measure;
}

/* Lanes that read or write the same word share a pass, but each atomic needs its own. */
static unsigned count_passes(const struct memory_system *system, const struct memory_access *access,
			     uint64_t lanes, uint8_t depths[MAX_BANKS])
{
	uint32_t words[MAX_BANKS][MAX_LANES];
	unsigned passes = 0;

	memset(depths, 0, MAX_BANKS);
	FOR_EACH_LANE(lanes) {
		const uint32_t first = (uint32_t)access->addresses[lane] / WORD;
		const uint32_t count =
			divide_up(access->addresses[lane] % WORD + access->size, WORD);

		for (uint32_t word = first; word < first + count; word++) {
			const unsigned bank = word & (system->banks - 1);
			unsigned row = access->kind == ISA_ATOMIC ? depths[bank] : 0;

			while (row < depths[bank] && words[bank][row] != word)
				row++;
			if (row == depths[bank])
				words[bank][depths[bank]++] = word;
			if (depths[bank] > passes)
				passes = depths[bank];
		}
	}
	return passes;
}

static uint64_t lanes_of_phase(const struct memory_system *system,
			       const struct memory_access *access, unsigned first, unsigned count)
{
	if (access->size > 2 * WORD && access->kind == ISA_READ)
		return (uint64_t)system->wide_read_phases[first % 32 / count] << (first & 32);
	return low_bits(count) << first;
}

static struct measure measure_passes(const struct memory_system *system,
				     const struct memory_access *access, struct sample *sample)
{
	const unsigned lane_words = access->size > 2 * WORD ? 4 : divide_up(access->size, WORD);
	const unsigned phase_lanes = system->banks / lane_words;
	struct measure measure = { 0 };
	unsigned most = 0;

	for (unsigned first = 0; first < MAX_LANES; first += phase_lanes) {
		const uint64_t lanes =
			access->lanes & lanes_of_phase(system, access, first, phase_lanes);
		uint8_t depths[MAX_BANKS];

		if (!lanes)
			continue;
		const unsigned passes = count_passes(system, access, lanes, depths);

		measure.steps += passes;
		measure.fewest_steps++;
		if (sample && passes > most) {
			most = passes;
			sample->banks = system->banks;
			sample->phase = lanes;
			memcpy(sample->depths, depths, sizeof(depths));
		}
	}
	measure.bytes = access->size * __builtin_popcountll(access->lanes);
	return measure;
}

struct measure measure_access(const struct memory_system *system,
			      const struct memory_access *access, struct sample *sample)
{
	return access->space == SPACE_LDS ? measure_passes(system, access, sample)
					  : measure_segments(system, access);
}
