/* Decodes VOP3P-MAI, the format of MFMA and SMFMAC ("Microcode Formats" in AMD's CDNA guides). */
#include "isa/decode/decoder.h"

static const struct field destination = { 0, 8 }, cbsz = { 8, 3 }, abid = { 11, 4 },
			  acc_cd = { 15, 1 }, blgp = { 61, 3 };

#define ACC_POSITION 59 /* one bit for A, and one for B */

static unsigned source_code(const struct decoder *decoder, unsigned source)
{
	return bits_at(decoder->bits, 32 + 9 * source, 9);
}

static uint16_t source_registers(struct decoder *decoder, unsigned source, bool are_agprs,
				 unsigned count)
{
	const unsigned code = source_code(decoder, source);

	if (code < CODE_VGPR)
		decoder->illegal = true;
	return use_registers(decoder, (are_agprs ? REG_AGPR : REG_VGPR) + code % CODE_VGPR, count,
			     false);
}

static uint16_t factor_registers(struct decoder *decoder, unsigned source, enum factor_type element,
				 unsigned items)
{
	return source_registers(decoder, source, bit_at(decoder->bits, ACC_POSITION + source),
				items * factor_formats[element].bits / 32);
}

static struct operand constant_addend(struct decoder *decoder)
{
	const struct operand addend = source_operand(decoder, source_code(decoder, 2),
						     decoder->in->opcode->operation->result);

	if (addend.kind != CONSTANT)
		decoder->illegal = true;
	if (decoder->target->mfma_misreads_constants)
		decoder->in->objection =
			"this target has a fault with a constant as C. Write the constant to the accumulation registers first";
	return addend;
}

/* Blocks come in groups of 2^CBSZ, and all of a group take the A of its member ABID. */
static void read_broadcasts(struct decoder *decoder, const struct matrix_shape *shape)
{
	struct matrix_operands *operands = &decoder->in->matrix;
	const unsigned group = 1U << field_of(decoder->bits, cbsz);

	operands->lane_group_pattern = field_of(decoder->bits, blgp);
	if (group == 1)
		return;
	operands->broadcast_mask = group - 1;
	operands->broadcast_block = field_of(decoder->bits, abid);
	if (group > shape->blocks || operands->broadcast_block >= group)
		decoder->in->objection =
			"cbsz and abid name a block of A that it does not have, so its result is undefined. Keep abid below 2^cbsz, and 2^cbsz within the number of blocks";
}

static void read_negations(struct decoder *decoder)
{
	decoder->in->matrix.negated = field_of(decoder->bits, blgp);
	if (decoder->in->matrix.negated && !decoder->target->mfma_negates_doubles)
		decoder->in->objection =
			"this target defines no blgp for f64, so its result is undefined. Leave blgp out";
}

/* A register holds several sets of indexes. ABID chooses one, unless CBSZ is set. */
static void read_indexes(struct decoder *decoder, const struct matrix_shape *shape)
{
	struct matrix_operands *operands = &decoder->in->matrix;

	operands->indexes = source_registers(decoder, 2, false, 1);
	if (field_of(decoder->bits, cbsz) % 4 == 0)
		operands->index_shift = field_of(decoder->bits, abid) * 2 * items_of_a(shape) % 32;
}

/* CBSZ and BLGP name the formats, in the order of enum factor_type. */
static uint8_t chosen_element(struct decoder *decoder, struct field choice)
{
	const unsigned element = FACTOR_e4m3 + field_of(decoder->bits, choice);

	if (element < FACTOR_f8f6f4)
		return element;
	decoder->in->objection =
		"its cbsz or blgp names no format, so its result is undefined. Use 0 to 4, for fp8, bf8, fp6, bf6 and fp4";
	return FACTOR_e2m1;
}

/* The two words in front are laid out as VOP3P. A constant float stands for its exponent. */
static void read_scales(struct decoder *decoder)
{
	const uint64_t bits = join_words(decoder->in->words[0], decoder->in->words[1]);

	for (unsigned i = 0; i < 2; i++) {
		const unsigned code = bits_at(bits, 32 + 9 * i, 9);
		struct operand *scale = &decoder->in->matrix.scales[i];

		*scale = source_operand(decoder, code, TYPE_u32);
		scale->part = BYTE_0 + bit_at(bits, 11 + i) + 2 * bit_at(bits, 59 + i);
		if (code >= CODE_FIRST_FLOAT && code <= CODE_LAST_FLOAT) {
			scale->constant >>= 23;
			scale->part = BYTE_0;
		}
	}
}

void decode_mfma(struct decoder *decoder)
{
	const struct opcode *opcode = decoder->in->opcode;
	const bool chooses_elements = opcode->shape.a == FACTOR_f8f6f4;
	const unsigned sums = items_of_d(&opcode->shape) * registers_of(opcode->operation->result);
	const bool in_agprs =
		!decoder->target->unified_registers || field_of(decoder->bits, acc_cd);
	struct matrix_operands *operands = &decoder->in->matrix;
	struct matrix_shape *shape = &operands->shape;

	*shape = opcode->shape;
	if (chooses_elements) {
		shape->a = chosen_element(decoder, cbsz);
		shape->b = chosen_element(decoder, blgp);
	}
	/* Without the low bit of ABID the scales are all 1. */
	if (decoder->fixed_words > 2 && field_of(decoder->bits, abid) % 2)
		read_scales(decoder);
	operands->a = factor_registers(decoder, 0, shape->a, items_of_a(shape));
	operands->b = factor_registers(decoder, 1, shape->b, items_of_b(shape));
	operands->d = use_registers(
		decoder, (in_agprs ? REG_AGPR : REG_VGPR) + field_of(decoder->bits, destination),
		sums, true);
	operands->c = (struct operand){ .kind = VECTOR, .reg = operands->d };
	if (shape->is_sparse) {
		read_indexes(decoder, shape);
		return;
	}
	if (source_code(decoder, 2) >= CODE_VGPR)
		operands->c.reg = source_registers(decoder, 2, in_agprs, sums);
	else
		operands->c = constant_addend(decoder);
	if (shape->a == FACTOR_f64)
		read_negations(decoder);
	else if (!chooses_elements)
		read_broadcasts(decoder, shape);
}
