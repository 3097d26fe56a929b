/*
 * The vector ALU around the lane functions: it gathers the sources, applies modifiers and MODE,
 * and writes the lanes that EXEC allows. Most instructions need few of these steps and take the
 * plain path; both paths are compiled for each kind of host.
 */
#include "isa/execute/lanes.h"
#include "isa/operations.h"

#include <fenv.h>
#include <math.h>

/* Room for a value of up to 64 bits in each lane of a batch. */
struct batch {
	_Alignas(32) u32 rows[2][BATCH];
};

/* The same for a whole wave. */
struct wave_value {
	_Alignas(32) u32 rows[2][MAX_LANES];
};

ALWAYS_INLINE void broadcast(u32 *row, u32 value)
{
	for (unsigned lane = 0; lane < BATCH; lane++)
		row[lane] = value;
}

ALWAYS_INLINE void fetch(struct wave *wave, const struct operand *source, unsigned first_lane,
			 struct batch *room, const u32 *rows[2])
{
	if (source->kind == VECTOR) {
		rows[0] = vector_register(wave, source->reg) + first_lane;
		rows[1] = rows[0] + MAX_LANES;
	} else if (source->kind != ABSENT) {
		const u64 value = read_scalar(wave, source);

		broadcast(room->rows[0], (u32)value);
		if (is_wide(source->type))
			broadcast(room->rows[1], (u32)(value >> 32));
		rows[0] = room->rows[0];
		rows[1] = room->rows[1];
	}
}

ALWAYS_INLINE void start_batch(const struct wave *wave, const struct alu *alu, unsigned first_lane,
			       struct lanes *lanes)
{
	lanes->carries =
		alu->carry_in == REG_NONE ? 0 : wave->sgpr[alu->carry_in + first_lane / BATCH];
	lanes->mode = wave->mode;
	lanes->kind = alu->kind;
	lanes->clamp = alu->clamp;
	lanes->first_lane = first_lane;
}

/* Changes the given bits of the active lanes. */
ALWAYS_INLINE void blend(u32 *restrict to, const u32 *restrict from, u32 active, u32 bits)
{
	for (unsigned lane = 0; lane < BATCH; lane++)
		to[lane] = merge_bits(to[lane], from[lane], active & lane_bits[lane] ? bits : 0);
}

ALWAYS_INLINE void store_carries(struct wave *wave, const struct instruction *in, u64 carries)
{
	if (in->alu[0].carry_out != REG_NONE)
		set_lane_mask(wave, in->alu[0].carry_out, carries);
	if (in->writes_exec)
		set_lane_mask(wave, REG_EXEC, carries);
}

ALWAYS_INLINE u32 run_plain_batch(struct wave *wave, const struct alu *alu, unsigned first_lane,
				  u32 active, enum host host)
{
	const struct operation *operation = alu->operation;
	const bool direct = active == UINT32_MAX;
	u32 *destination = vector_register(wave, alu->result) + first_lane;
	struct batch rooms[3];
	struct batch result;
	struct lanes lanes;

	start_batch(wave, alu, first_lane, &lanes);
	fetch(wave, &alu->sources[0], first_lane, &rooms[0], lanes.sources[0]);
	fetch(wave, &alu->sources[1], first_lane, &rooms[1], lanes.sources[1]);
	fetch(wave, &alu->sources[2], first_lane, &rooms[2], lanes.sources[2]);
	lanes.result[0] = direct ? destination : result.rows[0];
	lanes.result[1] = direct ? destination + MAX_LANES : result.rows[1];

	const u32 carries = operation->lanes[host](&lanes);

	for (unsigned row = 0; !direct && row < registers_of(operation->result); row++)
		blend(destination + row * MAX_LANES, result.rows[row], active, UINT32_MAX);
	return carries & active;
}

