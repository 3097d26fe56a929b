/*
 * What each atomic makes of the value in memory. The same functions serve LDS and scalar atomics.
 */
#include "isa/execute/floats.h"
#include "isa/memory/access.h"

#include <math.h>

static f64 float_of(u64 bits, unsigned size)
{
	return size == 4 ? f32_from_bits((u32)bits) : f64_from_bits(bits);
}

static u32 add_half_pairs(u32 a, u32 b, bool brain)
{
	u32 sums[2];

	for (unsigned i = 0; i < 2; i++, a >>= 16, b >>= 16)
		sums[i] = brain ? bf16_bits((f64)bf16_from_bits(a) + bf16_from_bits(b))
				: f16_bits(f16_from_bits(a) + f16_from_bits(b), 0);
	return pack_halves(sums[0], sums[1]);
}

static u64 combine_floats(enum atomic kind, unsigned size, u64 old, u64 data, u64 second)
{
	const f64 held = float_of(old, size);
	const f64 given = float_of(data, size);
	const bool given_is_less = given < held || (given == held && signbit(given));

	if (kind == ADD_FLOAT)
		return size == 4 ? f32_bits((f32)(held + given)) : f64_bits(held + given);
	if (kind == COMPARE_SWAP_FLOAT)
		return held == float_of(second, size) ? data : old;
	return !isnan(given) && (isnan(held) || given_is_less == (kind == MIN_FLOAT)) ? data : old;
}

/* Each word of the data replaces the old one if its top bit is set, and loses that bit. */
static u32 swap_marked(u32 old, u32 data)
{
	return bit_at(data, 31) ? bits_at(data, 0, 31) : old;
}

static u64 combine(enum atomic kind, unsigned size, u64 old, u64 data, u64 second)
{
	const bool is_less = sign_extend(data, 8 * size) < sign_extend(old, 8 * size);

	switch (kind) {
	case SWAP:
		return data;
	case ADD:
		return old + data;
	case SUB:
		return old - data;
	case SUB_REVERSED:
		return data - old;
	case SUB_CLAMPED:
		return old - SMALLER(old, data);
	case SUB_IF_ENOUGH:
		return old >= data ? old - data : old;
	case MIN_SIGNED:
		return is_less ? data : old;
	case MAX_SIGNED:
		return is_less ? old : data;
	case MIN_UNSIGNED:
		return SMALLER(old, data);
	case MAX_UNSIGNED:
		return LARGER(old, data);
	case AND:
		return old & data;
	case OR:
		return old | data;
	case XOR:
		return old ^ data;
	case INCREMENT:
		return old >= data ? 0 : old + 1;
	case DECREMENT:
		return old == 0 || old > data ? data : old - 1;
	case ADD_F16X2:
	case ADD_BF16X2:
		return add_half_pairs(old, data, kind == ADD_BF16X2);
	case SWAP_MARKED:
		return join_words(swap_marked(old, data), swap_marked(old >> 32, data >> 32));
	case COMPARE_SWAP:
		return old == second ? data : old;
	case MASK_OR:
		return (old & ~data) | second;
	case WRAP:
		return old >= data ? old - data : old + second;
	default:
		return combine_floats(kind, size, old, data, second);
	}
}

#define UPDATE_LOOP(name, word)                                                                  \
	static u64 name(void *host, enum atomic kind, const u64 operands[2])                     \
	{                                                                                        \
		word old = __atomic_load_n((word *)host, __ATOMIC_RELAXED);                      \
                                                                                                 \
		while (!__atomic_compare_exchange_n(                                             \
			(word *)host, &old,                                                      \
			(word)combine(kind, sizeof(word), old, operands[0], operands[1]), false, \
			__ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                                     \
			;                                                                        \
		return old;                                                                      \
	}

UPDATE_LOOP(update_word, u32)
UPDATE_LOOP(update_pair, u64)

uint64_t update_atomically(struct core *core, const struct instruction *in, uint64_t address,
			   bool in_lds, const uint64_t operands[2])
{
	const unsigned size = in->opcode->bytes;
	const enum atomic kind = in->opcode->kind;
	u64 available;
	u64 old = 0;

	if (core->stop)
		return 0;
	if (address % size) {
		raise_from_memory(core, TRAPSTS_MEM_VIOL, FAULT_DELAY);
		return 0;
	}
	uint8_t *host = host_address(core, address, in_lds, ISA_ATOMIC, &available);

	if (!host)
		return 0;
	if (!in_lds) {
		if (in->transfer.system_scope)
			host = pass_cache(core, address, size, ISA_ATOMIC);
		old = size == 4 ? update_word(host, kind, operands)
				: update_pair(host, kind, operands);
		if (in->transfer.system_scope)
			pass_cache(core, address, size, ISA_ATOMIC);
		return old;
	}
	/* One thread runs all waves of a group, so LDS needs no atomics of the host. */
	memcpy(&old, host, size);

	const u64 fresh = combine(kind, size, old, operands[0], operands[1]);

	memcpy(host, &fresh, size);
	return old;
}
