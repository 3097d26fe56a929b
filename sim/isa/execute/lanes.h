/*
 * How a vector operation is written: as an expression for one lane. The macros here put it in a
 * loop over the lanes that the compiler turns into SIMD. EXEC, modifiers and MODE are not its
 * business: vector.c and direct.h deal with them. Pure functions, for any thread.
 */
#ifndef SIM_ISA_EXECUTE_LANES_H
#define SIM_ISA_EXECUTE_LANES_H

#include "isa/execute/direct.h"
#include "isa/execute/results.h"

#define LOAD_WORD(rows) (rows)[0][lane]
#define LOAD_PAIR(rows) join_words((rows)[0][lane], (rows)[1][lane])
#define LOAD_none(rows) 0
#define LOAD_u16 LOAD_WORD
#define LOAD_i16 LOAD_WORD
#define LOAD_f16(rows) f16_from_bits(LOAD_WORD(rows))
#define LOAD_u32 LOAD_WORD
#define LOAD_i32 LOAD_WORD
#define LOAD_f32(rows) f32_from_bits(LOAD_WORD(rows))
#define LOAD_u16x2 LOAD_WORD
#define LOAD_f16x2 LOAD_WORD
#define LOAD_bf16x2 LOAD_WORD
#define LOAD_u64 LOAD_PAIR
#define LOAD_i64 LOAD_PAIR
#define LOAD_f64(rows) f64_from_bits(LOAD_PAIR(rows))

#define BITS_none (u32)
#define BITS_u16 (u16)
#define BITS_i16 (u16)
#define BITS_f16(value) f16_bits(value, mode)
#define BITS_u32 (u32)
#define BITS_i32 (u32)
#define BITS_f32 f32_bits
#define BITS_u64 (u64)
#define BITS_i64 (u64)
#define BITS_f64 f64_bits

#define IS_NAN(value) \
	(__builtin_isnan(_Generic(value, f32: (value), f64: (value), default: 0.0F)) != 0)

#define LANE_ROWS lane_row *result_rows, lane_row *a_rows, lane_row *b_rows, lane_row *c_rows

/*
 * The expressions see the sources `a`, `b` and `c`, this lane's `carry` (0 or 1) and `lane_bit`,
 * `mode`, `clamp`, the opcode's `kind`, and `upper` for lanes 32 to 63. The second also sees
 * `result`.
 */
