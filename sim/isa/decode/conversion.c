/* Decodes gfx950's scaled conversions: VOP3, with operands that may be runs of registers. */
#include "isa/decode/decoder.h"

static unsigned registers_for(enum factor_type element, unsigned count)
{
	return divide_up((uint64_t)count * factor_formats[element].bits, 32);
}

/* This decides what an inline constant means. */
static enum type operand_type(enum factor_type element)
{
	if (element == FACTOR_f16 || element == FACTOR_bf16)
		return element == FACTOR_f16 ? TYPE_f16x2 : TYPE_bf16x2;
	return element == FACTOR_f32 ? TYPE_f32 : TYPE_u32;
}

static void read_source(struct decoder *decoder, unsigned index, enum type type, unsigned registers)
{
	const unsigned code = bits_at(decoder->bits, 32 + 9 * index, 9);
	struct operand *source = &decoder->in->alu[0].sources[index];

	*source = source_operand(decoder, code, type);
	source->cleared = bit_at(decoder->bits, 8 + index);
	source->flipped = bit_at(decoder->bits, 61 + index);
	if (registers > 1 && source->kind == VECTOR)
		use_registers(decoder, code, registers, false);
	else if (registers > 1)
		decoder->illegal = true;
}

/* The kind is OP_SEL, and a source's modifiers are one bit each. */
void decode_conversion(struct decoder *decoder)
{
	const struct conversion *conversion = &decoder->in->opcode->conversion;
	const unsigned sharing = conversion->ways & FROM_TWO_SOURCES ? 2 : 1;
	struct alu *alu = &decoder->in->alu[0];
	unsigned next = 0;

	while (next < sharing)
		read_source(decoder, next++, operand_type(conversion->from),
			    registers_for(conversion->from, conversion->count / sharing));
	if (sharing == 1 && conversion->ways & STOCHASTIC)
		read_source(decoder, next++, TYPE_u32, 1);
	if (!(conversion->ways & UNSCALED_CONVERSION))
		read_source(decoder, next, TYPE_f32, 1);
	alu->kind = bits_at(decoder->bits, 11, 4);
	alu->result = use_registers(decoder, REG_VGPR + bits_at(decoder->bits, 0, 8),
				    registers_for(conversion->to, conversion->count), true);
}
