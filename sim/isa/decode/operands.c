/* Operand codes: registers, inline constants and literals. */
#include "isa/decode/decoder.h"

/* 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1 / (2 pi), in each precision. */
static const struct inline_float {
	uint16_t half;
	uint32_t single;
	uint64_t wide;
} inline_floats[] = {
	{ 0x3800, 0x3f000000, 0x3fe0000000000000 }, { 0xb800, 0xbf000000, 0xbfe0000000000000 },
	{ 0x3c00, 0x3f800000, 0x3ff0000000000000 }, { 0xbc00, 0xbf800000, 0xbff0000000000000 },
	{ 0x4000, 0x40000000, 0x4000000000000000 }, { 0xc000, 0xc0000000, 0xc000000000000000 },
	{ 0x4400, 0x40800000, 0x4010000000000000 }, { 0xc400, 0xc0800000, 0xc010000000000000 },
	{ 0x3118, 0x3e22f983, 0x3fc45f306dc9c882 },
};

uint16_t use_registers(struct decoder *decoder, unsigned first, unsigned count, bool written)
{
	struct instruction *in = decoder->in;
	const bool is_vgpr = first >= REG_VGPR && first < REG_AGPR;
	const unsigned end = first < REG_VGPR ? SCALAR_REGISTERS : is_vgpr ? REG_AGPR : REG_END;

	if (first + count > end)
		decoder->illegal = true;
	if (is_vgpr && first + count - REG_VGPR > in->vgprs_needed)
		in->vgprs_needed = first + count - REG_VGPR;
	if (first >= REG_VGPR && count > 1 && first % 2 && decoder->target->unified_registers)
		decoder->has_odd_tuple = true;
	if (count && in->use_count < MAX_REGISTER_USES) {
		in->uses[in->use_count++] =
			(struct register_use){ first, count, written, SPARES_NEITHER };
		in->use_summary |= register_summary(first, count);
	}
	return first;
}

void spare_half(struct decoder *decoder, enum spared_half spared)
{
	struct instruction *in = decoder->in;

	if (in->use_count)
		in->uses[in->use_count - 1].spared = spared;
}

uint16_t scalar_registers(struct decoder *decoder, unsigned code, unsigned count, bool written)
{
	if (is_null(decoder, code))
		return written ? REG_DISCARD : REG_ZERO;
	if (code + count > SCALAR_OPERANDS)
		decoder->illegal = true;
	return use_registers(decoder, code == decoder->family->m0_operand ? REG_M0 : code, count,
			     written);
}

static uint64_t inline_float(unsigned code, enum type type)
{
	const struct inline_float *value = &inline_floats[code - CODE_FIRST_FLOAT];

	if (type == TYPE_f16 || type == TYPE_f16x2)
		return value->half;
	if (type == TYPE_bf16x2)
		return value->single >> 16;
	return is_wide(type) ? value->wide : value->single;
}

static uint64_t literal(struct decoder *decoder, enum type type)
{
	const bool is_long = decoder->fixed_words > 1;

	if (decoder->fixed_words > 2 || (is_long && !decoder->family->has_vop3_literal)) {
		decoder->illegal = true;
		return 0;
	}
	const uint32_t word = decoder->in->words[decoder->fixed_words];

	decoder->in->length = 4 * (decoder->fixed_words + 1);
	if (type == TYPE_f64)
		return (uint64_t)word << 32;
	return type == TYPE_i64 ? (uint64_t)sign_extend(word, 32) : word;
}

static uint64_t constant(struct decoder *decoder, unsigned code, enum type type)
{
	if (code >= CODE_ZERO && code <= CODE_LAST_POSITIVE)
		return code - CODE_ZERO;
	if (code > CODE_LAST_POSITIVE && code <= CODE_LAST_NEGATIVE)
		return (uint64_t)CODE_LAST_POSITIVE - code;
	if (code >= CODE_FIRST_FLOAT && code <= CODE_LAST_FLOAT)
		return inline_float(code, type);
	if (code == CODE_LITERAL)
		return literal(decoder, type);
	decoder->illegal = true;
	return 0;
}

struct operand source_operand(struct decoder *decoder, unsigned code, enum type type)
{
	struct operand operand = { .type = type, .part = DWORD };
	const unsigned count = registers_of(type);

	if (type == TYPE_none)
		return operand;
	if (code >= CODE_VGPR) {
		operand.kind = VECTOR;
		operand.reg = use_registers(decoder, code, count, false);
	} else if (code < SCALAR_OPERANDS) {
		operand.kind = SCALAR;
		operand.reg = scalar_registers(decoder, code, count, false);
	} else if (code >= CODE_FIRST_APERTURE && code <= CODE_LAST_APERTURE) {
		operand.kind = SCALAR;
		operand.reg = REG_SHARED_BASE + 2 * (code - CODE_FIRST_APERTURE);
	} else if (code >= CODE_VCCZ && code <= CODE_SCC) {
		operand.kind = VCC_IS_ZERO + (code - CODE_VCCZ);
	} else {
		operand.kind = CONSTANT;
		operand.constant = constant(decoder, code, type);
	}
	return operand;
}

void reverse_sources(struct alu *alu)
{
	const struct operand first = alu->sources[0];

	alu->sources[0] = alu->sources[1];
	alu->sources[1] = first;
}