#define BATCH_FUNCTION(name, result_type, first, second, third, traits, expression, carry_out)     \
	ALWAYS_INLINE void name##_batch(struct batch *batch, lane_row *a_rows, lane_row *b_rows,   \
					lane_row *c_rows, struct lane_inputs inputs, size_t upper) \
	{                                                                                          \
		const u32 mode = inputs.mode;                                                      \
		const u32 kind = inputs.kind;                                                      \
		const bool clamp = inputs.clamp;                                                   \
		_Alignas(64) u32 carries_in[BATCH];                                                \
                                                                                                   \
		(void)b_rows, (void)c_rows, (void)mode, (void)kind, (void)clamp;                   \
		if ((traits) & READS_CARRY)                                                        \
			flags_of_mask(carries_in, (u32)(inputs.carries >> BATCH * upper));         \
		FOR_BATCH {                                                                        \
			const size_t lane = place + BATCH * upper;                                 \
			const u32 lane_bit = lane_bits[place];                                     \
			const u32 carry = (traits) & READS_CARRY ? carries_in[place] & 1 : 0;      \
			const first a = (first)LOAD_##first(a_rows);                               \
			const second b = (second)LOAD_##second(b_rows);                            \
			const third c = (third)LOAD_##third(c_rows);                               \
			const result_type result = (result_type)(expression);                      \
			const u64 bits = BITS_##result_type(result);                               \
                                                                                                   \
			(void)b, (void)c, (void)carry, (void)lane_bit;                             \
			if ((traits) & (PASSES_NANS | WRITES_CARRY))                               \
				batch->flags[place] = (traits) & PASSES_NANS                       \
							      ? -(u32)IS_NAN(result)               \
							      : -(u32)(carry_out);                 \
			if (TYPE_##result_type != TYPE_none)                                       \
				batch->words[0][place] = (u32)bits;                                \
			if (is_wide(TYPE_##result_type))                                           \
				batch->words[1][place] = (u32)(bits >> 32);                        \
		}                                                                                  \
		if ((traits) & WRITES_CARRY)                                                       \
			batch->carries = mask_of_flags(batch->flags);                              \
	}                                                                                          \
	static u64 name##_lanes(LANE_ROWS, struct lane_inputs inputs)                              \
	{                                                                                          \
		return compute_lanes(result_rows, a_rows, b_rows, c_rows, inputs, &op_##name,      \
				     name##_batch, TYPE_##result_type, traits);                    \
	}

/* The body of a lane function. An operation that PASSES_NANS has no carries. */
ALWAYS_INLINE u64 compute_lanes(LANE_ROWS, struct lane_inputs inputs,
				const struct operation *operation, batch_function *compute,
				enum type type, unsigned traits)
{
	u64 carries = 0;
	size_t upper = 0;

	do {
		struct batch batch;

		compute(&batch, a_rows, b_rows, c_rows, inputs, upper);
		if ((traits & PASSES_NANS) && !inputs.takes_any_nan &&
		    has_nans(&batch, type, UINT32_MAX))
			return compute_with_nans(result_rows, a_rows, b_rows, c_rows, inputs,
						 operation, operation->lanes, BATCH * upper);
		for (unsigned row = 0; row < registers_of(type); row++)
			copy_batch(result_rows[row] + BATCH * upper, batch.words[row]);
		if (traits & WRITES_CARRY)
			carries |= (u64)batch.carries << BATCH * upper;
	} while (upper++ < inputs.is_wave64);
	return carries;
}

#define LANE_OPERATION(name, result_type, first, second, third, operation_traits, short_cut) \
	const struct operation op_##name = { .lanes = name##_lanes,                          \
					     .direct = (short_cut),                          \
					     .result = TYPE_##result_type,                   \
					     .sources = { TYPE_##first, TYPE_##second,       \
							  TYPE_##third },                    \
					     .traits = (operation_traits) };

#define SHORT_CUT(name, batch_function, result_type, first, traits)                       \
	static STEP_FUNCTION(name##_directly)                                             \
	{                                                                                 \
		return run_directly(core, wave, step, batch_function, TYPE_##result_type, \
				    TYPE_##first, traits);                                \
	}

/* An operation whose short cut has a batch function of its own, which must give the same. */
#define WITH_OWN_BATCH(name, result_type, first, second, third, traits, expression, carry_out, \
		       batch_function)                                                         \
	BATCH_FUNCTION(name, result_type, first, second, third, traits, expression, carry_out) \
	SHORT_CUT(name, batch_function, result_type, first, traits)                            \
	LANE_OPERATION(name, result_type, first, second, third, traits, name##_directly)

/* An operation that also gives each lane one bit: a carry, or the outcome of a comparison. */
#define WITH_CARRY(name, result_type, first, second, third, traits, expression, carry_out)     \
	WITH_OWN_BATCH(name, result_type, first, second, third, traits, expression, carry_out, \
		       name##_batch)

/* The usual operation. */
#define VECTOR(name, result_type, first, second, third, traits, expression) \
	WITH_CARRY(name, result_type, first, second, third, traits, expression, 0)

/* One that is seldom used or slow anyway, and so gets no short cut. */
#define PLAIN(name, result_type, first, second, third, traits, expression)             \
	BATCH_FUNCTION(name, result_type, first, second, third, traits, expression, 0) \
	LANE_OPERATION(name, result_type, first, second, third, traits, NULL)

/* One word of a source in one lane, without modifiers. */
static inline u32 read_lane(struct wave *wave, const struct operand *source, unsigned word,
			    unsigned lane)
{
	if (source->kind == VECTOR)
		return vector_register(wave, source->reg + word)[lane];
	return word < 2 ? bits_at(read_scalar(wave, source), 32 * word, 32) : 0;
}

/* Moves a register's lanes as the instruction's DPP says. Returns the lanes that then take part. */
uint64_t permute_by_dpp(const struct core *core, const struct dpp *dpp, const u32 *from, u32 *to);

/* The VGPR that lies an offset beyond reg, or REG_NONE if the wave has no such register. */
static inline unsigned relative_register(const struct wave *wave, unsigned reg, u64 offset,
					 enum type type)
{
	const u64 end = reg >= REG_AGPR ? REG_END : REG_VGPR + wave->vgpr_count;

	return reg + offset + registers_of(type) <= end ? reg + offset : REG_NONE;
}

#endif
