/* gfx12's loads that turn a matrix over on its way into the registers, for WMMA. */
#include "isa/matrix/tuples.h"
#include "isa/memory/access.h"
#include "isa/operations.h"

#define TILE 8
#define LOADING_LANES 32

/*
 * Each of the first 32 lanes loads eight elements, and every eight lanes make a square, which is
 * transposed. AMD's guide leaves it open what happens unless all lanes are active, or none.
 */
INSTRUCTION(load_transposed, none, u32, none, none, LOADS)
{
	struct wave *wave = core->wave;
	const unsigned length = in->opcode->bytes / 4;
	const unsigned bits = 8 * in->opcode->bytes / TILE;
	struct destinations destinations;
	lane_row loaded[MAX_LANE_BYTES / 4] = { 0 };

	locate(core, in, 0, in->opcode->bytes, &destinations);
	destinations.spaces[0].lanes &= low_bits(LOADING_LANES);
	load_lanes(core, in, &destinations.spaces[0], in->opcode->bytes, loaded);
	for (unsigned i = 0; active_lanes(wave) && i < TILE; i++) {
		uint32_t *words = tuple_words(wave, in->transfer.result, length, i * bits / 32);
		const struct field place = { i * bits % 32, bits };

		for (unsigned lane = 0; lane < LOADING_LANES; lane++) {
			const unsigned first = lane % TILE * bits;
			const uint32_t element =
				loaded[first / 32][lane - lane % TILE + i] >> first % 32;

			words[lane] = merge_bits(words[lane], in_field(element, place),
						 in_field(UINT32_MAX, place));
		}
	}
	finish_access(core, in, &destinations);
}
