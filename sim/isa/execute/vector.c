/*
 * The vector ALU around the lane functions: it gathers the sources, applies modifiers and MODE,
 * and writes the lanes that EXEC allows. Most instructions need few of these steps and take a
 * short path. Every path is compiled for each kind of host.
 */
#include "isa/execute/lanes.h"
#include "isa/execute/math_exceptions.h"
#include "isa/operations.h"

#include <fenv.h>

ALWAYS_INLINE void broadcast(u32 *row, u32 value, bool is_wave64)
{
	FOR_LANES(is_wave64)
		row[lane] = value;
}

/* Vector registers and constants have rows already, and cost no branch. */
ALWAYS_INLINE lane_row *fetch(struct wave *wave, const struct instruction *in,
			      const struct operand *source, lane_row *staged, bool is_wave64)
{
	if (UNLIKELY(source->kind >= SCALAR)) {
		const u64 value = read_scalar(wave, source);

		broadcast(staged[0], (u32)value, is_wave64);
		if (is_wide(source->type))
			broadcast(staged[1], (u32)(value >> 32), is_wave64);
		return staged;
	}
	return rows_at(wave, in, source->kind == VECTOR, source->rows);
}

ALWAYS_INLINE struct lane_inputs inputs_of(const struct wave *wave, const struct alu *alu,
					   bool is_wave64)
{
	return (struct lane_inputs){ is_wave64 ? scalar_pair(wave, alu->carry_in)
					       : wave->sgpr[alu->carry_in],
				     wave->mode,
				     alu->kind,
				     alu->clamp,
				     is_wave64,
				     false };
}

/* Changes the given bits of the active lanes. */
ALWAYS_INLINE void blend(u32 *to, const u32 *from, u64 active, u32 bits)
{
	FOR_LANES(active >> BATCH)
		to[lane] = merge_bits(to[lane], from[lane],
				      (u32)(active >> batch) & lane_bits[place] ? bits : 0);
}

ALWAYS_INLINE void store_carries(struct wave *wave, const struct instruction *in, u64 carries)
{
	if (in->alu[0].carry_out != REG_NONE)
		set_lane_mask(wave, in->alu[0].carry_out, carries);
	if (in->writes_exec)
		set_lane_mask(wave, REG_EXEC, carries);
}

ALWAYS_INLINE u64 compute_plain(struct core *core, const struct instruction *in,
				const struct alu *alu, lane_row *result, bool is_wave64,
				enum host host)
{
	struct wave *wave = core->wave;
	lane_row *a = fetch(wave, in, &alu->sources[0], core->staged_sources[0], is_wave64);
	lane_row *b = fetch(wave, in, &alu->sources[1], core->staged_sources[1], is_wave64);
	lane_row *c = fetch(wave, in, &alu->sources[2], core->staged_sources[2], is_wave64);

	return alu->operation->lanes[host](result, a, b, c, inputs_of(wave, alu, is_wave64));
}

ALWAYS_INLINE void run_single(struct core *core, const struct instruction *in, bool is_wave64,
			      enum host host)
{
	if (is_straight(core->wave, in, is_wave64))
		compute_plain(core, in, in->alu, vector_rows(core->wave, in->alu[0].result),
			      is_wave64, host);
	else
		vector_paths[host][PATH_PLAIN_32 + is_wave64](core, in);
}

ALWAYS_INLINE void run_plain(struct core *core, const struct instruction *in, bool is_wave64,
			     enum host host)
{
	struct wave *wave = core->wave;
	const bool straight = is_straight(wave, in, is_wave64);
	const u64 active = is_wave64 ? scalar_pair(wave, REG_EXEC) : wave->sgpr[REG_EXEC];
	u64 carries = 0;

	if (UNLIKELY((wave->mode ^ MODE_USUAL) & in->mode_bits)) {
		vector_paths[host][PATH_ANY](core, in);
		return;
	}
	for (const struct alu *alu = in->alu; active && alu < in->alu + in->alu_count; alu++) {
		lane_row *destination = vector_rows(wave, alu->result);

		carries = compute_plain(core, in, alu,
					straight ? destination : core->staged_results[0], is_wave64,
					host);
		for (unsigned row = 0; !straight && row < registers_of(alu->operation->result);
		     row++)
			blend(destination[row], core->staged_results[0][row], active, UINT32_MAX);
	}
	store_carries(wave, in, carries & active);
}

static struct field field_of_part(enum part part)
{
	if (part <= BYTE_3)
		return (struct field){ 8 * part, 8 };
	return part <= WORD_1 ? (struct field){ 16 * (part - WORD_0), 16 }
			      : (struct field){ 0, 32 };
}

ALWAYS_INLINE void select_part(u32 *row, enum part part, bool sign_extended, bool is_wave64)
{
	const struct field field = field_of_part(part);
	const unsigned left = 32 - field.first - field.width;
	const u32 kept = sign_extended ? UINT32_MAX : (u32)low_bits(field.width);

	if (part < DWORD)
		FOR_LANES(is_wave64)
			row[lane] = (u32)((i32)(row[lane] << left) >> (32 - field.width)) & kept;
	else if (part > DWORD)
		FOR_LANES(is_wave64)
			row[lane] = pack_halves(row[lane] >> (part == WORD_0_TWICE ? 0 : 16),
						row[lane] >> (part == WORD_1_TWICE ? 16 : 0));
}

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

