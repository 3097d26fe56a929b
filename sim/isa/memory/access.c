/* Translation, faults, and the loops that move each lane's bytes. */
#include "isa/memory/access.h"
#include "isa/check/waitcnt.h"

#include <string.h>

#define RUN_LANES 32
#define ADDRESS_BITS 48 /* above them an address repeats its top bit, or is in no aperture */

static bool is_canonical(uint64_t address)
{
	return (uint64_t)sign_extend(address, ADDRESS_BITS) == address;
}

const struct isa_span *learn_span(struct core *core, uint64_t address, enum isa_access access)
{
	struct isa_span *spans = core->spans[access];
	struct isa_span fresh;

	if (!is_canonical(address) ||
	    !core->callbacks->translate(core->context, address, access, &fresh))
		return NULL;
	memmove(spans + 1, spans, (REMEMBERED_SPANS - 1) * sizeof(*spans));
	spans[0] = fresh;
	return spans;
}

static const struct isa_span *find_span(struct core *core, uint64_t address, enum isa_access access)
{
	const struct isa_span *span = remembered_span(core, address, access);

	if (span)
		return span;
	if (core->stop)
		return NULL; /* an instruction faults once */
	if (!is_canonical(address)) {
		raise_from_memory(core, TRAPSTS_MEM_VIOL, FAULT_DELAY);
		return NULL;
	}
	span = learn_span(core, address, access);
	if (!span) {
		if (!(core->wave->late.causes & TRAPSTS_XNACK_ERROR))
			core->callbacks->memory_fault(core->context, address, access);
		raise_from_memory(core, TRAPSTS_MEM_VIOL | TRAPSTS_XNACK_ERROR, FAULT_DELAY);
	}
	return span;
}

uint8_t *host_address(struct core *core, uint64_t address, bool in_lds, enum isa_access access,
		      uint64_t *available)
{
	const struct isa_span *span = in_lds ? &core->group->lds : find_span(core, address, access);

	if (!span || address - span->start >= span->size)
		return NULL;
	*available = span->size - (address - span->start);
	return (uint8_t *)span->host + (address - span->start);
}

uint8_t *pass_cache(struct core *core, uint64_t address, unsigned size, enum isa_access access)
{
	const struct isa_span *span = find_span(core, address, access);

	return span->is_cached ? core->callbacks->pass_cache(core->context, address, size)
			       : (uint8_t *)span->host + (address - span->start);
}

void move_lane(struct core *core, const struct places *places, unsigned lane, void *bytes,
	       unsigned size, enum isa_access access)
{
	const uint32_t element = places->element;
	uint64_t address = places->addresses[lane];
	uint8_t *next = bytes;

	if (access == ISA_READ)
		memset(bytes, 0, size);
	if (bit_at(places->clipped, lane))
		size = places->valid_bytes[lane];
	while (size) {
		uint64_t available;
		uint8_t *host = host_address(core, address, places->in_lds, access, &available);

		if (!host)
			return;
		if (element)
			available = smaller_of(available, element - address % element);
		const unsigned piece = smaller_of(size, available);

		if (places->passes_cache)
			host = pass_cache(core, address, piece, access);
		move_bytes(host, next, piece, access);
		if (places->passes_cache && access == ISA_WRITE)
			pass_cache(core, address, piece, access);
		next += piece;
		size -= piece;
		address += piece;
		if (element && address % element == 0)
			address += places->stride - element;
	}
}

ALWAYS_INLINE void move_registers(lane_row *rows, unsigned lane, uint32_t *words, unsigned size,
				  enum isa_access access)
{
	for (unsigned word = 0; word < divide_up(size, 4); word++) {
		if (access == ISA_READ)
			rows[word][lane] = words[word];
		else
			words[word] = rows[word][lane];
	}
}

/*
 * Moves the lanes that lie in the same span as the first one, and returns the others. The size is
 * a constant in each copy of this function, and `step` is the distance between a lane's words.
 */
ALWAYS_INLINE uint64_t move_in_span(const struct isa_span *span, const uint64_t *addresses,
				    uint64_t lanes, lane_row *rows, unsigned size, uint32_t step,
				    enum isa_access access)
{
	const uint64_t extent = size <= 4 ? size : (size / 4 - 1) * step + 4;
	const uint64_t misaligned = step == 4 ? 0 : smaller_of(size, 4) - 1;
	const uint64_t start = span->start;
	uint8_t *const host = span->host;
	uint64_t others = 0;

	if (span->size < extent)
		return lanes;
	const uint64_t last = span->size - extent;

	FOR_EACH_LANE(lanes) {
		const uint64_t offset = addresses[lane] - start;
		uint32_t words[MAX_LANE_BYTES / 4] = { 0 };

		if (UNLIKELY(offset > last || (offset & misaligned))) {
			others |= UINT64_C(1) << lane;
			continue;
		}
		if (access == ISA_WRITE)
			move_registers(rows, lane, words, size, access);
		if (step == 4 || size <= 4)
			move_bytes(host + offset, words, size, access);
		else
			for (unsigned word = 0; word < size / 4; word++)
				move_bytes(host + offset + word * step, &words[word], 4, access);
		if (access == ISA_READ)
			move_registers(rows, lane, words, size, access);
	}
	return others;
}

