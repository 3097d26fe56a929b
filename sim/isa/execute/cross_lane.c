/* Everything that moves values between the lanes of a wave: DPP, permutes and swizzles. */
#include "isa/check/waitcnt.h"
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#define ROW_LANES 16
#define NO_LANE (-1)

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

static int lane_in_quad(u32 selectors, int lane)
{
	return (lane & ~3) | (int)bits_at(selectors, 2 * (lane & 3), 2);
}

/* The controls that reach beyond a row exist only on gfx9. */
static int wave_source_lane(u32 control, int lane)
{
	switch (control) {
	case DPP_WAVE_SHIFT_LEFT:
		return lane + 1 < MAX_LANES ? lane + 1 : NO_LANE;
	case DPP_WAVE_ROTATE_LEFT:
		return (lane + 1) % MAX_LANES;
	case DPP_WAVE_SHIFT_RIGHT:
		return lane - 1;
	case DPP_WAVE_ROTATE_RIGHT:
		return (lane + MAX_LANES - 1) % MAX_LANES;
	case DPP_ROW_BROADCAST_15:
		return lane - lane % ROW_LANES - 1;
	case DPP_ROW_BROADCAST_31:
		return lane >= 32 ? 31 : NO_LANE;
	default:
		return NO_LANE;
	}
}

static int source_lane(const struct family *family, const struct dpp *dpp, int lane)
{
	const int place = lane % ROW_LANES;
	const int row = lane - place;
	const int amount = (int)(dpp->control % ROW_LANES);

	if (dpp->form == DPP8)
		return (lane & ~7) | (int)bits_at(dpp->control, 3 * (lane & 7), 3);
	if (dpp->control < DPP_ROW_SHIFT_LEFT)
		return lane_in_quad(dpp->control, lane);
	if (dpp->control == DPP_ROW_MIRROR || dpp->control == DPP_ROW_HALF_MIRROR)
		return lane ^ (dpp->control == DPP_ROW_MIRROR ? 15 : 7);
	switch (dpp->control - amount) {
	case DPP_ROW_SHIFT_LEFT:
		return place + amount < ROW_LANES ? lane + amount : NO_LANE;
	case DPP_ROW_SHIFT_RIGHT:
		return place >= amount ? lane - amount : NO_LANE;
	case DPP_ROW_ROTATE_RIGHT:
		return row + (place + ROW_LANES - amount) % ROW_LANES;
	case DPP_ROW_SHARE:
		return row + amount;
	case DPP_ROW_XOR:
		return lane ^ amount;
	default:
		return family->has_row_share ? NO_LANE : wave_source_lane(dpp->control, lane);
	}
}

uint64_t permute_by_dpp(const struct core *core, const struct dpp *dpp, const u32 *from, u32 *to)
{
	const u64 active = active_lanes(core->wave);
	u64 taking_part = 0;

	for (int lane = 0; lane < core->wave->lanes; lane++) {
		const int source = source_lane(core->target->family, dpp, lane);
		const bool valid =
			source != NO_LANE && (dpp->fetch_inactive || bit_at(active, source));
		const bool enabled = bit_at(dpp->row_mask, lane / ROW_LANES) &&
				     bit_at(dpp->bank_mask, lane / 4 % 4);

		to[lane] = valid ? from[source] : 0;
		taking_part |= (u64)(enabled && (valid || dpp->zero_if_invalid)) << lane;
	}
	return active & taking_part;
}

static void write_lanes(struct wave *wave, unsigned reg, const u32 *values, u64 lanes)
{
	FOR_EACH_LANE(lanes)
		vector_register(wave, reg)[lane] = values[lane];
}

static unsigned selected_lane(const struct wave *wave, const struct instruction *in)
{
	return read_scalar(wave, &in->alu[0].sources[1]) % wave->lanes;
}

INSTRUCTION(read_lane, u32, u32, u32, none, SCALAR_RESULT)
{
	struct wave *wave = core->wave;

	write_scalar(wave, in->alu[0].result,
		     read_lane(wave, in->alu[0].sources, 0, selected_lane(wave, in)), false);
	wave->after_m0_write = 0; /* only the scalar ALU's writes are late */
}

INSTRUCTION(read_first_lane, u32, u32, none, none, SCALAR_RESULT)
{
	struct wave *wave = core->wave;
	const unsigned lane = LARGER(trailing_zeros(active_lanes(wave)), 0);

	write_scalar(wave, in->alu[0].result, read_lane(wave, in->alu[0].sources, 0, lane), false);
	wave->after_m0_write = 0;
}

