/*
 * What each atomic makes of the value in memory. The same functions serve LDS and scalar atomics.
 */
#include "isa/execute/floats.h"
#include "isa/memory/access.h"

#include <math.h>

struct float_format {
	unsigned bits, fraction_bits;
};

static const struct float_format f16_format = { 16, 10 }, bf16_format = { 16, 7 };
static const struct float_format f32_format = { 32, 23 }, f64_format = { 64, 52 };

/* One atomic, with what "Float Memory Atomics" in AMD's guides says of its floats. */
struct update {
	enum atomic kind;
	unsigned size;
	u64 data, second;
	bool flushes_sources, flushes_sum;
	bool prefers_numbers; /* gfx12's min and max, which take even a signalling NaN for no value
			       */
};

static u64 sign_bit(struct float_format format)
{
	return UINT64_C(1) << (format.bits - 1);
}

static u64 quiet_bit(struct float_format format)
{
	return UINT64_C(1) << (format.fraction_bits - 1);
}

static u64 exponent_bits(struct float_format format)
{
	return sign_bit(format) - 2 * quiet_bit(format);
}

static bool is_nan(struct float_format format, u64 bits)
{
	return (bits & ~sign_bit(format)) > exponent_bits(format);
}

static bool is_signalling(struct float_format format, u64 bits)
{
	return is_nan(format, bits) && !(bits & quiet_bit(format));
}

static u64 flushed_if(bool flushes, struct float_format format, u64 bits)
{
	return flushes && !(bits & exponent_bits(format)) ? bits & sign_bit(format) : bits;
}

static f64 float_value(struct float_format format, u64 bits)
{
	if (format.bits > 16)
		return format.bits == 32 ? f32_from_bits((u32)bits) : f64_from_bits(bits);
	return format.fraction_bits == f16_format.fraction_bits ? f16_from_bits(bits)
								: bf16_from_bits(bits);
}

static u64 float_bits(struct float_format format, f64 value)
{
	if (format.bits > 16)
		return format.bits == 32 ? f32_bits((f32)value) : f64_bits(value);
	return format.fraction_bits == f16_format.fraction_bits ? f16_bits(value, 0)
								: bf16_bits(value);
}

/* It rounds to nearest in every mode. */
static u64 add_floats(const struct update *update, struct float_format format, u64 old, u64 data)
{
	if (is_nan(format, old) || is_nan(format, data))
		return (is_nan(format, old) ? old : data) | quiet_bit(format);
	const f64 sum = float_value(format, flushed_if(update->flushes_sources, format, old)) +
			float_value(format, flushed_if(update->flushes_sources, format, data));

	if (isnan(sum))
		return sign_bit(format) | exponent_bits(format) | quiet_bit(format);
	return flushed_if(update->flushes_sum, format, float_bits(format, sum));
}

static u32 add_half_pairs(const struct update *update, struct float_format format, u32 old)
{
	return pack_halves(
		add_floats(update, format, bits_at(old, 0, 16), bits_at(update->data, 0, 16)),
		add_floats(update, format, old >> 16, bits_at(update->data, 16, 16)));
}

/* Before gfx12, a denormal is flushed only for the comparison. -0 is below +0. */
static u64 choose_float(const struct update *update, struct float_format format, u64 old)
{
	const u64 data = update->data;
	const f64 held = float_value(format, flushed_if(update->flushes_sources, format, old));
	const f64 given = float_value(format, flushed_if(update->flushes_sources, format, data));
	const f64 low = update->kind == MIN_FLOAT ? given : held;
	const f64 high = update->kind == MIN_FLOAT ? held : given;
	const bool data_wins =
		isnan(held) || low < high || (low == high && signbit(low) && !signbit(high));

	if (update->prefers_numbers && isnan(held) && isnan(given))
		return data | quiet_bit(format);
	if (update->prefers_numbers)
		return flushed_if(update->flushes_sources, format, data_wins ? data : old);
	if (is_signalling(format, data) || is_signalling(format, old))
		return (is_signalling(format, data) ? data : old) | quiet_bit(format);
	return data_wins && !isnan(given) ? data : old;
}

