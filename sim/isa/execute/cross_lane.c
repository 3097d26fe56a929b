/* Everything that moves values between the lanes of a wave: DPP, permutes and swizzles. */
#include "isa/check/waitcnt.h"
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#define ROW_LANES 16
#define NO_LANE UINT32_MAX /* or any other number beyond the last lane */

/*
 * DPP_CTRL, from LLVM's SIDefines.h. The first three and the last two take a number from 0 to 15.
 */
enum {
	DPP_ROW_SHIFT_LEFT = 0x100,
	DPP_ROW_SHIFT_RIGHT = 0x110,
	DPP_ROW_ROTATE_RIGHT = 0x120,
	DPP_WAVE_SHIFT_LEFT = 0x130,
	DPP_WAVE_ROTATE_LEFT = 0x134,
	DPP_WAVE_SHIFT_RIGHT = 0x138,
	DPP_WAVE_ROTATE_RIGHT = 0x13c,
	DPP_ROW_MIRROR = 0x140,
	DPP_ROW_HALF_MIRROR = 0x141,
	DPP_ROW_BROADCAST_15 = 0x142,
	DPP_ROW_BROADCAST_31 = 0x143,
	DPP_ROW_SHARE = 0x150, /* row_newbcast on gfx90a and gfx942 */
	DPP_ROW_XOR = 0x160
};

/* The forms of ds_swizzle_b32, by its offset. */
enum {
	SWIZZLE_QUADS = 0x8000,
	SWIZZLE_ROTATE = 0xc000,
	SWIZZLE_FFT = 0xe000
};

/* The OP_SEL bits of v_permlane16. */
enum {
	PERMLANE_FETCH_INACTIVE = 1,
	PERMLANE_ZERO_IF_INVALID = 2,
	PERMLANE_ACROSS_ROWS = 16
};

ALWAYS_INLINE u32 lane_in_quad(u32 selectors, u32 lane)
{
	return (lane & ~3U) | (selectors >> 2 * (lane & 3) & 3);
}

/* Names a source for each `lane`. The cases have a loop each, so that the loops have no branch. */
#define NAME_SOURCES(expression)                     \
	for (u32 lane = 0; lane < MAX_LANES; lane++) \
	sources[lane] = (expression)

/* The controls that reach beyond a row exist only on gfx9. */
static void find_sources_in_wave(u32 *sources, u32 control)
{
	if (control == DPP_WAVE_SHIFT_LEFT)
		NAME_SOURCES(lane + 1);
	else if (control == DPP_WAVE_ROTATE_LEFT)
		NAME_SOURCES((lane + 1) % MAX_LANES);
	else if (control == DPP_WAVE_SHIFT_RIGHT)
		NAME_SOURCES(lane - 1);
	else if (control == DPP_WAVE_ROTATE_RIGHT)
		NAME_SOURCES((lane - 1) % MAX_LANES);
	else if (control == DPP_ROW_BROADCAST_15)
		NAME_SOURCES(lane - lane % ROW_LANES - 1);
	else
		NAME_SOURCES(control == DPP_ROW_BROADCAST_31 && lane >= 32 ? 31 : NO_LANE);
}

static void find_dpp_sources(u32 *sources, const struct family *family, const struct dpp *dpp)
{
	const u32 control = dpp->control;
	const u32 amount = control % ROW_LANES;

	if (dpp->form == DPP8)
		NAME_SOURCES((lane & ~7U) | (control >> 3 * (lane & 7) & 7));
	else if (control < DPP_ROW_SHIFT_LEFT)
		NAME_SOURCES(lane_in_quad(control, lane));
	else if (control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR)
		NAME_SOURCES(lane ^ (control == DPP_ROW_MIRROR ? 15 : 7));
	else if (control - amount == DPP_ROW_SHIFT_LEFT)
		NAME_SOURCES(lane % ROW_LANES + amount < ROW_LANES ? lane + amount : NO_LANE);
	else if (control - amount == DPP_ROW_SHIFT_RIGHT)
		NAME_SOURCES(lane % ROW_LANES >= amount ? lane - amount : NO_LANE);
	else if (control - amount == DPP_ROW_ROTATE_RIGHT)
		NAME_SOURCES(merge_bits(lane, lane - amount, ROW_LANES - 1));
	else if (control - amount == DPP_ROW_SHARE)
		NAME_SOURCES(merge_bits(lane, amount, ROW_LANES - 1));
	else if (control - amount == DPP_ROW_XOR)
		NAME_SOURCES(lane ^ amount);
	else if (family->has_row_share)
		NAME_SOURCES(NO_LANE);
	else
		find_sources_in_wave(sources, control);
}

