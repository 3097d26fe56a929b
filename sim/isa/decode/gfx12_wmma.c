/* Decodes gfx12's WMMA and SWMMAC, which have the fields of VOP3P. */
#include "isa/decode/decoder.h"
#include "isa/matrix/tuples.h"

#define ORDER 16

static uint16_t tuple_at(struct decoder *decoder, unsigned code, unsigned elements, unsigned bits,
			 bool written)
{
	if (code < CODE_VGPR)
		decoder->illegal = true;
	return use_registers(decoder, code,
			     folded_length(tuple_length(elements, bits), decoder->lanes), written);
}

/* A sparse product adds to D, and has its indexes in the place of C. */
void decode_gfx12_wmma(struct decoder *decoder)
{
	const struct matrix_shape *shape = &decoder->in->opcode->shape;
	const enum type type = decoder->in->opcode->operation->result;
	const unsigned sum_bits = type == TYPE_f32 || type == TYPE_i32 ? 32 : 16;
	const uint64_t bits = decoder->bits;
	const unsigned destination = CODE_VGPR + bits_at(bits, 0, 8);
	const unsigned third = bits_at(bits, 50, 9);
	struct matrix_operands *operands = &decoder->in->matrix;

	operands->a = tuple_at(decoder, bits_at(bits, 32, 9), product_count(shape),
			       factor_formats[shape->a].bits, false);
	operands->b = tuple_at(decoder, bits_at(bits, 41, 9), shape->depth,
			       factor_formats[shape->b].bits, false);
	operands->c = source_operand(decoder, shape->is_sparse ? destination : third, type);
	if (operands->c.kind == VECTOR)
		tuple_at(decoder, operands->c.reg, ORDER, sum_bits, false);
	operands->d = tuple_at(decoder, destination, ORDER, sum_bits, true);
	if (shape->is_sparse)
		operands->indexes = tuple_at(decoder, third, ORDER, 4, false);
	operands->index_key = bits_at(bits, 11, 2);
	operands->negated = bits_at(bits, 61, 3);
	operands->negated_high = bits_at(bits, 8, 3);
	operands->clamp = bit_at(bits, 15);
}
