/* Vector loads, stores and atomics. Each operation serves every format, through locate(). */
#include "isa/memory/access.h"
#include "isa/observer.h"
#include "isa/operations.h"

#include <stdatomic.h>

/* A DS instruction with two addresses is two accesses. Both are located before a result lands. */
static unsigned count_addresses(const struct instruction *in)
{
	return in->opcode->flags & TWO_ADDRESSES ? 2 : 1;
}

unsigned locate_all(struct core *core, const struct instruction *in,
		    struct destinations destinations[2])
{
	const unsigned count = count_addresses(in);

	for (unsigned which = 0; which < count; which++)
		locate(core, in, which, in->opcode->bytes, &destinations[which]);
	return count;
}

static void widen(const struct core *core, const struct opcode *opcode, const uint32_t *loaded,
		  uint32_t *result)
{
	const bool keeps_other_half = half_spared_by_load(core, opcode) != SPARES_NEITHER;

	FOR_EACH_LANE(active_lanes(core->wave)) {
		const uint32_t old = keeps_other_half ? result[lane] : 0;
		uint32_t value = loaded[lane];

		if (opcode->flags & SIGNED)
			value = (uint32_t)sign_extend(value, 8 * opcode->bytes);
		if (opcode->flags & HIGH_HALF)
			value = merge_bits(old, value << 16, 0xffff0000);
		else if (opcode->flags & LOW_HALF)
			value = merge_bits(old, value, 0xffff);
		result[lane] = value;
	}
}

void exchange_with_lds(struct core *core, const struct instruction *in, lane_row *rows,
		       enum isa_access access)
{
	const unsigned offset_bits = core->target->lds_bytes > 0x10000 ? 18 : 16;
	const uint32_t base =
		bits_at(core->wave->sgpr[REG_M0], 0, offset_bits) + in->transfer.offsets[0];
	const bool is_long = in->opcode->bytes >= 12;
	const unsigned size = is_long ? in->opcode->bytes : 4;
	uint64_t addresses[MAX_LANES];
	uint8_t valid_bytes[MAX_LANES];
	struct places places = { .addresses = addresses,
				 .valid_bytes = valid_bytes,
				 .lanes = active_lanes(core->wave),
				 .in_lds = true };

	for (unsigned lane = 0; lane < MAX_LANES; lane++)
		addresses[lane] = base + (is_long ? 16 : 4) * lane;
	if (UNLIKELY(core->observed))
		observe_access(core, in, &places, size, 0, access);
	(access == ISA_READ ? load_lanes : store_lanes)(core, in, &places, size, rows);
}

void load_located(struct core *core, const struct instruction *in,
		  const struct destinations destinations[2])
{
	struct wave *wave = core->wave;
	const struct opcode *opcode = in->opcode;
	const struct transfer *transfer = &in->transfer;
	const bool is_partial = opcode->flags & (SIGNED | LOW_HALF | HIGH_HALF);
	lane_row staged[MAX_LANE_BYTES / 4];
	const unsigned count = count_addresses(in);
	lane_row *result = transfer->lds_operand ? staged : vector_rows(wave, transfer->result);

	/* The host may let a load pass an earlier store, which a wave's s_waitcnt forbids. */
	if (transfer->coherent)
		atomic_thread_fence(memory_order_seq_cst);
	for (unsigned which = 0; which < count; which++)
		for (unsigned i = 0; i < destinations[which].count; i++)
			load_lanes(core, in, &destinations[which].spaces[i], opcode->bytes,
				   is_partial ? staged : result + which * opcode->bytes / 4);
	if (is_partial)
		widen(core, opcode, staged[0], result[0]);
	if (transfer->lds_operand)
		exchange_with_lds(core, in, staged, ISA_WRITE);
	finish_access(core, in, destinations);
}

INSTRUCTION(load, none, u32, none, none, LOADS)
{
	struct destinations destinations[2];

	locate_all(core, in, destinations);
	load_located(core, in, destinations);
}

/*
 * gfx950's transposing reads; the kind is an element's width. Every 16 lanes read a matrix of 16
 * columns, row after row, and each lane gets one column.
 */
INSTRUCTION(load_columns, none, u32, none, none, LOADS)
{
	const unsigned columns = 16;
	const unsigned bits = in->opcode->kind;
	const unsigned in_lane = 8 * in->opcode->bytes / bits;
	struct destinations destinations;
	lane_row loaded[MAX_LANE_BYTES / 4] = { 0 };

	locate(core, in, 0, in->opcode->bytes, &destinations);
	load_lanes(core, in, destinations.spaces, in->opcode->bytes, loaded);
	FOR_EACH_LANE(active_lanes(core->wave)) {
		const unsigned column = lane % columns;
		const unsigned first = column % in_lane * bits;
		uint32_t words[MAX_LANE_BYTES / 4] = { 0 };

		for (unsigned row = 0; row < in_lane; row++) {
			const unsigned reader = lane - column + (row * columns + column) / in_lane;
			const uint64_t pair = join_words(loaded[first / 32][reader],
							 loaded[first / 32 + 1][reader]);
			const uint64_t placed = (uint64_t)bits_at(pair, first % 32, bits)
						<< row * bits % 32;

			words[row * bits / 32] |= (uint32_t)placed;
			words[row * bits / 32 + 1] |= (uint32_t)(placed >> 32);
		}
		for (unsigned i = 0; i < in->transfer.result_count; i++)
			vector_register(core->wave, in->transfer.result + i)[lane] = words[i];
	}
	finish_access(core, in, &destinations);
}