/* A source with its modifiers and MODE applied: in the core's staging rows, if any do apply. */
ALWAYS_INLINE lane_row *fetch_modified(struct core *core, const struct instruction *in,
				       const struct alu *alu, unsigned index, u32 mode,
				       bool is_wave64)
{
	const struct operand *source = &alu->sources[index];
	const bool wide = is_wide(source->type);
	const bool flushed = flushes(mode, source->type, KEEP_SOURCE_DENORMALS) &&
			     !(alu->operation->traits & RAW_SOURCES);
	const u32 kept = ~source->cleared;
	const u32 flipped = source->flipped;
	lane_row *staged = core->staged_sources[index];
	lane_row *rows = source->permuted ? core->permuted
					  : fetch(core->wave, in, source, staged, is_wave64);

	if (!source->modified && !flushed)
		return rows;
	FOR_LANES(is_wave64)
		staged[0][lane] = rows[0][lane];
	select_part(staged[0], source->part, source->sign_extended, is_wave64);

	const u32 *top = wide ? rows[1] : staged[0];

	FOR_LANES(is_wave64)
		staged[wide][lane] = (top[lane] & kept) ^ flipped;
	if (flushed)
		flush_denormals(staged, source->type, is_wave64);
	if (source->type != alu->operation->sources[index]) /* a half in a mixed instruction */
		FOR_LANES(is_wave64)
			staged[0][lane] = f32_bits(f32_of_half(staged[0][lane]));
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

ALWAYS_INLINE u64 compute(struct core *core, const struct instruction *in, const struct alu *alu,
			  u64 active, lane_row *result, enum host host)
{
	const struct operation *operation = alu->operation;
	const enum type type = operation->result;
	const u32 mode = mode_for(operation, core->wave->mode);
	const int rounding = host_rounding(type, mode);
	const bool is_directed = rounding != FE_TONEAREST; /* the host never is otherwise */
	const bool is_wave64 = active >> BATCH;
	struct lane_inputs inputs = inputs_of(core->wave, alu, is_wave64);
	lane_row *sources[3];

	inputs.mode = mode;
	for (unsigned i = 0; i < 3; i++)
		sources[i] = fetch_modified(core, in, alu, i, mode, is_wave64);
	if (UNLIKELY(mode & in->mode_bits & MODE_MATH))
		check_math(core, in, alu, sources, inputs, active);
	if (is_directed && (operation->traits & ROUNDS))
		fesetround(rounding);

	const u64 carries =
		operation->lanes[host](result, sources[0], sources[1], sources[2], inputs);

	if (flushes(mode, type, KEEP_RESULT_DENORMALS)) {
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

ALWAYS_INLINE void store(struct wave *wave, const struct alu *alu, u64 active, lane_row *result)
{
	const enum type type = alu->operation->result;
	const struct field field = field_of_part(is_wide(type) ? DWORD : alu->result_part);
	const u32 bits = (u32)(low_bits(field.width) << field.first);

	if (field.width < 32) {
		select_part(result[0], field.width == 8 ? BYTE_0 : WORD_0,
			    alu->unused_bits == UNUSED_SIGN, active >> BATCH);
		FOR_LANES(active >> BATCH)
			result[0][lane] <<= field.first;
	}
	for (unsigned row = 0; alu->result != REG_NONE && row < registers_of(type); row++)
		blend(vector_register(wave, alu->result + row), result[row], active,
		      alu->unused_bits == UNUSED_KEEP ? bits : UINT32_MAX);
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

			source->rows = offset_in_wave(reg == REG_NONE ? REG_VGPR : reg);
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
ALWAYS_INLINE void run_any(struct core *core, const struct instruction *in, enum host host)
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
		carries = compute(core, in, &alus[i], active, core->staged_results[i], host);
	for (unsigned i = 0; active && i < count; i++)
		store(wave, &alus[i], active, core->staged_results[i]);
	store_carries(wave, in, carries & active);
}

/* A half clears the rest of its SGPR ("SALU Floating Point" in AMD's RDNA3.5 guide). */
void execute_on_scalars(struct core *core, const struct instruction *in)
{
	const enum type type = in->alu[0].operation->result;
	lane_row *result = core->staged_results[0];
	const u64 outcomes = compute(core, in, in->alu, 1, result, in->host);

	if (type == TYPE_none)
		core->wave->scc = bit_at(outcomes, 0);
	else
		write_scalar(core->wave, in->alu[0].result,
			     bits_at(result[0][0], 0, is_half(type) ? 16 : 32), false);
}

#define DEFINE_PATH(name, function, ...)                                                   \
	static void name##_portable(struct core *core, const struct instruction *in)       \
	{                                                                                  \
		function(core, in, ##__VA_ARGS__, HOST_PORTABLE);                          \
	}                                                                                  \
	static WITH_AVX2 void name##_avx2(struct core *core, const struct instruction *in) \
	{                                                                                  \
		function(core, in, ##__VA_ARGS__, HOST_AVX2);                              \
	}

DEFINE_PATH(single_32, run_single, false)
DEFINE_PATH(single_64, run_single, true)
DEFINE_PATH(plain_32, run_plain, false)
DEFINE_PATH(plain_64, run_plain, true)
DEFINE_PATH(any, run_any)

execute_function *const vector_paths[HOSTS][VECTOR_PATHS] = {
	{ single_32_portable, single_64_portable, plain_32_portable, plain_64_portable,
	  any_portable },
	{ single_32_avx2, single_64_avx2, plain_32_avx2, plain_64_avx2, any_avx2 },
};
