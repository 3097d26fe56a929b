/* The lanes of most accesses lie side by side, so a wave usually makes one piece, or a few. */
#include "check/races/pieces.h"
#include "isa/operations.h"
#include "isa/simd.h"

#include <string.h>

static void add_piece(struct pieces *pieces, struct piece piece)
{
	const unsigned room = MARKED_PAGE - piece.address % MARKED_PAGE;

	if (UNLIKELY(piece.length > room)) {
		pieces->items[pieces->count] = piece;
		pieces->items[pieces->count++].length = room;
		piece.address += room;
		piece.length -= room;
	}
	pieces->items[pieces->count++] = piece;
}

static bool repeats_last(const struct pieces *pieces, uint64_t address, unsigned length)
{
	return pieces->count && pieces->items[pieces->count - 1].address == address &&
	       pieces->items[pieces->count - 1].length == length;
}

/* The lanes whose address is `step` beyond their neighbour's. Lanes that have none may be among
 * them. */
ALWAYS_INLINE uint64_t lanes_at_step(const uint64_t *addresses, bool is_wave64, uint64_t step)
{
	uint64_t lanes = 0;

	for (size_t first = 0; first <= (is_wave64 ? BATCH : 0); first += BATCH) {
		_Alignas(64) uint32_t flags[BATCH];

		FOR_BATCH
			flags[place] = -(uint32_t)(addresses[first + place + 1] ==
						   addresses[first + place] + step);
		lanes |= (uint64_t)mask_of_flags(flags) << first;
	}
	return lanes << 1;
}

/* The first lane from this one on that is not among those. */
ALWAYS_INLINE unsigned end_of_run(uint64_t lanes, unsigned lane)
{
	const uint64_t others = ~(lanes | low_bits(lane));

	return others ? (unsigned)__builtin_ctzll(others) : MAX_LANES;
}

void cut_into_pieces(const struct wave *wave, const struct memory_access *access,
		     struct pieces *pieces)
{
	const uint64_t *addresses = access->addresses;
	const uint64_t whole = access->lanes & ~access->places->clipped;
	const bool needs_all = access->kind == ISA_WRITE;
	const unsigned size = access->size;

	pieces->count = 0;
	if (access->is_scalar) {
		const uint64_t active = active_lanes(wave);

		add_piece(pieces,
			  (struct piece){ addresses[0], addresses[0], bytes_of_lane(access, 0),
					  active ? __builtin_ctzll(active) : 0, 0 });
		return;
	}
	const uint64_t have_neighbour = whole & whole << 1;
	const uint64_t go_on = have_neighbour & lanes_at_step(addresses, whole >> BATCH, size);
	const uint64_t repeat =
		needs_all ? 0 : have_neighbour & lanes_at_step(addresses, whole >> BATCH, 0);

	for (uint64_t rest = whole; rest;) {
		const unsigned first = __builtin_ctzll(rest);
		const unsigned end = end_of_run(go_on, first + 1);
		const unsigned length = (end - first) * size;

		if (needs_all || !repeats_last(pieces, addresses[first], length))
			add_piece(pieces, (struct piece){ addresses[first], addresses[first],
							  length, first, size });
		rest &= ~low_bits(end_of_run(repeat, end));
	}
	FOR_EACH_LANE(access->lanes & ~whole)
		add_piece(pieces, (struct piece){ addresses[lane], addresses[lane],
						  bytes_of_lane(access, lane), lane, size });
}

const uint8_t *stored_bytes(struct wave *wave, const struct memory_access *access,
			    uint8_t room[MAX_LANES * MAX_LANE_BYTES])
{
	const struct instruction *in = access->in;
	const unsigned size = access->size;

	if (in->opcode->operation != &op_store || in->transfer.lds_operand)
		return NULL;
	lane_row *rows = vector_rows(wave, in->transfer.data[access->which]);
	const unsigned shift = in->opcode->flags & HIGH_HALF ? 16 : 0;

	if (size == 4)
		return (const uint8_t *)rows[0];
	/* Below a word, a lane's surplus bytes are overwritten by the next one's. */
	for (unsigned word = 0; word < divide_up(size, 4); word++) {
		for (unsigned lane = 0; lane < wave->lanes; lane++) {
			const uint32_t value = rows[word][lane] >> shift;

			memcpy(&room[lane * size + 4 * word], &value, 4);
		}
	}
	return room;
}
