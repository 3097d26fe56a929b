/* The scalar ALU's arithmetic. */
#include "isa/execute/scalar.h"
#include "isa/execute/integers.h"
#include "isa/operations.h"

#define SGPR_COUNT 106

/* One load, since a pair is nearly always written as one. */
ALWAYS_INLINE u64 read_source(const struct wave *wave, const struct scalar_call *call,
			      unsigned index, enum type type)
{
	u64 value = 0;

	memcpy(&value, &wave->sgpr[call->sources[index]], 4 * registers_of(type));
	return value | (u64)(i64)call->constants[index];
}

/* For a register that any wave may write. */
ALWAYS_INLINE void write_result(struct wave *wave, unsigned reg, u64 value, enum type type)
{
	memcpy(&wave->sgpr[reg], &value, 4 * registers_of(type));
}

/*
 * An operation and its short cut, around a function that takes the wave, the two sources and the
 * kind, and gives the result.
 */
#define SCALAR_OPERATION(name, result_type, first, second)                                         \
	static STEP_FUNCTION(name##_directly)                                                      \
	{                                                                                          \
		const struct scalar_call *call = &step->scalar;                                    \
		const u64 result = compute_##name(                                                 \
			wave, (first)read_source(wave, call, 0, TYPE_##first),                     \
			(second)read_source(wave, call, 1, TYPE_##second), call->kind);            \
                                                                                                   \
		write_result(wave, call->result, result, TYPE_##result_type);                      \
		return next_step(core, wave, step);                                                \
	}                                                                                          \
	WITH_SHORT_CUT(name, result_type, first, second, none, ONLY_COMPUTES, name##_directly)     \
	{                                                                                          \
		struct wave *wave = core->wave;                                                    \
		const struct alu *alu = in->alu;                                                   \
		const u64 result = compute_##name(                                                 \
			wave, (first)read_scalar_as(wave, &alu->sources[0], TYPE_##first),         \
			(second)read_scalar_as(wave, &alu->sources[1], TYPE_##second), alu->kind); \
                                                                                                   \
		if (TYPE_##result_type != TYPE_none)                                               \
			write_scalar(wave, alu->result, result, is_wide(TYPE_##result_type));      \
	}

/*
 * SCALAR(name, result type, source types, result, new SCC). The expressions see the sources `a`
 * and `b`, the old `scc` and the opcode's `kind`; the second also sees `result`.
 */
#define SCALAR(name, result_type, first, second, expression, new_scc)                         \
	ALWAYS_INLINE u64 compute_##name(struct wave *wave, first a, second b, unsigned kind) \
	{                                                                                     \
		const bool scc = wave->scc;                                                   \
		const result_type result = (result_type)(expression);                         \
                                                                                              \
		(void)b, (void)scc, (void)kind;                                               \
		wave->scc = (new_scc);                                                        \
		return (u64)result;                                                           \
	}                                                                                     \
	SCALAR_OPERATION(name, result_type, first, second)

/* The same for 32 and 64 bits. */
#define BITWISE(name, expression)                                  \
	SCALAR(name##_b32, u32, u32, u32, expression, result != 0) \
	SCALAR(name##_b64, u64, u64, u64, expression, result != 0)

static u64 bit_field(u64 value, unsigned first, u32 operand)
{
	return value >> first & low_bits(bits_at(operand, 16, 7));
}

static i64 signed_bit_field(i64 value, unsigned first, u32 operand)
{
	return sign_extend(value >> first, smaller_of(bits_at(operand, 16, 7), 64));
}

/* For each run of `from` bits that is not zero, a run of `to` ones. */
static u64 regroup(u64 value, unsigned from, unsigned to)
{
	u64 result = 0;

	for (unsigned i = 0; i < 64 / LARGER(from, to); i++)
		if (bits_at(value, i * from, from))
			result |= low_bits(to) << i * to;
	return result;
}

static u32 magnitude(u32 value)
{
	return bit_at(value, 31) ? -value : value;
}

/* clang-format off */
SCALAR(s_move_b32, u32, u32, none, a, scc)
SCALAR(s_move_b64, u64, u64, none, a, scc)
SCALAR(s_select_b32, u32, u32, u32, scc ? a : b, scc)
SCALAR(s_select_b64, u64, u64, u64, scc ? a : b, scc)

SCALAR(s_add_u32, u32, u32, u32, a + b, result < a)
SCALAR(s_sub_u32, u32, u32, u32, a - b, b > a)
SCALAR(s_add_i32, i32, i32, i32, (i64)a + b, result != (i64)a + b)
SCALAR(s_sub_i32, i32, i32, i32, (i64)a - b, result != (i64)a - b)
SCALAR(s_addc_u32, u32, u32, u32, a + b + scc, (u64)a + b + scc > UINT32_MAX)
SCALAR(s_subb_u32, u32, u32, u32, a - b - scc, (u64)b + scc > a)
SCALAR(s_lshl_add_u32, u32, u32, u32, (a << kind) + b, ((u64)a << kind) + b > UINT32_MAX)
SCALAR(s_add_nc_u64, u64, u64, u64, a + b, scc)
SCALAR(s_sub_nc_u64, u64, u64, u64, a - b, scc)
SCALAR(s_mul_u64, u64, u64, u64, a * b, scc)
SCALAR(s_mul_i32, u32, u32, u32, a * b, scc)
SCALAR(s_mul_hi_u32, u32, u32, u32, (u64)a * b >> 32, scc)
SCALAR(s_mul_hi_i32, i32, i32, i32, (i64)a * b >> 32, scc)
SCALAR(s_min_i32, i32, i32, i32, SMALLER(a, b), a < b)
SCALAR(s_min_u32, u32, u32, u32, SMALLER(a, b), a < b)
/* The kind is the comparison for SCC, on which the guides differ when the sources are equal. */
SCALAR(s_max_i32, i32, i32, i32, LARGER(a, b), COMPARE(kind, a, b))
SCALAR(s_max_u32, u32, u32, u32, LARGER(a, b), COMPARE(kind, a, b))
SCALAR(s_abs_i32, u32, u32, none, magnitude(a), result != 0)
SCALAR(s_absdiff_i32, u32, u32, u32, magnitude(a - b), result != 0)
SCALAR(s_sext_i32_i8, i32, u32, none, sign_extend(a, 8), scc)
SCALAR(s_sext_i32_i16, i32, u32, none, sign_extend(a, 16), scc)

BITWISE(s_and, a & b)
BITWISE(s_or, a | b)
BITWISE(s_xor, a ^ b)
BITWISE(s_andn2, a & ~b)
BITWISE(s_orn2, a | ~b)
BITWISE(s_nand, ~(a & b))
BITWISE(s_nor, ~(a | b))
BITWISE(s_xnor, ~(a ^ b))
SCALAR(s_not_b32, u32, u32, none, ~a, result != 0)
SCALAR(s_not_b64, u64, u64, none, ~a, result != 0)
SCALAR(s_lshl_b32, u32, u32, u32, a << b % 32, result != 0)
SCALAR(s_lshl_b64, u64, u64, u32, a << b % 64, result != 0)
SCALAR(s_lshr_b32, u32, u32, u32, a >> b % 32, result != 0)
SCALAR(s_lshr_b64, u64, u64, u32, a >> b % 64, result != 0)
SCALAR(s_ashr_i32, i32, i32, u32, a >> b % 32, result != 0)
SCALAR(s_ashr_i64, i64, i64, u32, a >> b % 64, result != 0)

SCALAR(s_bfm_b32, u32, u32, u32, low_bits(a % 32) << b % 32, scc)
SCALAR(s_bfm_b64, u64, u32, u32, low_bits(a % 64) << b % 64, scc)
SCALAR(s_bfe_u32, u32, u32, u32, bit_field(a, b % 32, b), result != 0)
SCALAR(s_bfe_u64, u64, u64, u32, bit_field(a, b % 64, b), result != 0)
SCALAR(s_bfe_i32, i32, i32, u32, signed_bit_field(a, b % 32, b), result != 0)
SCALAR(s_bfe_i64, i64, i64, u32, signed_bit_field(a, b % 64, b), result != 0)
SCALAR(s_bitset0_b32, u32, u32, u32, b & ~(1U << a % 32), scc)
SCALAR(s_bitset0_b64, u64, u32, u64, b & ~(UINT64_C(1) << a % 64), scc)
SCALAR(s_bitset1_b32, u32, u32, u32, b | 1U << a % 32, scc)
SCALAR(s_bitset1_b64, u64, u32, u64, b | UINT64_C(1) << a % 64, scc)
SCALAR(s_brev_b32, u32, u32, none, reverse_bits(a), scc)
SCALAR(s_brev_b64, u64, u64, none, join_words(reverse_bits(a >> 32), reverse_bits(a)), scc)
SCALAR(s_wqm_b32, u32, u32, none, regroup(a, 4, 4), result != 0)
SCALAR(s_wqm_b64, u64, u64, none, regroup(a, 4, 4), result != 0)
SCALAR(s_quadmask_b32, u32, u32, none, regroup(a, 4, 1), result != 0)
SCALAR(s_quadmask_b64, u64, u64, none, regroup(a, 4, 1), result != 0)
SCALAR(s_bitreplicate_b64_b32, u64, u32, none, regroup(a, 1, 2), scc)
/* Bit 0 of the kind takes the first source's high half, and bit 1 the second's. */
SCALAR(s_pack_b32_b16, u32, u32, u32, pack_halves(a >> 16 * (kind & 1), b >> 8 * (kind & 2)), scc)

SCALAR(s_bcnt0_i32_b32, i32, u32, none, __builtin_popcount(~a), result != 0)
SCALAR(s_bcnt0_i32_b64, i32, u64, none, __builtin_popcountll(~a), result != 0)
SCALAR(s_bcnt1_i32_b32, i32, u32, none, __builtin_popcount(a), result != 0)
SCALAR(s_bcnt1_i32_b64, i32, u64, none, __builtin_popcountll(a), result != 0)
SCALAR(s_ff0_i32_b32, i32, u32, none, trailing_zeros(~a), scc)
SCALAR(s_ff0_i32_b64, i32, u64, none, trailing_zeros(~a), scc)
SCALAR(s_ctz_i32_b32, i32, u32, none, trailing_zeros(a), scc)
SCALAR(s_ctz_i32_b64, i32, u64, none, trailing_zeros(a), scc)
SCALAR(s_clz_i32_u32, i32, u32, none, leading_zeros(a, 32), scc)
SCALAR(s_clz_i32_u64, i32, u64, none, leading_zeros(a, 64), scc)
SCALAR(s_cls_i32, i32, i32, none, leading_signs(a, 32), scc)
SCALAR(s_cls_i32_i64, i32, i64, none, leading_signs(a, 64), scc)

SCALAR(s_compare_i32, none, i32, i32, COMPARE(kind, a, b), result)
SCALAR(s_compare_u32, none, u32, u32, COMPARE(kind, a, b), result)
SCALAR(s_compare_u64, none, u64, u64, COMPARE(kind, a, b), result)
SCALAR(s_bitcmp_b32, none, u32, u32, bit_at(a, b % 32) == kind, result)
SCALAR(s_bitcmp_b64, none, u64, u32, bit_at(a, b % 64) == kind, result)
/* clang-format on */

/* Changes EXEC by the opcode's truth table. The result is the old EXEC, or with WRITES_EXEC the
 * new. */
ALWAYS_INLINE u64 changed_exec(struct wave *wave, u64 source, u64 old, unsigned table, bool wide)
{
	const u64 terms[] = { ~source & ~old, ~source & old, source & ~old, source & old };
	u64 fresh = 0;

	if (LIKELY(table == (SOURCE & EXEC)))
		fresh = source & old;
	else
		for (unsigned i = 0; i < COUNT_OF(terms); i++)
			fresh |= terms[i] & -(u64)bit_at(table, i);
	wave->scc = wide ? fresh : (u32)fresh;
	return fresh;
}

#define CHANGE_EXEC(name, type)                                                                    \
	static STEP_FUNCTION(name##_directly)                                                      \
	{                                                                                          \
		const struct scalar_call *call = &step->scalar;                                    \
		const u64 old =                                                                    \
			is_wide(TYPE_##type) ? scalar_pair(wave, REG_EXEC) : wave->sgpr[REG_EXEC]; \
		const u64 fresh = changed_exec(wave, read_source(wave, call, 0, TYPE_##type), old, \
					       call->kind, is_wide(TYPE_##type));                  \
                                                                                                   \
		write_result(wave, call->result, old, TYPE_##type);                                \
		write_result(wave, REG_EXEC, fresh, TYPE_##type);                                  \
		return next_step(core, wave, step);                                                \
	}                                                                                          \
	WITH_SHORT_CUT(name, type, type, none, none, ONLY_COMPUTES, name##_directly)               \
	{                                                                                          \
		change_exec(core->wave, in, is_wide(TYPE_##type));                                 \
	}

ALWAYS_INLINE void change_exec(struct wave *wave, const struct instruction *in, bool wide)
{
	const u64 source = read_scalar_as(wave, &in->alu[0].sources[0], wide ? TYPE_u64 : TYPE_u32);
	const u64 old = wide ? scalar_pair(wave, REG_EXEC) : wave->sgpr[REG_EXEC];
	const u64 fresh = changed_exec(wave, source, old, in->alu[0].kind, wide);

	write_scalar(wave, in->alu[0].result, in->opcode->flags & WRITES_EXEC ? fresh : old, wide);
	write_scalar(wave, REG_EXEC, fresh, wide);
}

CHANGE_EXEC(s_change_exec_b32, u32)
CHANGE_EXEC(s_change_exec_b64, u64)

void plan_scalar_call(struct plan *plan)
{
	const struct instruction *in = plan->in;
	const struct operation *operation = in->opcode ? in->opcode->operation : NULL;
	const struct alu *alu = in->alu;

	if (!operation || in->execute != operation->execute || !operation->direct ||
	    (in->opcode->flags & WRITES_EXEC) ||
	    (operation->result != TYPE_none && is_guarded(alu->result)))
		return;
	struct scalar_call call = { .result = alu->result, .kind = alu->kind };

	for (unsigned i = 0; i < 2; i++) {
		const struct operand *source = &alu->sources[i];
		const bool is_register = source->kind == SCALAR;

		call.sources[i] = is_register ? source->reg : REG_ZERO;
		call.constants[i] = is_register ? 0 : (i32)source->constant;
		if (source->kind > SCALAR || (!is_register && is_wide(operation->sources[i]) &&
					      (u64)(i64)call.constants[i] != source->constant))
			return;
	}
	add_step(plan, operation->direct)->scalar = call;
}

/* Out of range, a source is s0 and a result is dropped. */
static void move_relative(struct wave *wave, const struct instruction *in, bool wide)
{
	const uint32_t flags = in->opcode->flags;
	const u32 m0 = wave->sgpr[REG_M0];
	const bool split = flags & RELATIVE_SPLIT;
	struct operand source = in->alu[0].sources[0];
	u64 result = in->alu[0].result;

	if ((flags & RELATIVE_SOURCE) && source.kind == SCALAR) {
		const u64 reg = (u64)source.reg + (split ? bits_at(m0, 0, 10) : m0);

		source.reg = reg < SGPR_COUNT ? reg : 0;
	}
	if (flags & RELATIVE_RESULT) {
		result += split ? bits_at(m0, 16, 10) : m0;
		if (result >= SGPR_COUNT)
			return;
	}
	write_scalar(wave, result, read_scalar(wave, &source), wide);
}

INSTRUCTION(s_move_relative_b32, u32, u32, none, none, 0)
{
	move_relative(core->wave, in, false);
}

INSTRUCTION(s_move_relative_b64, u64, u64, none, none, 0)
{
	move_relative(core->wave, in, true);
}