/*
 * Each lane takes the word of the lane that it names, or 0 if that is not readable or lies beyond
 * the wave. Returns the lanes that have found a word. No two of the rows overlap.
 */
ALWAYS_INLINE u64 pull_words(u32 *to, const u32 *from, const u32 *sources, u64 readable,
			     bool is_wave64)
{
	const u32 low = (u32)readable, high = (u32)(readable >> BATCH);
	u64 found = 0;

	for (size_t first = 0; first <= (is_wave64 ? BATCH : 0); first += BATCH) {
		_Alignas(64) u32 words[BATCH], flags[BATCH];

		permute_batch(words, from, sources + first, MAX_LANES);
		FOR_BATCH {
			const u32 source = sources[first + place];
			const u32 mask = source < BATCH ? low : source < MAX_LANES ? high : 0;

			flags[place] = -(mask >> source % BATCH & 1);
			to[first + place] = words[place] & flags[place];
		}
		found |= (u64)mask_of_flags(flags) << first;
	}
	return found;
}

/* Each of the four bits stands for so many lanes. */
static u64 spread_bits(u64 bits, unsigned lanes)
{
	u64 mask = 0;

	for (unsigned i = 0; i < 4; i++)
		mask |= -(bits >> i & 1) & low_bits(lanes) << lanes * i;
	return mask;
}

uint64_t permute_by_dpp(const struct core *core, const struct dpp *dpp, const u32 *from, u32 *to)
{
	const u64 in_every_row = UINT64_C(0x0001000100010001);
	const u64 enabled = spread_bits(dpp->row_mask, ROW_LANES) &
			    spread_bits(dpp->bank_mask, 4) * in_every_row;
	const u64 active = active_lanes(core->wave);
	_Alignas(64) lane_row sources;

	find_dpp_sources(sources, core->target->family, dpp);

	const u64 valid = pull_words(to, from, sources, dpp->fetch_inactive ? UINT64_MAX : active,
				     core->wave->lanes == 64);

	return active & enabled & (dpp->zero_if_invalid ? UINT64_MAX : valid);
}

ALWAYS_INLINE void write_lanes(struct wave *wave, unsigned reg, const u32 *values, u64 lanes)
{
	blend_row(vector_register(wave, reg), values, lanes);
}

/* A source without modifiers, as a row. */
static const u32 *row_of_source(struct wave *wave, const struct operand *source, unsigned index)
{
	if (source->kind == VECTOR)
		return vector_register(wave, source->reg);
	const u32 value = (u32)read_scalar(wave, source);

	FOR_LANES(true)
		wave->staged[index][0][lane] = value;
	return wave->staged[index][0];
}

static unsigned selected_lane(const struct wave *wave, const struct instruction *in)
{
	return read_scalar(wave, &in->alu[0].sources[1]) % wave->lanes;
}

INSTRUCTION(read_lane, u32, u32, u32, none, SCALAR_RESULT | ONLY_COMPUTES)
{
	struct wave *wave = core->wave;

	write_scalar(wave, in->alu[0].result,
		     read_lane(wave, in->alu[0].sources, 0, selected_lane(wave, in)), false);
	wave->after_m0_write = 0; /* only the scalar ALU's writes are late */
}

INSTRUCTION(read_first_lane, u32, u32, none, none, SCALAR_RESULT | ONLY_COMPUTES)
{
	struct wave *wave = core->wave;
	const unsigned lane = LARGER(trailing_zeros(active_lanes(wave)), 0);

	write_scalar(wave, in->alu[0].result, read_lane(wave, in->alu[0].sources, 0, lane), false);
	wave->after_m0_write = 0;
}

INSTRUCTION(write_lane, u32, u32, u32, none, ONLY_COMPUTES)
{
	struct wave *wave = core->wave;

	vector_register(wave, in->alu[0].result)[selected_lane(wave, in)] =
		(u32)read_scalar(wave, in->alu[0].sources);
}

