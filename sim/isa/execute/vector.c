/*
 * The vector ALU around the lane functions: it gathers the sources, applies modifiers and MODE,
 * and writes the lanes that EXEC allows. Most instructions need few of these steps, and take the
 * short cut of direct.h.
 */
#include "isa/execute/math_exceptions.h"
#include "isa/execute/sources.h"
#include "isa/operations.h"

#include <fenv.h>

/* Both lie in the float's highest word. */
ALWAYS_INLINE u32 sign_bit_of(enum type type)
{
	return type == TYPE_f16 ? F16_SIGN : F32_SIGN;
}

ALWAYS_INLINE u32 exponent_bits_of(enum type type)
{
	return type == TYPE_f16	  ? F16_EXPONENT
	       : type == TYPE_f32 ? F32_EXPONENT
				  : F64_HIGH_EXPONENT;
}

ALWAYS_INLINE void flush_denormals(lane_row *rows, enum type type, bool is_wave64)
{
	const u32 sign = sign_bit_of(type);
	const u32 exponent = exponent_bits_of(type);
	u32 *top = rows[is_wide(type)];

	if (is_wide(type))
		FOR_LANES(is_wave64)
			rows[0][lane] = top[lane] & exponent ? rows[0][lane] : 0;
	FOR_LANES(is_wave64)
		top[lane] &= top[lane] & exponent ? UINT32_MAX : sign;
}

/* A source with its modifiers and MODE applied: in the wave's staging rows, if any do apply. */
ALWAYS_INLINE lane_row *fetch_source(struct core *core, const struct alu *alu, unsigned index,
				     u32 mode, bool is_wave64)
{
	const struct operand *source = &alu->sources[index];
	const bool flushed =
		flushes(mode, source->type, KEEP_SOURCE_DENORMALS) &&
		!(alu->operation->traits & (RAW_SOURCES | (index ? 0 : RAW_FIRST_SOURCE)));

	if (source->kind == ABSENT)
		return core->wave->vgpr;
	if (source->kind == VECTOR && !source->modified && !flushed)
		return vector_rows(core->wave, source->reg);

	lane_row *staged = stage_source(core, alu, index, is_wave64);

	if (flushed)
		flush_denormals(staged, source->type, is_wave64);
	widen_if_mixed(*staged, alu, index, is_wave64);
	return staged;
}

static int host_rounding(enum type result, u32 mode)
{
	static const int roundings[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };

	return roundings[bits_at(mode, result == TYPE_f32 ? MODE_ROUND_SINGLE : MODE_ROUND_DOUBLE,
				 2)];
}

/* MODE as an operation sees it. */
ALWAYS_INLINE u32 mode_for(const struct operation *operation, u32 mode)
{
	if (operation->traits & APPROXIMATES)
		mode &= ~MODE_ROUNDING;
	if (operation->traits & NEVER_FLUSHES)
		mode |= MODE_DENORMALS;
	return operation->traits & ALWAYS_FLUSHES ? mode & ~MODE_DENORMALS : mode;
}

/* A quick look for flush_tiny_results. In a double only the high word is compared. */
ALWAYS_INLINE bool has_smallest_normal(lane_row *rows, enum type type, bool is_wave64)
{
	const u32 exponent = exponent_bits_of(type);
	const u32 *top = rows[is_wide(type)];
	u32 found = 0;

	FOR_LANES(is_wave64)
		found |= (top[lane] & ~sign_bit_of(type)) == (exponent & -exponent);
	return found;
}

static u64 compute(struct core *core, const struct instruction *in, const struct alu *alu,
		   u64 active, lane_row *result)
{
	const struct operation *operation = alu->operation;
	const enum type type = operation->result;
	const u32 mode = mode_for(operation, core->wave->mode);
	const int rounding = host_rounding(type, mode);
	const bool is_directed = rounding != FE_TONEAREST; /* the host never is otherwise */
	const bool is_wave64 = active >> BATCH;
	const struct lane_inputs inputs = { .carries = scalar_pair(core->wave, alu->carry_in),
					    .mode = mode,
					    .kind = alu->kind,
					    .clamp = alu->clamp,
					    .is_wave64 = is_wave64 };
	lane_row *sources[3];

	for (unsigned i = 0; i < 3; i++)
		sources[i] = fetch_source(core, alu, i, mode, is_wave64);
	if (UNLIKELY(mode & in->mode_bits & MODE_MATH))
		check_math(core, in, alu, sources, inputs, active);
	if (is_directed && (operation->traits & ROUNDS))
		fesetround(rounding);

	const u64 carries = operation->lanes(result, sources[0], sources[1], sources[2], inputs);

	if (flushes(mode, type, KEEP_RESULT_DENORMALS) && !(operation->traits & SELECTS)) {
		if ((operation->traits & UNDERFLOWS) &&
		    has_smallest_normal(result, type, is_wave64))
			flush_tiny_results(operation, sources, mode, active, result);
		flush_denormals(result, type, is_wave64);
	}
	if (is_directed && alu->output_scale)
		fesetround(rounding); /* it decides what an overflow gives */
	if (is_float(type) && (alu->clamp || alu->output_scale))
		apply_output_modifiers(alu, mode, active, result);
	if (is_directed)
		fesetround(FE_TONEAREST);
	return carries;
}