void store_located(struct core *core, const struct instruction *in,
		   const struct destinations destinations[2])
{
	const struct transfer *transfer = &in->transfer;
	lane_row staged[1];
	const unsigned count = count_addresses(in);

	for (unsigned which = 0; which < count; which++) {
		lane_row *data = transfer->lds_operand
					 ? staged
					 : vector_rows(core->wave, transfer->data[which]);

		if (transfer->lds_operand)
			exchange_with_lds(core, in, staged, ISA_READ);
		if (in->opcode->flags & HIGH_HALF) {
			FOR_EACH_LANE(active_lanes(core->wave))
				staged[0][lane] = data[0][lane] >> 16;
			data = staged;
		}
		for (unsigned i = 0; i < destinations[which].count; i++)
			store_lanes(core, in, &destinations[which].spaces[i], in->opcode->bytes,
				    data);
	}
	finish_access(core, in, destinations);
}

INSTRUCTION(store, none, u32, none, none, STORES)
{
	struct destinations destinations[2];

	locate_all(core, in, destinations);
	store_located(core, in, destinations);
}

static uint64_t read_operand(struct wave *wave, unsigned reg, unsigned size, unsigned lane)
{
	if (reg == REG_NONE)
		return 0;
	return join_words(vector_register(wave, reg)[lane],
			  size == 8 ? vector_register(wave, reg + 1)[lane] : 0);
}

/* ds_*_src2: the operand lies in LDS too, some words away as the offset or the address says. */
static uint64_t read_lds_operand(struct core *core, const struct instruction *in, unsigned lane,
				 uint64_t *address)
{
	const uint32_t given = vector_register(core->wave, in->transfer.address)[lane];
	const uint32_t offset = in->transfer.offsets[0];
	const bool in_address = bit_at(offset, 15);
	uint64_t addresses[MAX_LANES];
	const struct places places = { .addresses = addresses, .in_lds = true };
	uint64_t value = 0;

	*address = in_address ? bits_at(given, 0, 17) : given;
	addresses[lane] =
		(uint32_t)(*address + 4 * sign_extend(in_address ? given >> 17 : offset, 15));
	move_lane(core, &places, lane, &value, in->opcode->bytes, ISA_READ);
	return value;
}

static void update_lanes(struct core *core, const struct instruction *in,
			 const struct places *places, unsigned which, uint64_t *olds)
{
	struct wave *wave = core->wave;
	const struct transfer *transfer = &in->transfer;
	const unsigned size = in->opcode->bytes;

	FOR_EACH_LANE(places->lanes) {
		uint64_t address = places->addresses[lane];
		uint64_t operands[2] = { read_operand(wave, transfer->data[which], size, lane),
					 read_operand(wave, transfer->data[1], size, lane) };

		if (transfer->lds_operand)
			operands[0] = read_lds_operand(core, in, lane, &address);
		if (!bit_at(places->clipped, lane))
			olds[lane] = update_atomically(core, in, address, places->in_lds, operands);
	}
}

INSTRUCTION(atomic, none, u32, none, none, LOADS | STORES)
{
	struct wave *wave = core->wave;
	const unsigned words = in->opcode->bytes / 4;
	struct destinations destinations[2];
	uint64_t olds[2][MAX_LANES] = { 0 };
	const unsigned count = locate_all(core, in, destinations);

	for (unsigned which = 0; which < count; which++)
		for (unsigned i = 0; i < destinations[which].count; i++)
			update_lanes(core, in, &destinations[which].spaces[i], which, olds[which]);
	for (unsigned reg = 0; reg < in->transfer.result_count; reg++)
		FOR_EACH_LANE(active_lanes(wave))
			vector_register(wave, in->transfer.result + reg)[lane] =
				bits_at(olds[reg / words][lane], 32 * (reg % words), 32);
	finish_access(core, in, destinations);
}

/* ds_append and ds_consume: one atomic for the wave, by the number of its active lanes. */
INSTRUCTION(count_lanes, none, none, none, none, LOADS)
{
	struct wave *wave = core->wave;
	const uint64_t operands[2] = { __builtin_popcountll(active_lanes(wave)) };
	struct destinations destinations;

	locate(core, in, 0, 4, &destinations);

	const uint32_t old = update_atomically(core, in, destinations.addresses[0], true, operands);

	FOR_EACH_LANE(active_lanes(wave))
		vector_register(wave, in->transfer.result)[lane] = old;
	finish_access(core, in, &destinations);
}