INSTRUCTION(swap_registers, u32, u32, none, none, 0)
{
	struct wave *wave = core->wave;
	const u32 offsets = in->opcode->flags & RELATIVE_SPLIT ? wave->sgpr[REG_M0] : 0;
	const unsigned first = relative_register(wave, in->alu[0].sources[0].reg,
						 bits_at(offsets, 0, 10), TYPE_u32);
	const unsigned second =
		relative_register(wave, in->alu[0].result, bits_at(offsets, 16, 10), TYPE_u32);
	u32 saved[MAX_LANES];

	if (in->alu[0].sources[0].kind != VECTOR || first == REG_NONE || second == REG_NONE)
		return;
	memcpy(saved, vector_register(wave, first), sizeof(saved));
	write_lanes(wave, first, vector_register(wave, second), active_lanes(wave));
	write_lanes(wave, second, saved, active_lanes(wave));
}

INSTRUCTION(swap_halves, u16, u16, none, none, 0)
{
	const struct alu *alu = in->alu;

	if (alu->sources[0].kind != VECTOR)
		return;
	u32 *first = vector_register(core->wave, alu->sources[0].reg);
	u32 *second = vector_register(core->wave, alu->result);
	const unsigned first_at = alu->sources[0].part == WORD_1 ? 16 : 0;
	const unsigned second_at = alu->result_part == WORD_1 ? 16 : 0;

	FOR_EACH_LANE(active_lanes(core->wave)) {
		const u32 difference =
			bits_at(first[lane], first_at, 16) ^ bits_at(second[lane], second_at, 16);

		first[lane] ^= difference << first_at;
		second[lane] ^= difference << second_at;
	}
}

/* Two scalars hold a lane number for each place in a row, or a VGPR holds one for each lane. */
INSTRUCTION(permute_rows, u32, u32, u32, u32, 0)
{
	struct wave *wave = core->wave;
	const struct alu *alu = in->alu;
	const bool by_lane = alu->sources[2].type == TYPE_none;
	const u32 low = by_lane ? 0 : (u32)read_scalar(wave, &alu->sources[1]);
	const u32 high = by_lane ? 0 : (u32)read_scalar(wave, &alu->sources[2]);
	const u32 across = alu->kind & PERMLANE_ACROSS_ROWS;
	const u64 active = active_lanes(wave);
	_Alignas(64) lane_row sources, values = { 0 };

	if (by_lane) {
		const u32 *places = row_of_source(wave, &alu->sources[1], 1);

		NAME_SOURCES(merge_bits(lane ^ across, places[lane], ROW_LANES - 1));
	} else {
		NAME_SOURCES(merge_bits(lane ^ across, (lane & 8 ? high : low) >> 4 * (lane & 7),
					ROW_LANES - 1));
	}
	const u64 valid = pull_words(values, row_of_source(wave, alu->sources, 0), sources,
				     alu->kind & PERMLANE_FETCH_INACTIVE ? UINT64_MAX : active,
				     wave->lanes == 64);

	write_lanes(wave, alu->result, values,
		    alu->kind & PERMLANE_ZERO_IF_INVALID ? active : active & valid);
}

INSTRUCTION(permute_rows_by_lane, u32, u32, u32, none, 0)
{
	execute_permute_rows(core, in);
}

/*
 * The source's lower runs of lanes change places with the destination's upper ones. The kind is the
 * length of a run, with OP_SEL as for v_permlane16.
 */
INSTRUCTION(swap_runs, u32, u32, none, none, 0)
{
	struct wave *wave = core->wave;
	const struct alu *alu = in->alu;
	const unsigned run = alu->kind & -ROW_LANES;
	const u64 active = active_lanes(wave);
	u32 before[2][MAX_LANES];

	if (alu->sources[0].kind != VECTOR)
		return;
	u32 *const rows[] = { vector_register(wave, alu->sources[0].reg),
			      vector_register(wave, alu->result) };

	memcpy(before[0], rows[0], sizeof(before[0]));
	memcpy(before[1], rows[1], sizeof(before[1]));
	FOR_EACH_LANE(active) {
		const bool is_upper = lane & run;

		if (bit_at(active, lane ^ run) || (alu->kind & PERMLANE_FETCH_INACTIVE))
			rows[is_upper][lane] = before[!is_upper][lane ^ run];
		else if (alu->kind & PERMLANE_ZERO_IF_INVALID)
			rows[is_upper][lane] = 0;
	}
}

