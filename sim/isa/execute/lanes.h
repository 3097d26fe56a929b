/*
 * How a vector operation is written: as an expression for one lane. The macros here put it in a
 * loop over 32 lanes that the compiler turns into SIMD. EXEC, modifiers and MODE are not its
 * business: vector.c deals with them before and after. Pure functions, for any thread.
 */
#ifndef SIM_ISA_EXECUTE_LANES_H
#define SIM_ISA_EXECUTE_LANES_H

#include "isa/core.h"
#include "isa/execute/floats.h"

#define BATCH 32 /* lanes; a wave64 takes two */

/* All lanes run the same code. The static analyser would take minutes to combine their branches. */
#ifdef __clang_analyzer__
#define LANES_IN_LOOP 1
#else
#define LANES_IN_LOOP BATCH
#endif

/* Each value is a low and, if it has 64 bits, a high row of words. The result may be a source. */
struct lanes {
	const u32 *sources[3][2];
	u32 *result[2];
	u32 carries;
	u32 mode;
	uint8_t kind;
	uint8_t first_lane;
	bool clamp;
};

/* A table, since the portable SIMD instructions cannot shift each lane by its own amount. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const u32 lane_bits[BATCH] = { FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
				      FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28) };

#define LOAD_WORD(source) lanes->sources[source][0][lane]
#define LOAD_PAIR(source) join_words(LOAD_WORD(source), lanes->sources[source][1][lane])
#define LOAD_none(source) 0
#define LOAD_u16 LOAD_WORD
#define LOAD_i16 LOAD_WORD
#define LOAD_f16(source) f16_from_bits(LOAD_WORD(source))
#define LOAD_u32 LOAD_WORD
#define LOAD_i32 LOAD_WORD
#define LOAD_f32(source) f32_from_bits(LOAD_WORD(source))
#define LOAD_u16x2 LOAD_WORD
#define LOAD_f16x2 LOAD_WORD
#define LOAD_bf16x2 LOAD_WORD
#define LOAD_u64 LOAD_PAIR
#define LOAD_i64 LOAD_PAIR
#define LOAD_f64(source) f64_from_bits(LOAD_PAIR(source))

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

/*
 * The expressions see the sources `a`, `b` and `c`, this lane's `carry` (0 or 1) and `lane_bit`,
 * `mode`, `clamp`, the opcode's `kind`, and `upper` for lanes 32 to 63. The second also sees
 * `result`.
 */
#define LANE_LOOP(name, result_type, first, second, third, expression, carry_out)           \
	ALWAYS_INLINE u32 name##_loop(const struct lanes *lanes)                            \
	{                                                                                   \
		const u32 mode = lanes->mode;                                               \
		const u32 kind = lanes->kind;                                               \
		const bool clamp = lanes->clamp;                                            \
		const bool upper = lanes->first_lane;                                       \
		u32 rows[2][BATCH];                                                         \
		u32 carries = 0;                                                            \
                                                                                            \
		for (unsigned lane = 0; lane < LANES_IN_LOOP; lane++) {                     \
			const u32 lane_bit = lane_bits[lane];                               \
			const u32 carry = (lanes->carries & lane_bit) != 0;                 \
			const first a = (first)LOAD_##first(0);                             \
			const second b = (second)LOAD_##second(1);                          \
			const third c = (third)LOAD_##third(2);                             \
			const result_type result = (result_type)(expression);               \
			const u64 bits = BITS_##result_type(result);                        \
                                                                                            \
			(void)b, (void)c, (void)carry, (void)mode, (void)kind, (void)clamp, \
				(void)upper;                                                \
			rows[0][lane] = (u32)bits;                                          \
			rows[1][lane] = (u32)(bits >> 32);                                  \
			carries |= lane_bit & -(u32)(carry_out);                            \
		}                                                                           \
		for (unsigned row = 0; row < registers_of(TYPE_##result_type); row++)       \
			copy_batch(lanes->result[row], rows[row]);                          \
		return carries;                                                             \
	}                                                                                   \
	static u32 name##_portable(const struct lanes *lanes)                               \
	{                                                                                   \
		return name##_loop(lanes);                                                  \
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
	LANE_LOOP(name, result_type, first, second, third, expression, carry_out)          \
	static WITH_AVX2 u32 name##_avx2(const struct lanes *lanes)                        \
	{                                                                                  \
		return name##_loop(lanes);                                                 \
	}                                                                                  \
	LANE_OPERATION(name, result_type, first, second, third, traits, name##_avx2)

/* The usual operation. */
#define VECTOR(name, result_type, first, second, third, traits, expression) \
	WITH_CARRY(name, result_type, first, second, third, traits, expression, 0)

/* One that is seldom used or gains nothing from SIMD, and so is compiled only once. */
#define PLAIN(name, result_type, first, second, third, traits, expression) \
	LANE_LOOP(name, result_type, first, second, third, expression, 0)  \
	LANE_OPERATION(name, result_type, first, second, third, traits, name##_portable)

/* In whole SIMD registers: a later load can be forwarded only from a store that is as wide. */
ALWAYS_INLINE void copy_batch(u32 *to, const u32 *from)
{
	typedef u32 eight_words __attribute__((vector_size(32), aligned(4), may_alias));

	for (unsigned lane = 0; lane < BATCH; lane += 8)
		*(eight_words *)(to + lane) = *(const eight_words *)(from + lane);
}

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