ALWAYS_INLINE void run_plain(struct core *core, const struct instruction *in, enum host host)
{
	struct wave *wave = core->wave;
	const u64 active = active_lanes(wave);
	u64 carries = 0;

	if (UNLIKELY((wave->mode ^ MODE_USUAL) & (in->alu[0].mode_bits | in->alu[1].mode_bits))) {
		execute_any_lanes[host](core, in);
		return;
	}
	for (const struct alu *alu = in->alu; alu < in->alu + in->alu_count; alu++) {
		if ((u32)active)
			carries = run_plain_batch(wave, alu, 0, (u32)active, host);
		if (active >> BATCH)
			carries |= (u64)run_plain_batch(wave, alu, BATCH, active >> BATCH, host)
				   << BATCH;
	}
	store_carries(wave, in, carries);
}

static struct field field_of_part(enum part part)
{
	if (part <= BYTE_3)
		return (struct field){ 8 * part, 8 };
	return part <= WORD_1 ? (struct field){ 16 * (part - WORD_0), 16 }
			      : (struct field){ 0, 32 };
}

ALWAYS_INLINE void select_part(u32 *row, enum part part, bool sign_extended)
{
	const struct field field = field_of_part(part);
	const unsigned left = 32 - field.first - field.width;
	const u32 kept = sign_extended ? UINT32_MAX : (u32)low_bits(field.width);

	if (part < DWORD)
		for (unsigned lane = 0; lane < BATCH; lane++)
			row[lane] = (u32)((i32)(row[lane] << left) >> (32 - field.width)) & kept;
	else if (part > DWORD)
		for (unsigned lane = 0; lane < BATCH; lane++)
			row[lane] = pack_halves(row[lane] >> (part == WORD_0_TWICE ? 0 : 16),
						row[lane] >> (part == WORD_1_TWICE ? 16 : 0));
}

static bool flushes(u32 mode, enum type type, unsigned keep)
{
	return is_float(type) &&
	       !(mode >> (type == TYPE_f32 ? MODE_DENORM_SINGLE : MODE_DENORM_DOUBLE) & keep);
}

ALWAYS_INLINE void flush_denormals(u32 *low, u32 *high, enum type type)
{
	const u32 sign = type == TYPE_f16 ? F16_SIGN : F32_SIGN;
	const u32 exponent = type == TYPE_f16 ? F16_EXPONENT : F32_EXPONENT;

	if (type != TYPE_f64) {
		for (unsigned lane = 0; lane < BATCH; lane++)
			low[lane] &= low[lane] & exponent ? UINT32_MAX : sign;
		return;
	}
	for (unsigned lane = 0; lane < BATCH; lane++) {
		if (!(high[lane] & F64_HIGH_EXPONENT)) {
			high[lane] &= sign;
			low[lane] = 0;
		}
	}
}

/* Points rows at a copy in room, with the source's modifiers and MODE applied, if any do apply. */
ALWAYS_INLINE void modify(const struct alu *alu, unsigned index, u32 mode, struct batch *room,
			  const u32 *rows[2])
{
	const struct operand *source = &alu->sources[index];
	const bool wide = is_wide(source->type);
	const bool flushed = flushes(mode, source->type, KEEP_SOURCE_DENORMALS) &&
			     !(alu->operation->traits & RAW_SOURCES);
	const u32 kept = ~source->cleared;
	const u32 flipped = source->flipped;

	if (source->kind == ABSENT || (!source->modified && !flushed))
		return;
	for (unsigned row = 0; row <= wide; row++) {
		copy_batch(room->rows[row], rows[row]);
		rows[row] = room->rows[row];
	}
	select_part(room->rows[0], source->part, source->sign_extended);
	for (unsigned lane = 0; lane < BATCH; lane++)
		room->rows[wide][lane] = (room->rows[wide][lane] & kept) ^ flipped;
	if (flushed)
		flush_denormals(room->rows[0], room->rows[1], source->type);
	if (source->type != alu->operation->sources[index]) /* a half in a mixed instruction */
		for (unsigned lane = 0; lane < BATCH; lane++)
			room->rows[0][lane] = f32_bits((f32)f16_from_bits(room->rows[0][lane]));
}