/* Whether the first 32 addresses are those of consecutive words. */
ALWAYS_INLINE bool is_run(const uint64_t *addresses)
{
	uint64_t differences = 0;

	for (unsigned lane = 1; lane < RUN_LANES; lane++)
		differences |= addresses[lane] - addresses[lane - 1] - 4;
	return !differences;
}

/* Scratch mostly has 32 lanes side by side, a word each. Returns the lanes that are left. */
ALWAYS_INLINE uint64_t move_runs(const struct isa_span *span, const uint64_t *addresses,
				 uint64_t lanes, uint32_t *row, enum isa_access access)
{
	for (unsigned first = 0; first < MAX_LANES; first += RUN_LANES) {
		if (bits_at(lanes, first, RUN_LANES) != UINT32_MAX)
			continue;
		const uint64_t offset = addresses[first] - span->start;

		if (offset >= span->size || span->size - offset < 4 * RUN_LANES ||
		    !is_run(addresses + first))
			continue;
		uint8_t *host = (uint8_t *)span->host + offset;

		move_bytes(host, row + first, 4 * RUN_LANES, access);
		lanes &= ~(low_bits(RUN_LANES) << first);
	}
	return lanes;
}

ALWAYS_INLINE uint64_t move_by_size(const struct isa_span *span, const uint64_t *addresses,
				    uint64_t lanes, lane_row *rows, unsigned size, uint32_t step,
				    enum isa_access access)
{
	switch (size) {
	case 1:
		return move_in_span(span, addresses, lanes, rows, 1, step, access);
	case 2:
		return move_in_span(span, addresses, lanes, rows, 2, step, access);
	case 4:
		return move_in_span(span, addresses, lanes, rows, 4, step, access);
	case 8:
		return move_in_span(span, addresses, lanes, rows, 8, step, access);
	case 12:
		return move_in_span(span, addresses, lanes, rows, 12, step, access);
	default:
		return move_in_span(span, addresses, lanes, rows, 16, step, access);
	}
}

ALWAYS_INLINE void move_lanes(struct core *core, const struct instruction *in,
			      const struct places *places, unsigned size, lane_row *rows,
			      enum isa_access access)
{
	const uint64_t *addresses = places->addresses;
	const uint64_t whole = places->lanes & ~places->clipped;
	uint64_t others = whole;

	if (whole && places->element <= 4 && !places->passes_cache) {
		const struct isa_span *span =
			places->in_lds ? &core->group->lds
				       : find_span(core, addresses[__builtin_ctzll(whole)], access);

		if (span && size == 4 && !in->transfer.coherent &&
		    (!places->element || addresses[__builtin_ctzll(whole)] % 4 == 0))
			others = move_runs(span, addresses, others, rows[0], access);
		if (span && others && places->element)
			others = move_by_size(span, addresses, others, rows, size, places->stride,
					      access);
		else if (span && others)
			others = move_by_size(span, addresses, others, rows, size, 4, access);
	}
	FOR_EACH_LANE(others | (places->lanes & places->clipped)) {
		uint32_t words[MAX_LANE_BYTES / 4] = { 0 };

		if (access == ISA_WRITE)
			move_registers(rows, lane, words, size, access);
		move_lane(core, places, lane, words, size, access);
		if (access == ISA_READ)
			move_registers(rows, lane, words, size, access);
	}
}

void load_lanes(struct core *core, const struct instruction *in, const struct places *places,
		unsigned size, lane_row *rows)
{
	move_lanes(core, in, places, size, rows, ISA_READ);
}

void store_lanes(struct core *core, const struct instruction *in, const struct places *places,
		 unsigned size, lane_row *rows)
{
	move_lanes(core, in, places, size, rows, ISA_WRITE);
}

/*
 * rocBLAS clears its sums by reading from beyond any LDS, and if alpha is zero it uses them without
 * a wait. Such a read fetches nothing, so the s_waitcnt rule lets it pass.
 */
static bool only_clears(const struct instruction *in, const struct places *places)
{
	if (in->opcode->format != DS || (in->opcode->flags & TWO_ADDRESSES))
		return false;
	FOR_EACH_LANE(places->lanes)
		if (places->addresses[lane] < MAX_LDS_BYTES)
			return false;
	return places->lanes;
}

/* A flat access counts on both counters, but its result waits only for where its lanes went. */
void finish_access(struct core *core, const struct instruction *in,
		   const struct destinations *destinations)
{
	const struct register_use result = result_of_load(core, in);
	bool reached[COUNTERS] = { false };

	count_on_counters(core, in->opcode->format,
			  !result.count && (in->opcode->operation->traits & STORES));
	for (unsigned i = 0; UNLIKELY(core->watching) && i < destinations->count; i++)
		check_watches(core, in, &destinations->spaces[i]);
	for (unsigned i = 0; i < destinations->count; i++)
		reached[destinations->spaces[i].in_lds ? COUNTER_LGKM : COUNTER_VM] = true;
	for (enum counter counter = 0; result.count && counter < COUNTERS; counter++)
		if (reached[counter] && !only_clears(in, destinations->spaces))
			expect_result(core->wave, in, result, counter);
}
