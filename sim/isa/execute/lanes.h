/*
 * How a vector operation is written: as an expression for one lane. The macros here put it in a
 * loop over the lanes that the compiler turns into SIMD. EXEC, modifiers and MODE are not its
 * business: vector.c deals with them before and after. Pure functions, for any thread.
 */
#ifndef SIM_ISA_EXECUTE_LANES_H
#define SIM_ISA_EXECUTE_LANES_H

#include "isa/core.h"
#include "isa/execute/results.h"

#define BATCH 32 /* lanes; a wave64 takes two */

/* All lanes run the same code. The static analyser would take minutes to combine their branches. */
#ifdef __clang_analyzer__
#define LANES_IN_LOOP 1
#else
#define LANES_IN_LOOP BATCH
#endif

/* No lane touches another's words, so the compiler need not care whether two rows are the same. */
#ifdef __clang__
#define INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

/* Runs the next statement for `lane` = `batch` + `place`, in batches of a fixed length. */
#define FOR_LANES(is_wave64)                                                       \
	for (size_t batch = 0; batch <= ((is_wave64) ? BATCH : 0); batch += BATCH) \
		INDEPENDENT_LANES                                                  \
	for (size_t place = 0, lane = batch; place < LANES_IN_LOOP; place++, lane++)

/* A table, since the portable SIMD instructions cannot shift each lane by its own amount. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const u32 lane_bits[BATCH] = { FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
				      FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28) };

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

/* A plain copy would be made in narrower pieces, which the next instruction's loads wait for. */
ALWAYS_INLINE void release_batch(u32 *to, const u32 *held)
{
	typedef u32 piece __attribute__((vector_size(32), aligned(4), may_alias));

	for (size_t i = 0; i < BATCH * sizeof(u32) / sizeof(piece); i++)
		((piece *)to)[i] = ((const piece *)held)[i];
}

/*
 * The expressions see the sources `a`, `b` and `c`, this lane's `carry` (0 or 1) and `lane_bit`,
 * `mode`, `clamp`, the opcode's `kind`, and `upper` for lanes 32 to 63. The second also sees
 * `result`. An operation that PASSES_NANS holds its results back, since they may take the place of
 * a source. If one is a NaN it writes nothing, and says so in place of carries, which it has none
 * of.
 */
#define LANE_LOOP(name, result_type, first, second, third, traits, expression, carry_out)    \
	ALWAYS_INLINE u32 name##_batch(LANE_ROWS, struct lane_inputs inputs, bool upper)     \
	{                                                                                    \
		const u32 mode = inputs.mode;                                                \
		const u32 kind = inputs.kind;                                                \
		const bool clamp = inputs.clamp;                                             \
		const u32 carries_in = (u32)(inputs.carries >> BATCH * upper);               \
		const bool holds = (traits) & PASSES_NANS;                                   \
		u32 carries_out = 0;                                                         \
		u32 held[2][BATCH];                                                          \
		u32 *const low = holds ? held[0] : result_rows[0] + (size_t)BATCH * upper;   \
		u32 *const high = holds ? held[1] : low + MAX_LANES;                         \
                                                                                             \
		(void)b_rows, (void)c_rows, (void)mode, (void)kind, (void)clamp;             \
		INDEPENDENT_LANES                                                            \
		for (size_t place = 0; place < LANES_IN_LOOP; place++) {                     \
			const size_t lane = place + (size_t)BATCH * upper;                   \
			const u32 lane_bit = lane_bits[place];                               \
			const u32 carry = (carries_in & lane_bit) != 0;                      \
			const first a = (first)LOAD_##first(a_rows);                         \
			const second b = (second)LOAD_##second(b_rows);                      \
			const third c = (third)LOAD_##third(c_rows);                         \
			const result_type result = (result_type)(expression);                \
			const u64 bits = BITS_##result_type(result);                         \
                                                                                             \
			(void)b, (void)c, (void)carry;                                       \
			carries_out |=                                                       \
				holds ? -(u32)IS_NAN(result) : lane_bit & -(u32)(carry_out); \
			if (TYPE_##result_type != TYPE_none)                                 \
				low[place] = (u32)bits;                                      \
			if (is_wide(TYPE_##result_type))                                     \
				high[place] = (u32)(bits >> 32);                             \
		}                                                                            \
		if (!holds || (UNLIKELY(carries_out) && !inputs.takes_any_nan))              \
			return carries_out;                                                  \
		for (unsigned row = 0; row < registers_of(TYPE_##result_type); row++)        \
			release_batch(result_rows[row] + (size_t)BATCH * upper, held[row]);  \
		return 0;                                                                    \
	}                                                                                    \
	LANE_FUNCTION(name, traits, portable, )

#define LANE_ROWS lane_row *result_rows, lane_row *a_rows, lane_row *b_rows, lane_row *c_rows
#define LANE_FUNCTION(name, traits, host, attributes)                                             \
	static attributes u64 name##_##host(LANE_ROWS, struct lane_inputs inputs)                 \
	{                                                                                         \
		u64 carries = 0;                                                                  \
		unsigned upper = 0;                                                               \
                                                                                                  \
		do {                                                                              \
			const u64 batch =                                                         \
				name##_batch(result_rows, a_rows, b_rows, c_rows, inputs, upper); \
                                                                                                  \
			if (((traits) & PASSES_NANS) && UNLIKELY(batch))                          \
				return compute_with_nans(result_rows, a_rows, b_rows, c_rows,     \
							 inputs, &op_##name, name##_##host,       \
							 BATCH * upper);                          \
			carries |= batch << BATCH * upper;                                        \
		} while (upper++ < inputs.is_wave64);                                             \
		return carries;                                                                   \
	}

#define LANE_OPERATION(name, result_type, first, second, third, operation_traits, fast) \
	const struct operation op_##name = {                                            \
		.lanes = { [HOST_PORTABLE] = name##_portable, [HOST_AVX2] = (fast) },   \
		.result = TYPE_##result_type,                                           \
		.sources = { TYPE_##first, TYPE_##second, TYPE_##third },               \
		.traits = (operation_traits)                                            \
	};

/* An operation that also gives each lane one bit: a carry, or the outcome of a comparison. */
#define WITH_CARRY(name, result_type, first, second, third, traits, expression, carry_out) \
	LANE_LOOP(name, result_type, first, second, third, traits, expression, carry_out)  \
	LANE_FUNCTION(name, traits, avx2, WITH_AVX2)                                       \
	LANE_OPERATION(name, result_type, first, second, third, traits, name##_avx2)

/* The usual operation. */
#define VECTOR(name, result_type, first, second, third, traits, expression) \
	WITH_CARRY(name, result_type, first, second, third, traits, expression, 0)

/* One that is seldom used or gains nothing from SIMD, and so is compiled only once. */
#define PLAIN(name, result_type, first, second, third, traits, expression)        \
	LANE_LOOP(name, result_type, first, second, third, traits, expression, 0) \
	LANE_OPERATION(name, result_type, first, second, third, traits, name##_portable)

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