static u64 combine_floats(const struct update *update, u64 old)
{
	const struct float_format format = update->size == 4 ? f32_format : f64_format;
	const bool flushes = update->flushes_sources;

	if (update->kind == ADD_FLOAT)
		return add_floats(update, format, old, update->data);
	if (update->kind != COMPARE_SWAP_FLOAT)
		return choose_float(update, format, old);
	const bool are_equal = float_value(format, flushed_if(flushes, format, old)) ==
			       float_value(format, flushed_if(flushes, format, update->second));

	return flushed_if(flushes, format, are_equal ? update->data : old);
}

/* Each word of the data replaces the old one if its top bit is set, and loses that bit. */
static u32 swap_marked(u32 old, u32 data)
{
	return bit_at(data, 31) ? bits_at(data, 0, 31) : old;
}

static u64 combine(const struct update *update, u64 old)
{
	const u64 data = update->data, second = update->second;
	const bool is_less =
		sign_extend(data, 8 * update->size) < sign_extend(old, 8 * update->size);

	switch (update->kind) {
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
		return add_half_pairs(update, f16_format, old);
	case ADD_BF16X2:
		return add_half_pairs(update, bf16_format, old);
	case SWAP_MARKED:
		return join_words(swap_marked(old, data), swap_marked(old >> 32, data >> 32));
	case COMPARE_SWAP:
		return old == second ? data : old;
	case MASK_OR:
		return (old & ~data) | second;
	case WRAP:
		return old >= data ? old - data : old + second;
	default:
		return combine_floats(update, old);
	}
}

#define UPDATE_LOOP(name, word)                                                          \
	static u64 name(void *host, const struct update *update)                         \
	{                                                                                \
		word old = __atomic_load_n((word *)host, __ATOMIC_RELAXED);              \
                                                                                         \
		while (!__atomic_compare_exchange_n((word *)host, &old,                  \
						    (word)combine(update, old), false,   \
						    __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) \
			;                                                                \
		return old;                                                              \
	}

UPDATE_LOOP(update_word, u32)
UPDATE_LOOP(update_pair, u64)

/* The denormals that an atomic keeps, as a field of MODE says it. */
static unsigned kept_denormals(const struct core *core, const struct instruction *in, bool in_lds)
{
	const unsigned all = KEEP_SOURCE_DENORMALS | KEEP_RESULT_DENORMALS;
	const unsigned set = core->target->instruction_set;
	const enum atomic kind = in->opcode->kind;
	const bool adds_halves = kind == ADD_F16X2 || kind == ADD_BF16X2;
	const bool is_single = in->opcode->bytes == 4 && !adds_halves;
	const unsigned by_mode =
		bits_at(core->wave->mode, is_single ? MODE_DENORM_SINGLE : MODE_DENORM_DOUBLE, 2);

	if (kind == ADD_FLOAT && !is_single)
		return all;
	if (in_lds)
		return (set & GFX12) && in->opcode->format == FLAT ? all : by_mode;
	/* The guides say that gfx942 and gfx11 flush too, but LLVM relies on their not doing so. */
	if (kind == ADD_FLOAT)
		return set & UNTIL_90A ? KEEP_RESULT_DENORMALS : all;
	return set & (GFX103 | GFX11) ? by_mode : all;
}

uint64_t update_atomically(struct core *core, const struct instruction *in, uint64_t address,
			   bool in_lds, const uint64_t operands[2])
{
	const unsigned size = in->opcode->bytes;
	const unsigned kept = kept_denormals(core, in, in_lds);
	const struct update update = { .kind = in->opcode->kind,
				       .size = size,
				       .data = operands[0],
				       .second = operands[1],
				       .flushes_sources = !(kept & KEEP_SOURCE_DENORMALS),
				       .flushes_sum = !(kept & KEEP_RESULT_DENORMALS),
				       .prefers_numbers = core->target->instruction_set & GFX12 };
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
		old = size == 4 ? update_word(host, &update) : update_pair(host, &update);
		if (in->transfer.system_scope)
			pass_cache(core, address, size, ISA_ATOMIC);
		return old;
	}
	/* One thread runs all waves of a group, so LDS needs no atomics of the host. */
	memcpy(&old, host, size);

	const u64 fresh = combine(&update, old);

	memcpy(host, &fresh, size);
	return old;
}