INSTRUCTION(swap_wave_halves, u32, u32, none, none, 0)
{
	struct wave *wave = core->wave;
	u32 values[MAX_LANES];

	if (wave->lanes == 32)
		return;
	for (unsigned lane = 0; lane < MAX_LANES; lane++)
		values[lane] = read_lane(wave, in->alu[0].sources, 0, lane ^ 32);
	write_lanes(wave, in->alu[0].result, values, active_lanes(wave));
}

/* The next three borrow the LDS's crossbar, so they count as LDS accesses without touching it. */
ALWAYS_INLINE void finish_crossbar(struct wave *wave, const struct instruction *in,
				   const u32 *values)
{
	write_lanes(wave, in->transfer.result, values, active_lanes(wave));
	count_access(wave, COUNTER_LGKM);
	expect_result(wave, in, (struct register_use){ .first = in->transfer.result, .count = 1 },
		      COUNTER_LGKM);
}

static void find_swizzle_sources(u32 *sources, u32 pattern)
{
	const u32 mask = bits_at(pattern, 0, 5);
	const u32 amount = bits_at(pattern, 5, 5);

	if (pattern >= SWIZZLE_FFT)
		NAME_SOURCES((lane & (32 | mask)) |
			     reverse_bits(lane % 32) >> 27 >> __builtin_popcount(mask));
	else if (pattern >= SWIZZLE_ROTATE)
		NAME_SOURCES(merge_bits(bit_at(pattern, 10) ? lane - amount : lane + amount, lane,
					~31U | mask));
	else if (pattern >= SWIZZLE_QUADS)
		NAME_SOURCES(lane_in_quad(pattern, lane));
	else
		NAME_SOURCES(((lane & (32 | mask)) | amount) ^ bits_at(pattern, 10, 5));
}

INSTRUCTION(swizzle, none, u32, none, none, LOADS)
{
	struct wave *wave = core->wave;
	_Alignas(64) lane_row sources, values = { 0 };

	find_swizzle_sources(sources, in->transfer.offsets[0]);
	pull_words(values, vector_register(wave, in->transfer.address), sources, active_lanes(wave),
		   wave->lanes == 64);
	finish_crossbar(wave, in, values);
}

/* The lanes that the addresses name. */
ALWAYS_INLINE void find_addressed_lanes(u32 *sources, const struct core *core,
					const struct transfer *transfer)
{
	const u32 *addresses = vector_register(core->wave, transfer->address);
	const u32 reach = core->target->family->permutes_by_halves ? 31 : core->wave->lanes - 1;
	const u32 offset = transfer->offsets[0];

	NAME_SOURCES(merge_bits(lane, (addresses[lane] + offset) / 4, reach));
}

INSTRUCTION(push_to_lanes, none, u32, none, none, LOADS | STORES)
{
	struct wave *wave = core->wave;
	_Alignas(64) lane_row targets, values = { 0 };

	find_addressed_lanes(targets, core, &in->transfer);
	FOR_EACH_LANE(active_lanes(wave))
		values[targets[lane]] = vector_register(wave, in->transfer.data[0])[lane];
	finish_crossbar(wave, in, values);
}

/* With a kind of 1 it also reads the lanes that are not active. */
INSTRUCTION(pull_from_lanes, none, u32, none, none, LOADS | STORES)
{
	struct wave *wave = core->wave;
	const u32 *data = vector_register(wave, in->transfer.data[0]);
	const u64 readable = in->opcode->kind ? low_bits(wave->lanes) : active_lanes(wave);
	_Alignas(64) lane_row sources, values = { 0 };

	find_addressed_lanes(sources, core, &in->transfer);
	if (UNLIKELY(readable != low_bits(wave->lanes))) {
		pull_words(values, data, sources, readable, wave->lanes == 64);
	} else if (wave->lanes == 32) {
		permute_batch(values, data, sources, BATCH);
	} else {
		permute_batch(values, data, sources, MAX_LANES);
		permute_batch(values + BATCH, data, sources + BATCH, MAX_LANES);
	}
	finish_crossbar(wave, in, values);
}