/* OMOD works only outside IEEE mode and with denormal results flushed. */
static f64 scale_and_clamp(f64 value, const struct alu *alu, u32 mode)
{
	static const f64 scales[] = { 1, 2, 4, 0.5 };

	if (alu->output_scale && !(mode & MODE_IEEE) &&
	    flushes(mode, alu->operation->result, KEEP_RESULT_DENORMALS))
		value = value == 0 ? 0 : value * scales[alu->output_scale];
	if (!alu->clamp || (isnan(value) && !(mode & MODE_DX10_CLAMP)))
		return value;
	return value > 0 ? SMALLER(value, 1) : 0;
}

static void apply_output_modifiers(const struct alu *alu, u32 mode, u32 *low, u32 *high)
{
	for (unsigned lane = 0; lane < BATCH; lane++) {
		if (alu->operation->result == TYPE_f16) {
			low[lane] = f16_bits(scale_and_clamp(f16_from_bits(low[lane]), alu, mode),
					     mode);
		} else if (alu->operation->result == TYPE_f32) {
			low[lane] =
				f32_bits((f32)scale_and_clamp(f32_from_bits(low[lane]), alu, mode));
		} else {
			const f64 value = f64_from_bits(join_words(low[lane], high[lane]));
			const u64 bits = f64_bits(scale_and_clamp(value, alu, mode));

			low[lane] = (u32)bits;
			high[lane] = (u32)(bits >> 32);
		}
	}
}