void store_result(struct wave *wave, const struct alu *alu, u64 active, lane_row *result)
{
	const enum type type = alu->operation->result;
	const struct field field = field_of_part(is_wide(type) ? DWORD : alu->result_part);
	const u32 bits = (u32)(low_bits(field.width) << field.first);

	if (alu->result == REG_NONE)
		return;
	lane_row *registers = vector_rows(wave, alu->result);

	if (field.width < 32) {
		const u32 kept = alu->unused_bits == UNUSED_KEEP ? ~bits : 0;

		select_part(result[0], result[0], field.width == 8 ? BYTE_0 : WORD_0,
			    alu->unused_bits == UNUSED_SIGN, active >> BATCH);
		FOR_LANES(active >> BATCH)
			result[0][lane] = merge_bits(result[0][lane] << field.first,
						     registers[0][lane], kept);
	}
	for (unsigned row = 0; row < registers_of(type); row++)
		blend_row(registers[row], result[row], active);
}

/* Adds M0 to register numbers. Out of range, a source is v0 and a result is dropped. */
static void index_registers(const struct wave *wave, const struct instruction *in, struct alu *alu)
{
	const u32 flags = in->opcode->flags;
	const u32 m0 = wave->sgpr[REG_M0];
	const bool split = flags & RELATIVE_SPLIT;
	u32 offsets[4] = { 0 }; /* for the sources as encoded, and the result */

	if (flags & RELATIVE_SOURCE)
		offsets[0] = split ? bits_at(m0, 0, 10) : m0;
	if (flags & RELATIVE_RESULT)
		offsets[3] = split ? bits_at(m0, 16, 10) : m0;
	for (unsigned i = 0; (wave->mode & in->mode_bits & MODE_GPR_INDEX) && i < 4; i++)
		offsets[i] = bit_at(m0, 12 + i) ? bits_at(m0, 0, 8) : 0;
	for (unsigned i = 0; i < 3; i++) {
		struct operand *source = &alu->sources[(flags & REVERSED) && i < 2 ? 1 - i : i];

		if (source->kind == VECTOR) {
			const unsigned reg =
				relative_register(wave, source->reg, offsets[i], source->type);

			source->reg = reg == REG_NONE ? REG_VGPR : reg;
		}
	}
	alu->result = relative_register(wave, alu->result, offsets[3], alu->operation->result);
}

static u64 permute_source(struct core *core, const struct dpp *dpp, const struct alu *alu)
{
	const struct operand *source = &alu->sources[alu->sources[1].permuted];
	u64 active = 0;

	for (unsigned row = 0; row < registers_of(source->type); row++)
		active = permute_by_dpp(core, dpp, vector_register(core->wave, source->reg + row),
					core->permuted[row]);
	return active;
}

/* Both halves of a dual or packed instruction read their sources before either writes. */
void execute_on_lanes(struct core *core, const struct instruction *in)
{
	struct wave *wave = core->wave;
	const struct alu *alus = in->alu;
	const unsigned count = in->alu_count;
	struct alu indexed[2];
	u64 carries = 0;

	if (UNLIKELY((wave->mode & in->mode_bits & MODE_GPR_INDEX) ||
		     (in->opcode->flags & RELATIVE_BOTH))) {
		memcpy(indexed, in->alu, sizeof(indexed));
		for (unsigned i = 0; i < count; i++)
			index_registers(wave, in, &indexed[i]);
		alus = indexed;
	}
	const u64 active = in->dpp.form ? permute_source(core, &in->dpp, alus) : active_lanes(wave);

	for (unsigned i = 0; active && i < count; i++)
		carries = compute(core, in, &alus[i], active, core->staged_results[i]);
	for (unsigned i = 0; active && i < count; i++)
		store_result(wave, &alus[i], active, core->staged_results[i]);
	if (alus->carry_out != REG_NONE)
		set_lane_mask(wave, alus->carry_out, carries & active);
	if (in->writes_exec)
		set_lane_mask(wave, REG_EXEC, carries & active);
}

/* A half clears the rest of its SGPR ("SALU Floating Point" in AMD's RDNA3.5 guide). */
void execute_on_scalars(struct core *core, const struct instruction *in)
{
	const enum type type = in->alu[0].operation->result;
	lane_row *result = core->staged_results[0];
	const u64 outcomes = compute(core, in, in->alu, 1, result);

	if (type == TYPE_none)
		core->wave->scc = bit_at(outcomes, 0);
	else
		write_scalar(core->wave, in->alu[0].result,
			     bits_at(result[0][0], 0, is_half(type) ? 16 : 32), false);
}