INSTRUCTION(write_lane, u32, u32, u32, none, 0)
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
	const u64 selectors = by_lane ? 0
				      : join_words(read_scalar(wave, &alu->sources[1]),
						   read_scalar(wave, &alu->sources[2]));
	const u64 active = active_lanes(wave);
	u64 written = active;
	u32 values[MAX_LANES] = { 0 };

	FOR_EACH_LANE(active) {
		const unsigned row = (lane - lane % ROW_LANES) ^ (alu->kind & PERMLANE_ACROSS_ROWS);
		const unsigned source =
			row + (by_lane ? read_lane(wave, &alu->sources[1], 0, lane) % ROW_LANES
				       : bits_at(selectors, 4 * (lane % ROW_LANES), 4));

		if (bit_at(active, source) || (alu->kind & PERMLANE_FETCH_INACTIVE))
			values[lane] = read_lane(wave, alu->sources, 0, source);
		else if (!(alu->kind & PERMLANE_ZERO_IF_INVALID))
			written &= ~(UINT64_C(1) << lane);
	}
	write_lanes(wave, alu->result, values, written);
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
static void finish_crossbar(struct wave *wave, const struct instruction *in, const u32 *values)
{
	write_lanes(wave, in->transfer.result, values, active_lanes(wave));
	count_access(wave, COUNTER_LGKM);
	expect_result(wave, in, (struct register_use){ .first = in->transfer.result, .count = 1 },
		      COUNTER_LGKM, false);
}

static unsigned swizzled_lane(u32 pattern, unsigned lane)
{
	const unsigned half = lane & 32;
	const unsigned place = lane % 32;
	const unsigned mask = bits_at(pattern, 0, 5);
	const unsigned amount = bits_at(pattern, 5, 5);

	if (pattern >= SWIZZLE_FFT)
		return half | reverse_bits(place) >> 27 >> __builtin_popcount(mask) |
		       (place & mask);
	if (pattern >= SWIZZLE_ROTATE)
		return half | merge_bits(bit_at(pattern, 10) ? place - amount : place + amount,
					 place, mask) %
				      32;
	if (pattern >= SWIZZLE_QUADS)
		return lane_in_quad(pattern, (int)lane);
	return half | (((place & mask) | amount) ^ bits_at(pattern, 10, 5));
}

INSTRUCTION(swizzle, none, u32, none, none, LOADS)
{
	struct wave *wave = core->wave;
	const u64 active = active_lanes(wave);
	u32 values[MAX_LANES] = { 0 };

	FOR_EACH_LANE(active) {
		const unsigned source = swizzled_lane(in->transfer.offsets[0], lane);

		if (bit_at(active, source))
			values[lane] = vector_register(wave, in->transfer.address)[source];
	}
	finish_crossbar(wave, in, values);
}

/* The lane that an address names. */
static unsigned addressed_lane(const struct core *core, const struct transfer *transfer,
			       unsigned lane)
{
	const u32 address =
		vector_register(core->wave, transfer->address)[lane] + transfer->offsets[0];

	return merge_bits(lane, address / 4,
			  core->target->family->permutes_by_halves ? 31 : core->wave->lanes - 1);
}

INSTRUCTION(push_to_lanes, none, u32, none, none, LOADS | STORES)
{
	struct wave *wave = core->wave;
	u32 values[MAX_LANES] = { 0 };

	FOR_EACH_LANE(active_lanes(wave))
		values[addressed_lane(core, &in->transfer, lane)] =
			vector_register(wave, in->transfer.data[0])[lane];
	finish_crossbar(wave, in, values);
}

/* With a kind of 1 it also reads the lanes that are not active. */
INSTRUCTION(pull_from_lanes, none, u32, none, none, LOADS | STORES)
{
	struct wave *wave = core->wave;
	const u64 active = active_lanes(wave);
	u32 values[MAX_LANES] = { 0 };

	FOR_EACH_LANE(active) {
		const unsigned source = addressed_lane(core, &in->transfer, lane);

		if (bit_at(active, source) || in->opcode->kind)
			values[lane] = vector_register(wave, in->transfer.data[0])[source];
	}
	finish_crossbar(wave, in, values);
}