/* The host rounds to nearest at all other times. */
static u32 run_rounded(const struct operation *operation, const struct lanes *lanes, enum host host)
{
	static const int host_roundings[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	const enum rounding rounding =
		bits_at(lanes->mode,
			operation->result == TYPE_f32 ? MODE_ROUND_SINGLE : MODE_ROUND_DOUBLE, 2);

	if (rounding == ROUND_NEAREST || !(operation->traits & ROUNDS))
		return operation->lanes[host](lanes);
	fesetround(host_roundings[rounding]);

	const u32 carries = operation->lanes[host](lanes);

	fesetround(FE_TONEAREST);
	return carries;
}

ALWAYS_INLINE u32 compute_batch(struct wave *wave, const struct alu *alu, unsigned first_lane,
				const struct wave_value *permuted, struct wave_value *result,
				enum host host)
{
	const enum type type = alu->operation->result;
	struct batch rooms[3];
	struct lanes lanes;

	start_batch(wave, alu, first_lane, &lanes);
	for (unsigned i = 0; i < 3; i++) {
		fetch(wave, &alu->sources[i], first_lane, &rooms[i], lanes.sources[i]);
		for (unsigned row = 0; alu->sources[i].permuted && row < 2; row++)
			lanes.sources[i][row] = permuted->rows[row] + first_lane;
		modify(alu, i, wave->mode, &rooms[i], lanes.sources[i]);
	}
	lanes.result[0] = result->rows[0] + first_lane;
	lanes.result[1] = result->rows[1] + first_lane;

	const u32 carries = run_rounded(alu->operation, &lanes, host);

	if (is_float(type) && (alu->clamp || alu->output_scale))
		apply_output_modifiers(alu, wave->mode, lanes.result[0], lanes.result[1]);
	if (flushes(wave->mode, type, KEEP_RESULT_DENORMALS))
		flush_denormals(lanes.result[0], lanes.result[1], type);
	return carries;
}

ALWAYS_INLINE void store_batch(struct wave *wave, const struct alu *alu, unsigned first_lane,
			       u32 active, struct wave_value *result)
{
	const enum type type = alu->operation->result;
	const struct field field = field_of_part(is_wide(type) ? DWORD : alu->result_part);
	const u32 bits = (u32)(low_bits(field.width) << field.first);

	for (unsigned row = 0; alu->result != REG_NONE && row < registers_of(type); row++) {
		u32 *values = result->rows[row] + first_lane;

		if (field.width < 32) {
			select_part(values, field.width == 8 ? BYTE_0 : WORD_0,
				    alu->unused_bits == UNUSED_SIGN);
			for (unsigned lane = 0; lane < BATCH; lane++)
				values[lane] <<= field.first;
		}
		blend(vector_register(wave, alu->result + row) + first_lane, values, active,
		      alu->unused_bits == UNUSED_KEEP ? bits : UINT32_MAX);
	}
}

/* Adds M0 to register numbers. Out of range, a source is v0 and a result is dropped. */
static void index_registers(const struct wave *wave, u32 flags, struct alu *alu)
{
	const u32 m0 = wave->sgpr[REG_M0];
	const bool split = flags & RELATIVE_SPLIT;
	u32 offsets[4] = { 0 }; /* for the sources as encoded, and the result */

	if (flags & RELATIVE_SOURCE)
		offsets[0] = split ? bits_at(m0, 0, 10) : m0;
	if (flags & RELATIVE_RESULT)
		offsets[3] = split ? bits_at(m0, 16, 10) : m0;
	for (unsigned i = 0; (wave->mode & alu->mode_bits & MODE_GPR_INDEX) && i < 4; i++)
		offsets[i] = bit_at(m0, 12 + i) ? bits_at(m0, 0, 8) : 0;
	for (unsigned i = 0; i < 3; i++) {
		struct operand *source = &alu->sources[(flags & REVERSED) && i < 2 ? 1 - i : i];

		if (source->kind == VECTOR)
			source->reg = LARGER(
				relative_register(wave, source->reg, offsets[i], source->type),
				REG_VGPR);
	}
	alu->result = relative_register(wave, alu->result, offsets[3], alu->operation->result);
}

static u64 permute_source(struct core *core, const struct dpp *dpp, const struct alu *alu,
			  struct wave_value *permuted)
{
	const struct operand *source = &alu->sources[alu->sources[1].permuted];
	u64 active = 0;

	for (unsigned row = 0; row < registers_of(source->type); row++)
		active = permute_by_dpp(core, dpp, vector_register(core->wave, source->reg + row),
					permuted->rows[row]);
	return active;
}

/* Both halves of a dual or packed instruction read their sources before either writes. */
ALWAYS_INLINE void run_any(struct core *core, const struct instruction *in, enum host host)
{
	struct wave *wave = core->wave;
	const struct alu *alus = in->alu;
	const unsigned count = in->alu_count;
	struct alu indexed[2];
	struct wave_value permuted;
	struct wave_value results[2];
	u64 carries = 0;

	if (UNLIKELY((wave->mode & alus->mode_bits & MODE_GPR_INDEX) ||
		     (in->opcode->flags & RELATIVE_BOTH))) {
		memcpy(indexed, in->alu, sizeof(indexed));
		for (unsigned i = 0; i < count; i++)
			index_registers(wave, in->opcode->flags, &indexed[i]);
		alus = indexed;
	}
	const u64 active =
		in->dpp.form ? permute_source(core, &in->dpp, alus, &permuted) : active_lanes(wave);

	for (unsigned first = 0; first < MAX_LANES; first += BATCH) {
		if (!(u32)(active >> first))
			continue;
		for (unsigned i = 0; i < count; i++)
			carries |= (u64)compute_batch(wave, &alus[i], first, &permuted, &results[i],
						      host)
				   << first;
		for (unsigned i = 0; i < count; i++)
			store_batch(wave, &alus[i], first, (u32)(active >> first), &results[i]);
	}
	store_carries(wave, in, carries & active);
}

static void plain_portable(struct core *core, const struct instruction *in)
{
	run_plain(core, in, HOST_PORTABLE);
}

static WITH_AVX2 void plain_avx2(struct core *core, const struct instruction *in)
{
	run_plain(core, in, HOST_AVX2);
}

static void any_portable(struct core *core, const struct instruction *in)
{
	run_any(core, in, HOST_PORTABLE);
}

static WITH_AVX2 void any_avx2(struct core *core, const struct instruction *in)
{
	run_any(core, in, HOST_AVX2);
}

execute_function *const execute_plain_lanes[HOSTS] = { plain_portable, plain_avx2 };
execute_function *const execute_any_lanes[HOSTS] = { any_portable, any_avx2 };
