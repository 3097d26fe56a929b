/*
 * How an operation's sources become rows with their modifiers applied, and how its result reaches
 * its register. Both ways through the vector ALU share this. For the thread that owns the core.
 */
#ifndef SIM_ISA_EXECUTE_SOURCES_H
#define SIM_ISA_EXECUTE_SOURCES_H

#include "isa/execute/lanes.h"

ALWAYS_INLINE struct field field_of_part(enum part part)
{
	if (part <= BYTE_3)
		return (struct field){ 8 * part, 8 };
	return part <= WORD_1 ? (struct field){ 16 * (part - WORD_0), 16 }
			      : (struct field){ 0, 32 };
}

/* The two rows may be the same. */
ALWAYS_INLINE void select_part(u32 *to, const u32 *from, enum part part, bool sign_extended,
			       bool is_wave64)
{
	const struct field field = field_of_part(part);
	const unsigned left = 32 - field.first - field.width;
	const u32 kept = sign_extended ? UINT32_MAX : (u32)low_bits(field.width);

	if (part < DWORD)
		FOR_LANES(is_wave64)
			to[lane] = (u32)((i32)(from[lane] << left) >> (32 - field.width)) & kept;
	else
		FOR_LANES(is_wave64)
			to[lane] = pack_halves(from[lane] >> (part == WORD_0_TWICE ? 0 : 16),
					       from[lane] >> (part == WORD_1_TWICE ? 16 : 0));
}

/* Fills the wave's staging rows for a source that is no plain VGPR, and returns them. */
ALWAYS_INLINE lane_row *stage_source(struct core *core, const struct alu *alu, unsigned index,
				     bool is_wave64)
{
	const struct operand *source = &alu->sources[index];
	const bool wide = is_wide(source->type);
	const u32 kept = ~source->cleared;
	const u32 flipped = source->flipped;
	lane_row *staged = core->wave->staged[index];
	lane_row *rows = staged;

	if (source->kind == VECTOR) {
		rows = source->permuted ? core->permuted : vector_rows(core->wave, source->reg);
	} else {
		const u64 value = read_scalar(core->wave, source);

		FOR_LANES(is_wave64)
			staged[0][lane] = (u32)value;
		if (wide)
			FOR_LANES(is_wave64)
				staged[1][lane] = (u32)(value >> 32);
	}
	const u32 *top = rows[wide];

	if (source->part != DWORD) {
		select_part(staged[0], rows[0], source->part, source->sign_extended, is_wave64);
		top = wide ? top : staged[0];
	} else if (wide && rows != staged) {
		FOR_LANES(is_wave64)
			staged[0][lane] = rows[0][lane];
	}
	if (top != staged[wide] || (flipped | ~kept))
		FOR_LANES(is_wave64)
			staged[wide][lane] = (top[lane] & kept) ^ flipped;
	return staged;
}

/* The last step, for a half in a mixed instruction. */
ALWAYS_INLINE void widen_if_mixed(u32 *staged, const struct alu *alu, unsigned index,
				  bool is_wave64)
{
	if (alu->sources[index].type != alu->operation->sources[index])
		FOR_LANES(is_wave64)
			staged[lane] = f32_bits(f32_of_half(staged[lane]));
}

/* It may change the rows of the result. */
void store_result(struct wave *wave, const struct alu *alu, u64 active, lane_row *result);

#endif
