/* The lanes of most accesses lie side by side, so a wave usually makes one piece, or a few. */
#include "check/races/pieces.h"
#include "isa/operations.h"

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

void cut_runs(const struct lane_run *runs, unsigned count, uint64_t base, unsigned lane_bytes,
	      struct pieces *pieces)
{
	pieces->count = 0;
	for (const struct lane_run *run = runs; run < runs + count; run++)
		add_piece(pieces, (struct piece){ base + run->distance, base + run->distance,
						  run->length, run->first_lane, lane_bytes });
}

void cut_into_pieces(const struct wave *wave, const struct memory_access *access,
		     struct pieces *pieces)
{
	const struct pattern *pattern = access->pattern;
	const uint64_t *addresses = access->addresses;

	pieces->count = 0;
	if (access->is_scalar) {
		const uint64_t active = active_lanes(wave);

		add_piece(pieces,
			  (struct piece){ addresses[0], addresses[0], bytes_of_lane(access, 0),
					  active ? __builtin_ctzll(active) : 0, 0 });
	} else if (!pattern) {
		FOR_EACH_LANE(access->lanes)
			add_piece(pieces, (struct piece){ addresses[lane], addresses[lane],
							  bytes_of_lane(access, lane), lane,
							  access->size });
	} else if (access->kind == ISA_WRITE) {
		cut_runs(pattern->runs, pattern->run_count, access->base, access->size, pieces);
	} else {
		cut_runs(pattern->new_runs, pattern->new_run_count, access->base, access->size,
			 pieces);
	}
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
